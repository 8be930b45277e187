"""The xdsl IR that both readers build, and the interface that each kind of input implements."""

from pydatalog_ir.ir.module import Module
from pydatalog_ir.ir.ops import Op, OpBlock, Value, layout_of
from pydatalog_ir.ir.source import Source

__all__ = ["Module", "Op", "OpBlock", "Source", "Value", "layout_of"]
