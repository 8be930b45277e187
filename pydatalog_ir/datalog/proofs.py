"""Reads the proofs that the embedded engine records: for each row, its rule's first match."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from pydatalog_ir.datalog.plan import RuleInfo
from pydatalog_ir.datalog.solution import ClauseProfile, Derivation, Facts, Origin, Row, Solution
from pydatalog_ir.datalog.store import INDEX, SCRATCH, Spec, Store

if TYPE_CHECKING:
    from pydatalog_ir.datalog.machine import Index


class Matches(NamedTuple):
    """The proofs of one rule, as a table: the head's columns, and then those of each premise."""

    store: Store
    table: Spec
    clause: Origin
    premises: list[str]
    spans: list[tuple[int, int]]

    def rows(self, position: int = -1) -> Iterator[Row]:
        """For each match, the row of this premise; by default, of the head."""
        return zip(*self.columns(position), strict=True)

    def columns(self, position: int = -1) -> list[list[Any]]:
        return [*map(self.store[self.table].column, range(*self.spans[position + 1]))]

    def finder(self) -> Callable[[Row], Sequence[Row]]:
        """From a head's row to its row of the table, or to none."""
        return _finder(self.store, self.table, self.spans[0][1])


class ProvedSolution(Solution):
    def __init__(
        self,
        relations: Facts,
        profile: Sequence[ClauseProfile],
        store: Store,
        rules: list[RuleInfo],
        stated: Mapping[str, Mapping[Row, int]],
    ) -> None:
        """`stated` has the rows that are written in the rules, each with its rule's number."""
        super().__init__(relations, profile=profile)
        self._store, self._rules, self._stated = store, rules, stated
        self._matches: defaultdict[str, list[Matches]] = defaultdict(list)
        for spec in store:
            if spec[0] == SCRATCH and isinstance(spec[1], int):
                origin, head, premises, _, _ = rules[spec[1]]
                arities = [arity for _, arity in premises]
                ends = accumulate([0, int(spec[2]) - sum(arities), *arities])
                names = [name for name, _ in premises]
                found = Matches(store, spec, Origin(*origin), names, [*pairwise(ends)])
                self._matches[head].append(found)

    def matches(self, relation: str) -> Sequence[Matches]:
        return self._matches[relation]

    def finder(self, relation: str, width: int) -> Callable[[Row], Sequence[Row]]:
        """From a prefix to the rows of a wanted relation that have it, in order of derivation."""
        return _finder(self._store, relation, width)

    def derivation(self, relation: str, row: Row) -> Derivation | None:
        if (fact := self._stated.get(relation, {}).get(row)) is not None:
            return Derivation(Origin(*self._rules[fact][0]), ())
        for rule in self._matches[relation]:
            for proof in rule.finder()(row):
                rows = [proof[start:end] for start, end in rule.spans[1:]]
                return Derivation(rule.clause, tuple(zip(rule.premises, rows, strict=True)))
        return None


def _finder(store: Store, source: Spec, width: int) -> Callable[[Row], Sequence[Row]]:
    index: Index = store[INDEX, source, tuple(range(width))]
    return index.get
