"""Finds, in the proof of each edge of the flow graph, the op at which that edge lies."""

from __future__ import annotations

from itertools import compress, repeat

from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.proofs import ProvedSolution

COPIES = ("flow", "copied", "moved", "computed", "handed_back", "forwarded", "variables.link")
"""The relations that pass an edge on to `flow`."""
CROSSINGS = {
    "version_after": (0, "stored"),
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
                premises = zip(repeat(name), rule.rows(names.index(name)))
                found.update(zip(rule.rows(), premises, strict=True))
            elif len(names) == 1 and names[0] in COPIES and (inner := self[names[0]]):
                copied = [*map(inner.get, rule.rows(0))]
                heads = compress(rule.rows(), copied)
                found.update(zip(heads, filter(None, copied), strict=True))
        return found
