"""Runs the import."""

from __future__ import annotations

from pydatalog_ir.errors import InputError
from pydatalog_ir.llvm import tools
from pydatalog_ir.reader import Source
from pydatalog_ir.reader.syntax import excerpt


def import_llvm(data: bytes, name: str) -> Source:
    """The MLIR for LLVM assembly or bitcode."""
    options = ["--import-llvm", "--mlir-print-debuginfo"]
    output, diagnostics = tools.run("mlir-translate", options, data, name)
    if output is None:
        raise InputError(excerpt(diagnostics, 200), name)
    return Source(output.decode(), name)
