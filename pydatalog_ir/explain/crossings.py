"""Finds, in the proof of each edge of the flow graph, the op at which that edge lies."""

from __future__ import annotations

from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.proofs import ProvedSolution

_COPIES = (
    *("flow", "copied", "moved", "computed", "handed_back"),
    *("reaching", "forwarded", "cells.link", "variables.link"),
)
CROSSINGS = {
    "cells.defines": (1, "stored"),
    "variables.defines": (1, "stored"),
    "store": (0, "stored"),
    "passed": (0, "passed"),
    "returned": (0, "returned"),
    "yielded": (1, "yielded"),
    "at_edge": (0, "yielded"),
    "enters": (0, "call"),
    "emerges": (0, "back"),
}
"""The premises that put an edge at an op: the column of that op, and what happens there."""


class Crossings(dict[str, dict[Row, tuple[str, Row]]]):
    """By relation, each row whose proof has such a premise, and that premise."""

    def __init__(self, solution: ProvedSolution) -> None:
        self._solution = solution

    def __missing__(self, relation: str) -> dict[Row, tuple[str, Row]]:
        found = self[relation] = {}
        for rule in self._solution.matches(relation):
            names = rule.premises
            if name := next((name for name in names if name in CROSSINGS), None):
                pairs = zip(rule.heads(), rule.premise(names.index(name)), strict=True)
                found.update((head, (name, row)) for head, row in pairs)
            elif len(names) == 1 and names[0] in _COPIES and (inner := self[names[0]]):
                pairs = zip(rule.heads(), rule.premise(0), strict=True)
                found.update((head, inner[row]) for head, row in pairs if row in inner)
        return found
