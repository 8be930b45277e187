"""An explanation, and how it is fitted into a screen."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pydatalog_ir.explain.goals import Goal, Hop
from pydatalog_ir.explain.paths import Step
from pydatalog_ir.explain.subjects import function_of
from pydatalog_ir.ir import Op
from pydatalog_ir.report.debuginfo import DebugInfo
from pydatalog_ir.words import plural

MOST_LINES = 25
_MOST_REMARKS = 8
_PLAIN = ("returned", "yielded", "passed", "")
_RANKS = {
    **{"assumed": 0, "lost": 0, "output": 1, "input": 1, "value": 1},
    **{"an index": 3, "stored": 4, "call": 4, "loaded": 5, "back": 6, **dict.fromkeys(_PLAIN, 7)},
}
"""Which label a line keeps if it has several, and which lines a long path keeps. Others are 2."""


@dataclass
class Answer:
    headline: str
    steps: list[Step] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Each starts with `note:` or `help:`."""
    path: list[Hop] = field(default_factory=list)
    """The edges behind `steps`, if those are a path and not a list of places."""
    proves: list[Goal] = field(default_factory=list)
    """The rows that the answer rests on."""

    def shown_remarks(self) -> list[str]:
        return list(dict.fromkeys(self.remarks))[:_MOST_REMARKS]

    def rows(self, debug: DebugInfo) -> list[Step | int]:
        """The steps, one for each line, with a count in place of each run that does not fit."""
        steps = _one_per_line(self.steps, debug)
        room = min(16, MOST_LINES - 1 - len(self.shown_remarks()))
        if len(steps) <= room:
            return [*steps]
        return _folded(steps, room) if self.path else _sample(steps, room)

    def lines(self, debug: DebugInfo) -> Iterator[str]:
        yield self.headline
        rows = self.rows(debug)
        cells = [("", "...", "") if isinstance(r, int) else cells_of(r, debug) for r in rows]
        labels, places = (max((len(cell[n]) for cell in cells), default=0) for n in (0, 1))
        for row, (label, place, text) in zip(rows, cells, strict=True):
            text = plural(row, "more line") if isinstance(row, int) else text
            yield f"  {label:{labels}}  {place:>{places}} | {text}"
        yield from (f"  {remark}" for remark in self.shown_remarks())


class Found(NamedTuple):
    """An item of `tune`."""

    kind: str
    op: Op
    answer: Answer
    """Its headline is the item's message."""
    depth: int = 0
    help: str = ""
    slot: str = ""


def cells_of(step: Step, debug: DebugInfo) -> tuple[str, str, str]:
    """A step's label, place and line. A bare number is a line of the module."""
    quote, origin = debug.quote(step.op, step.focus), debug.origin(step.op)
    if not quote.in_module:
        return step.label, f"{quote.file}:{quote.line}", quote.text
    note = f"  // {origin.file}:{origin.line}" if origin else ""
    return step.label, str(quote.line), quote.text + note


def _rank(step: Step) -> int:
    return _RANKS.get(step.label, 2)


def is_noise(step: Step, debug: DebugInfo) -> bool:
    """Among lines of the user's program, a branch or an op that the compiler added says nothing."""
    if not debug.has_places:
        return False
    if debug.origin(step.op):
        return step.label == "passed"
    return step.label in (*_PLAIN, "stored", "loaded") and bool(debug.origin(function_of(step.op)))


def _one_per_line(steps: Sequence[Step], debug: DebugInfo) -> list[Step]:
    found: list[Step] = []
    last = None
    steps = [step for step in steps if not is_noise(step, debug)]
    numbers = debug.source.line_numbers([debug.source.offset(step.op.start) for step in steps])
    for step, own in zip(steps, numbers, strict=True):
        origin = debug.origin(step.op)
        line = (origin.file, origin.line) if origin else own
        if line != last or (step.label, found[-1].label) == ("output", "input"):
            found.append(step)
        else:
            found[-1] = min(found[-1], step, key=_rank)
        last = line
    return found


def _sample(steps: list[Step], room: int) -> list[Step | int]:
    """Of a list of places, the first few of each kind."""
    counts: Counter[str] = Counter()
    turns = []
    for index, step in enumerate(steps):
        turns.append((counts[step.label], index))
        counts[step.label] += 1
    kept = sorted(index for _, index in sorted(turns)[: room - 1])
    return [*(steps[index] for index in kept), len(steps) - len(kept)]


def _folded(steps: list[Step], room: int) -> list[Step | int]:
    """Of a path, the ends, and between them the most telling steps."""
    last = len(steps) - 1

    def urgency(index: int) -> tuple[int, int]:
        distance = min(index, last - index)
        return min(_rank(steps[index]), 3 if distance < 3 else 99), distance

    kept, size = [0, last], 3
    """A gap between two of these takes one row: its only step, or its count."""
    for index in sorted(range(last), key=urgency)[: 4 * room]:
        at = bisect_left(kept, index)
        if kept[at] != index:
            more = (index - kept[at - 1] > 1) + (kept[at] - index > 1)
            if size + more <= room:
                kept.insert(at, index)
                size += more
    rows: list[Step | int] = [steps[0]]
    for before, index in pairwise(kept):
        gap = index - before - 1
        rows += [gap, steps[index]] if gap > 1 else steps[before + 1 : index + 1]
    return rows
