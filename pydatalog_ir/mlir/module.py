"""A module that was read from MLIR text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pydatalog_ir.ir import Module, Op, Source, Value
from pydatalog_ir.ir.source import Origin
from pydatalog_ir.ir.types import Types
from pydatalog_ir.mlir.attributes import text_op
from pydatalog_ir.mlir.debug import TextDebug
from pydatalog_ir.mlir.forms import lazy
from pydatalog_ir.mlir.sites import op_sites
from pydatalog_ir.rewriter.change import Change
from pydatalog_ir.sites import Site

_LINE = re.compile(r'(?m)(?:^|(?<=\r)(?!\n))(?!#[\w$.-]+ = |[ \t]*+"?llvm\.intr\.dbg\.)[^\r\n]*')


class MlirModule(Module):
    def __init__(self, source: Source, top: Op, types: Types) -> None:
        super().__init__(source, top, types)
        self._debug = TextDebug(source, text_op(top).form.resolve)

    @lazy
    def has_places(self) -> bool:
        return self._debug.has_locations

    @lazy
    def optimized(self) -> bool:
        return "local_unnamed_addr" in self.source.text or "unnamed_addr = 1" in self.source.text

    def site_ops(self) -> list[Site]:
        return op_sites(self)

    def location(self, op: Op) -> str:
        return text_op(op).loc

    def origins(self, op: Op) -> Iterator[Origin]:
        return self._debug.origins(text_op(op).loc)

    def variable(self, value: Value) -> str:
        return self._debug.variable(value)

    def listed_lines(self, ops: Iterable[Op]) -> list[tuple[int, int]]:
        """All but attribute aliases and debug ops, which would bury the code."""
        return [*map(re.Match.span, _LINE.finditer(self.source.text))]

    def mentioned(self, ops: Iterable[Op]) -> dict[int, list[Value]]:
        found: dict[int, list[Value]] = {}
        for op in ops:
            own = found[op.start] = [*op.operands, *op.results]
            if op.regions and (spans := text_op(op).region_spans):
                blocks = [(block.start, [*block.args]) for block in op.blocks()]
                own += blocks[0][1] if blocks else ()
                found |= {at: [*given] for at, given in blocks if self.source.text[at] == "^"}
                found |= {end: own for _, end in spans}
        return found

    def rewritten(self, changes: Sequence[Change]) -> str:
        if not changes:
            return self.source.text
        # Importing xdsl's rewriter is most of a short run, so only a rewrite pays for it.
        from pydatalog_ir.mlir.splice import rewritten

        return rewritten(self, changes)
