"""LLVM IR to MLIR text, through LLVM's own tools."""

from pydatalog_ir.llvm.importer import import_llvm

__all__ = ["import_llvm"]
