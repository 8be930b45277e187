"""A module's text as rows, with the analyzed values that each part of a row may mention."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any, cast

from pydatalog_ir.facts import Facts
from pydatalog_ir.reader import TextOp, Value, syntax

_WIDTH = 600
_LINE = re.compile(r'(?m)(?:^|(?<=\r)(?!\n))(?!#[\w$.-]+ = |[ \t]*+"?llvm\.intr\.dbg\.)[^\r\n]*')
_LOCATION = re.compile(r" loc\((?:#\w+|unknown)\)")
_BETWEEN_VALUES = re.compile(rf"(?:{syntax.STRING}|[^%])++")


class Listing:
    """Attribute aliases, short locations and debug ops are left out: they would bury the code."""

    def __init__(self, facts: Facts, first_row: int, first_value: int) -> None:
        self._source = source = facts.module.source
        self._first_row = first_row
        self.numbers = {id(value): n for n, value in enumerate(facts.values, first_value)}
        lines = [line.span() for line in _LINE.finditer(source.text)]
        self._starts = [start for start, _ in lines]
        self.ops = [
            cast(TextOp, op)
            for op in facts.module.top.walk()
            if not op.name.startswith("llvm.intr.dbg.")
        ]
        self.rows = [*self._rows(lines)]
        """A line's number, then its text in parts, each followed by the numbers of its values."""

    def row_of(self, offset: int) -> int:
        return self._first_row + max(bisect_right(self._starts, offset) - 1, 0)

    def _visible(self) -> dict[int, list[int]]:
        """The values that the text may mention from each of these offsets on."""
        found, text = {}, self._source.text

        def known(values: Iterable[Value]) -> list[int]:
            return [n for n in map(self.numbers.get, map(id, values)) if n is not None]

        for op in self.ops:
            own = found[op.start] = known((*op.operands, *op.results))
            if op.region_spans:
                blocks = [*op.blocks()]
                own += known(argument for block in blocks[:1] for argument in block.args)
                found |= {b.start: known(b.args) for b in blocks if text[b.start] == "^"}
                found |= {end: own for _, end in op.region_spans}
        return found

    def _rows(self, lines: list[tuple[int, int]]) -> Iterator[list[Any]]:
        text, visible = self._source.text, self._visible()
        cuts = [len(text), *sorted(visible, reverse=True)]
        values: list[int] = []
        for start, end in lines:
            row: list[Any] = [self._source.place(start)[0]]
            while cuts[-1] < end:
                if text[start : (cut := cuts.pop())].strip():
                    row += _shown(text[start:cut]), *values
                    start = cut
                values = visible[cut]
            yield [*row, _shown(text[start:end]), *values]


def _shown(text: str) -> str:
    text = _LOCATION.sub("", text) if " loc(" in text else text
    return text if len(text) <= _WIDTH else _BETWEEN_VALUES.sub(_shortened, text)


def _shortened(plain: re.Match[str]) -> str:
    return plain[0] if len(plain[0]) <= _WIDTH else f"{plain[0][:_WIDTH]} ... "
