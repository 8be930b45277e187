"""Unfolds the derivation of a search into the edges that it followed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.proofs import Matches, ProvedSolution


class Goal(NamedTuple):
    """A row that stands for a path."""

    relation: str
    row: Row


class Hop(NamedTuple):
    """One edge: a row of `flow`, `enters` or `emerges`, or of `reaches` for a part seen before."""

    relation: str
    row: Row

    @property
    def ends(self) -> tuple[str, str]:
        return (self.row[2], self.row[1]) if self.relation == "enters" else self.row[-2:]


_EDGES = {"flow": "flow", "known_flow": "flow", "enters": "enters", "emerges": "emerges"}
_FORWARD = ("varied", "varied_by", "known_varied_by")
_BACKWARD = ("useful", "useful_to", "known_useful_to", "leads_to")
_CALLS = ("through_call", "known_call")
_SUMMARIES = ("reaches", "known_reaches")
PATHS = (*_FORWARD, *_BACKWARD, *_CALLS, *_SUMMARIES)
"""The relations of goals."""

_new = tuple.__new__
"""Makes a named tuple in half the time of its class."""

Part = Goal | Hop
Place = tuple[type[Part], str, slice]
"""What a premise is in a path, its relation there, and its columns in the table of proofs."""
_Rule = tuple[Callable[[Row], Sequence[Row]], list[Place]]


def order(relation: str, premises: Sequence[str]) -> list[int]:
    """Which premises of a rule are one level of a path, in the direction of the derivative."""
    if relation in _CALLS:
        inner = (name for name in premises if name in _SUMMARIES)
        return [premises.index(name) for name in ("enters", *inner, "emerges")]
    last = [at for at, name in enumerate(premises) if name in _EDGES or name in _CALLS]
    rest = [at for at, name in enumerate(premises) if name == relation]
    return [*rest, *last] if relation in _FORWARD else [*last, *rest]


def place(rule: Matches, at: int) -> Place:
    name = rule.premises[at]
    return Hop if name in _EDGES else Goal, _EDGES.get(name, name), slice(*rule.spans[at + 1])


class Goals(dict[str, list[_Rule]]):
    """By relation, how to look up each rule's proofs, and where their parts are."""

    def __init__(self, solution: ProvedSolution) -> None:
        self._solution = solution

    def __missing__(self, relation: str) -> list[_Rule]:
        self[relation] = [
            (rule.finder(), [place(rule, at) for at in order(relation, rule.premises)])
            for rule in self._solution.matches(relation)
        ]
        return self[relation]

    def parts(self, goal: Goal) -> list[Part]:
        relation, row = goal
        for find, places in self[relation]:
            for proof in find(row):
                return [_new(kind, (name, proof[columns])) for kind, name, columns in places]
        return []

    def hops(self, *goals: Goal) -> list[Hop]:
        """A whole path. Each callee's part is unfolded once, or nested calls would multiply it."""
        found, seen = [], set()
        pending: list[Part] = [*reversed(goals)]
        while pending:
            part = pending.pop()
            if isinstance(part, Hop):
                found.append(part)
            elif part in seen:
                found.append(Hop("reaches", part.row))
            else:
                if part.relation in _SUMMARIES:
                    seen.add(part)
                pending += reversed(self.parts(part))
        return found
