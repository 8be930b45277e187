"""The paths on the page.

Paths share their parts, so each derivation is stored once, as a piece: a list of steps and of the
numbers of other pieces. The script unfolds the one that is asked for.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, count
from typing import Any

from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.proofs import Matches
from pydatalog_ir.explain.answer import cells_of, is_noise
from pydatalog_ir.explain.evidence import Evidence
from pydatalog_ir.explain.page.listing import Listing
from pydatalog_ir.explain.paths import Goal, Hop, Step, arrival, order, part_of, parts, steps
from pydatalog_ir.explain.routes import entry

Item = Any
"""A step, or the number of a piece."""


class Pieces:
    def __init__(self, evidence: Evidence, listing: Listing, pieces: list[Sequence[Item]]) -> None:
        self._evidence, self._listing, self._pieces = evidence, listing, pieces
        self._debug = evidence.names.debug
        self._numbers: dict[Goal, int] = {}
        self._quotes: dict[tuple[str, int], tuple[str, str, str]] = {}
        self._unfilled: list[Goal] = []
        self._arrival = cache(lambda node: self._item(arrival(evidence, node)))
        self._hop = cache(lambda *hop: self._item(steps(evidence, Hop(*hop))))

    def step(self, step: Step) -> list[Any]:
        return [self._listing.row_of(step.op.start), *cells_of(step, self._debug)]

    def of(self, goal: Goal) -> int:
        """The piece for one row. It is there after `finish`."""
        if goal not in self._numbers:
            self._numbers[goal] = len(self._pieces)
            self._pieces.append(())
            self._unfilled.append(goal)
        return self._numbers[goal]

    def finish(self) -> None:
        while self._unfilled:
            goal = self._unfilled.pop()
            self._pieces[self._numbers[goal]] = [*map(self._part, parts(self._evidence, goal))]

    def of_all(self, search: str) -> dict[Row, int]:
        """The piece for each row of a search. They are many, so each rule's are made at once."""
        rules = [(rule, rule.heads()) for rule in self._evidence.solution.matches(search)]
        start = len(self._pieces)
        numbers = dict(zip(chain.from_iterable(heads for _, heads in rules), count(start)))
        self._pieces += [()] * len(numbers)
        for rule, heads in rules:
            if "slot_input" in rule.premises:
                inputs = zip(heads, rule.premise(rule.premises.index("slot_input")), strict=True)
                entries = (entry(self._evidence, head[0], row[1], "input") for head, row in inputs)
                columns: list[Iterable[Item]] = [map(self.step, entries)]
            else:
                columns = [
                    map(numbers.__getitem__, rule.premise(at))
                    if rule.premises[at] == search
                    else self._column(rule, at)
                    for at in order(search, rule.premises)
                ]
            if columns:
                self._pieces[start : start + len(heads)] = [*zip(*columns, strict=True)]
            start += len(heads)
        return numbers

    def _column(self, rule: Matches, at: int) -> list[Item]:
        name, rows = rule.premises[at], rule.premise(at)
        if name != "flow":
            return [self._part(part_of(name, row)) for row in rows]
        crossed = self._evidence.crossings[name]
        return [self._hop(name, row) if row in crossed else self._arrival(row[1]) for row in rows]

    def _part(self, part: Goal | Hop) -> Item:
        return self.of(part) if isinstance(part, Goal) else self._hop(*part)

    def _item(self, found: Iterable[Step]) -> Item:
        shown = [self._brief(step) for step in found if not is_noise(step, self._debug)]
        if len(shown) == 1:
            return shown[0]
        self._pieces.append(shown)
        return len(self._pieces) - 1

    def _brief(self, step: Step) -> list[Any]:
        """The script can quote a line of the module by itself. One of the source is quoted once."""
        row = self._listing.row_of(step.op.start)
        if not (origin := self._debug.shown_at(step.op)):
            return [row, step.label]
        if not (cells := self._quotes.get(line := (origin.file, origin.line))):
            _, place, _ = cells = cells_of(step, self._debug)
            if not place.isdecimal():
                self._quotes[line] = cells
        return [row, step.label, *cells[1:]]
