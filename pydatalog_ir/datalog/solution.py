"""What every engine returns."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from pydatalog_ir.errors import InputError

Row = tuple[Any, ...]
Facts = Mapping[str, Collection[Row]]
Proofs = bool | Set[str]
"""Whether to record derivations, or at least those of which relations."""

# A symbol that a recursive rule builds counts as one more row for each this many characters.
CHARACTERS_PER_ROW = 16


class OverBudgetError(Exception):
    """A relation, with those that it is recursive with, has more rows than its budget."""

    def __init__(self, so_far: Facts) -> None:
        self.so_far = so_far
        """The rows that those relations had by then."""


class TooManyRowsError(InputError):
    """All relations together are past the engine's limit."""


class Origin(NamedTuple):
    """A clause as it was written."""

    file: str
    line: int
    column: int
    text: str


class Derivation(NamedTuple):
    """A clause, and the rows that its positive atoms matched, in written order."""

    clause: Origin
    premises: tuple[tuple[str, Row], ...]


class ClauseProfile(NamedTuple):
    """A clause has `fired` if its body matched. `tuples` counts the rows that it found first."""

    clause: Origin
    seconds: float
    tuples: int
    fired: bool


class Solution(Mapping[str, Collection[Row]]):
    """The rows of each wanted relation."""

    def __init__(self, relations: Facts, *, profile: Sequence[ClauseProfile] = ()) -> None:
        self._relations = relations
        self.profile = profile

    def __getitem__(self, relation: str) -> Collection[Row]:
        return self._relations[relation]

    def __iter__(self) -> Iterator[str]:
        return iter(self._relations)

    def __len__(self) -> int:
        return len(self._relations)

    def derivation(self, relation: str, row: Row) -> Derivation | None:
        """How a row was first derived, or None if it was not: it is an input fact, or false."""
        raise ValueError("derivations are recorded only with proofs=True")


def check_inputs(facts: Facts, inputs: Container[str], file: str) -> None:
    for name in facts:
        if name not in inputs:
            raise InputError(f"`{name}` has facts but is not declared `.input`", file)


def overflow_error(relation: str, limit: int, file: str, line: int, column: int) -> InputError:
    message = f"`{relation}` is still growing at the limit of {limit:,} derived tuples"
    help = "bound the numbers or symbols that this rule makes, or join its atoms on a variable"
    return TooManyRowsError(message, file, line, column, help=help)
