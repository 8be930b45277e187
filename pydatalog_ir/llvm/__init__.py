"""LLVM IR to MLIR text, through LLVM's own tools."""

from pydatalog_ir.llvm.importer import disassemble, import_llvm

__all__ = ["disassemble", "import_llvm"]
