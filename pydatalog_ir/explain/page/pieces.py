"""The paths on the page.

Paths share their parts, so each derivation is stored once, as a piece: a list of steps and of the
numbers of other pieces. The script unfolds the one that is asked for.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count
from operator import getitem
from typing import Any

from pydatalog_ir.datalog.proofs import Matches
from pydatalog_ir.explain.answer import cells_of, is_noise
from pydatalog_ir.explain.evidence import Evidence
from pydatalog_ir.explain.goals import Goal, Hop, Part, order, place
from pydatalog_ir.explain.page.listing import Listing
from pydatalog_ir.explain.paths import Step, arrival, crossing, steps
from pydatalog_ir.explain.routes import entry

Item = Any
"""A step, the number of a piece, or `~row` for a step that is only that row."""


class Pieces:
    def __init__(self, evidence: Evidence, listing: Listing, data: dict[str, Any]) -> None:
        self._evidence, self._listing = evidence, listing
        self._pieces: list[Sequence[Item]] = data["pieces"]
        self._quotes: list[Sequence[str]] = data["quotes"]
        self._debug = evidence.names.debug
        self._numbers: dict[Goal, int] = {}
        self._quoted: dict[tuple[str, int], int] = {}
        self._unfilled: list[tuple[Goal, list[Item]]] = []
        self._nothing = self._piece([])
        self.entry = cache(lambda site, slot: self.step(entry(evidence, site, slot, "input")))
        self._arrival = cache(self._arrival_at)
        self._hop = cache(lambda hop: self._item(steps(evidence, hop)))

    def step(self, step: Step) -> list[Any]:
        """As `why` shows it. The script can quote a line of the listing by itself."""
        row = self._listing.row_of(step.op)
        if step.focus or self._debug.has_places:
            return [row, *cells_of(step, self._debug)]
        return [row, step.label]

    def of(self, goal: Goal) -> int:
        """The piece for one row. It is there after `finish`."""
        if (number := self._numbers.get(goal)) is None:
            piece: list[Item] = []
            number = self._numbers[goal] = self._piece(piece)
            self._unfilled.append((goal, piece))
        return number

    def finish(self) -> None:
        while self._unfilled:
            goal, piece = self._unfilled.pop()
            piece += map(self._part, self._evidence.goals.parts(goal))

    def of_all(self, search: str) -> dict[int, dict[str, int]]:
        """By site and node, the piece for each row of a search. Each rule's are made at once."""
        rules = [(rule, rule.columns()) for rule in self._evidence.solution.matches(search)]
        numbers: dict[int, dict[str, int]] = defaultdict(dict)
        start = len(self._pieces)
        for _, (sites, nodes) in rules:
            for site, node, number in zip(sites, nodes, count(len(self._pieces))):
                numbers[site][node] = number
            self._pieces += [()] * len(sites)
        for rule, (sites, _) in rules:
            if "slot_input" in rule.premises:
                slots = rule.columns(rule.premises.index("slot_input"))[1]
                columns: list[Iterable[Item]] = [map(self.entry, sites, slots)]
            else:
                columns = [
                    map(getitem, map(numbers.__getitem__, sites), rule.columns(at)[1])
                    if rule.premises[at] == search
                    else self._column(rule, at)
                    for at in order(search, rule.premises)
                ]
            if columns:
                self._pieces[start : start + len(sites)] = [*zip(*columns, strict=True)]
            start += len(sites)
        return numbers

    def _column(self, rule: Matches, at: int) -> list[Item]:
        (kind, name, _), rows = place(rule, at), rule.rows(at)
        if name != "flow":
            return [self._part(kind(name, row)) for row in rows]
        crossed, hop, arrival = self._evidence.crossings[name], self._hop, self._arrival
        return [hop(Hop(name, row)) if row in crossed else arrival(row[1]) for row in rows]

    def _part(self, part: Part) -> Item:
        if isinstance(part, Goal):
            return self.of(part)
        return self._hop(part) if crossing(self._evidence, part) else self._arrival(part.row[1])

    def _arrival_at(self, node: str) -> Item:
        step = arrival(self._evidence, node)
        return self._nothing if not step or is_noise(step, self._debug) else self._brief(step)

    def _item(self, found: Iterable[Step]) -> Item:
        shown = [self._brief(step) for step in found if not is_noise(step, self._debug)]
        return shown[0] if len(shown) == 1 else self._piece(shown)

    def _piece(self, items: Sequence[Item]) -> int:
        self._pieces.append(items)
        return len(self._pieces) - 1

    def _brief(self, step: Step) -> Item:
        """With no place in the source, it is a line of the listing. Each other is quoted once."""
        row = self._listing.row_of(step.op)
        if not (origin := self._debug.has_places and self._debug.shown_at(step.op)):
            return [row, step.label] if step.label else ~row
        if (number := self._quoted.get(line := (origin.file, origin.line))) is None:
            number, (_, place, text) = len(self._quotes), cells_of(step, self._debug)
            self._quotes.append((place, text))
            if not place.isdecimal():
                self._quoted[line] = number
        return [row, step.label, number]
