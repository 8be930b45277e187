"""A module's text as rows, with the analyzed values that each part of a row may mention."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from pydatalog_ir.explain.subjects import is_home
from pydatalog_ir.facts import Facts
from pydatalog_ir.reader import TextOp, syntax
from pydatalog_ir.report.debuginfo import SHORT_LOCATION

_WIDTH = 600
_LINE = re.compile(r'(?m)(?:^|(?<=\r)(?!\n))(?!#[\w$.-]+ = |[ \t]*+"?llvm\.intr\.dbg\.)[^\r\n]*')
_BETWEEN_VALUES = re.compile(rf"(?:{syntax.STRING}|[^%])++")


class Listing:
    """Attribute aliases, short locations and debug ops are left out: they would bury the code."""

    def __init__(self, facts: Facts, first_row: int, first_value: int) -> None:
        self._source = source = facts.module.source
        self.numbers = {id(value): n for n, value in enumerate(facts.values, first_value)}
        lines = [*map(re.Match.span, _LINE.finditer(source.text))]
        self._starts = [start for start, _ in lines]
        self.homes = _homes(facts.module.top)
        """Each op, in the order of the text, and its function."""
        self.shown = [op for op in self.homes if not op.name.startswith("llvm.intr.dbg.")]
        self._rows_at = {
            op.start: first_row + (bisect_right(self._starts, op.start) or 1) - 1
            for op in self.homes
        }
        self.rows = [*self._rows(lines)]
        """A line's number, then its text in parts, each followed by the numbers of its values."""

    def row_of(self, op: TextOp) -> int:
        """The op may be from another reading of the text, as those of `tune` are."""
        return self._rows_at[op.start]

    def _visible(self) -> dict[int, list[int | None]]:
        """The values that the text may mention from each of these offsets on."""
        found, text, number = {}, self._source.text, self.numbers.get
        for op in self.shown:
            own = found[op.start] = [*map(number, map(id, (*op.operands, *op.results)))]
            if op.region_spans:
                blocks = [(b.start, [*map(number, map(id, b.args))]) for b in op.blocks()]
                own += blocks[0][1] if blocks else ()
                found |= {start: given for start, given in blocks if text[start] == "^"}
                found |= {end: own for _, end in op.region_spans}
        return found

    def _rows(self, lines: list[tuple[int, int]]) -> Iterator[list[Any]]:
        text, visible = self._source.text, self._visible()
        cuts = [len(text), *sorted(visible, reverse=True)]
        values: list[int | None] = []
        for number, (start, end) in zip(self._source.lines(self._starts), lines, strict=True):
            row: list[Any] = [number]
            while cuts[-1] < end:
                if (cut := cuts.pop()) > start and not text[start:cut].isspace():
                    row += _shown(text[start:cut]), *values
                    start = cut
                values = visible[cut]
            row.append(_shown(text[start:end]))
            row += values
            yield row


def _homes(top: TextOp) -> dict[TextOp, TextOp]:
    found, pending = {}, [(top, top)]
    while pending:
        op, home = pending.pop()
        found[op] = home = op if is_home(op) else home
        if op.regions:
            pending += [(each, home) for block in op.blocks() for each in block.text_ops()][::-1]
    return found


def _shown(text: str) -> str:
    text = SHORT_LOCATION.sub("", text) if " loc(" in text else text
    return text if len(text) <= _WIDTH else _BETWEEN_VALUES.sub(_shortened, text)


def _shortened(plain: re.Match[str]) -> str:
    return plain[0] if len(plain[0]) <= _WIDTH else f"{plain[0][:_WIDTH]} ... "
