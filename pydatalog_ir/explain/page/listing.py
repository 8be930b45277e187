"""A module's text as rows, with the analyzed values that each part of a row may mention."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from pydatalog_ir.explain.subjects import is_home
from pydatalog_ir.facts import Facts
from pydatalog_ir.ir import Op
from pydatalog_ir.mlir import syntax

_WIDTH = 600
_BETWEEN_VALUES = re.compile(rf"(?:{syntax.STRING}|[^%])++")


class Listing:
    def __init__(self, facts: Facts, first_row: int, first_value: int) -> None:
        self._module, self._source = facts.module, facts.module.source
        self.numbers = {id(value): n for n, value in enumerate(facts.values, first_value)}
        self.homes = _homes(facts.module.top)
        """Each op, in the order of the text, and its function."""
        self.shown = [op for op in self.homes if not op.name.startswith("llvm.intr.dbg.")]
        lines, offset = facts.module.listed_lines(self.shown), self._source.offset
        self._starts = [start for start, _ in lines]
        self._rows_at = {
            op.start: first_row + (bisect_right(self._starts, offset(op.start)) or 1) - 1
            for op in self.homes
        }
        self.rows = [*self._rows(lines)]
        """A line's number, then its text in parts, each followed by the numbers of its values."""

    def row_of(self, op: Op) -> int:
        """The op may be from another reading of the text, as those of `tune` are."""
        return self._rows_at[op.start]

    def _rows(self, lines: list[tuple[int, int]]) -> Iterator[list[Any]]:
        text, visible, plain = (
            self._source.text,
            self._module.mentioned(self.shown),
            self._source.plain,
        )
        cuts = [len(text), *sorted(visible, reverse=True)]
        values: list[int | None] = []
        numbers = self._source.line_numbers(self._starts)
        for number, (start, end) in zip(numbers, lines, strict=True):
            row: list[Any] = [number]
            while cuts[-1] < end:
                if (cut := cuts.pop()) > start and not text[start:cut].isspace():
                    row += _shown(plain(text[start:cut])), *values
                    start = cut
                values = [*map(self.numbers.get, map(id, visible[cut]))]
            row.append(_shown(plain(text[start:end])))
            row += values
            yield row


def _homes(top: Op) -> dict[Op, Op]:
    found, pending = {}, [(top, top)]
    while pending:
        op, home = pending.pop()
        found[op] = home = op if is_home(op) else home
        if op.regions:
            pending += [(each, home) for block in op.blocks() for each in block.op_list()][::-1]
    return found


def _shown(text: str) -> str:
    return text if len(text) <= _WIDTH else _BETWEEN_VALUES.sub(_shortened, text)


def _shortened(plain: re.Match[str]) -> str:
    return plain[0] if len(plain[0]) <= _WIDTH else f"{plain[0][:_WIDTH]} ... "
