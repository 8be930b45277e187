"""How an error at a call speaks of the function. Who gave source code never saw the IR."""

from __future__ import annotations

from typing import NamedTuple

from pydatalog_ir.ir import Module, Op
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.spelling import demangled
from pydatalog_ir.words import excerpt

_INTEGERS = {1: "bool", 8: "char", 16: "short", 32: "int", 64: "long"}


class Words(NamedTuple):
    module: Module
    callee: Op

    @property
    def function(self) -> str:
        symbol = self.callee.form.defines or ""
        return excerpt(demangled([symbol]).get(symbol, symbol if self._in_source else f"@{symbol}"))

    def argument(self, position: int) -> str:
        block = next(self.callee.blocks(), None)
        name = block and self._in_source and self.module.variable(block.args[position])
        return f"{excerpt(name or f'arg{position}')} of {self.function}"

    def type(self, layout: Layout) -> str:
        if self._in_source and layout.kind == "pointer" and not layout.family:
            return "pointer"
        return (
            self._in_source and _INTEGERS.get(layout.bits * (layout.kind != "float"))
        ) or excerpt(layout.text)

    @property
    def _in_source(self) -> bool:
        return bool(self.module.source.language)
