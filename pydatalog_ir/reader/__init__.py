"""MLIR text to xdsl IR, in custom or generic form, keeping each op's place in the text."""

from pydatalog_ir.reader.ir import Module, TextBlock, TextOp, Value, layout_of, name_of
from pydatalog_ir.reader.parser import read
from pydatalog_ir.reader.source import Source

__all__ = ["Module", "Source", "TextBlock", "TextOp", "Value", "layout_of", "name_of", "read"]
