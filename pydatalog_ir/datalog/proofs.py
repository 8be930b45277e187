"""Reads the proofs that the embedded engine records: for each row, its rule's first match."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pydatalog_ir.datalog.plan import RuleInfo
from pydatalog_ir.datalog.solution import ClauseProfile, Derivation, Facts, Origin, Row, Solution
from pydatalog_ir.datalog.store import INDEX, SCRATCH, Spec, Store


class Matches(NamedTuple):
    """The proofs of one rule, as a table: the head's columns, and then those of each premise."""

    store: Store
    table: Spec
    clause: Origin
    premises: list[str]
    spans: list[tuple[int, int]]

    def heads(self) -> list[Row]:
        return self.premise(-1)

    def premise(self, position: int) -> list[Row]:
        """The row that this premise matched, for each of `heads`."""
        rows: list[Row] = self.store[self.table].rows(*self.spans[position + 1])
        return rows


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

    def starting_with(self, relation: str, prefix: Row) -> Sequence[Row]:
        """Those rows of a wanted relation, in the order of derivation."""
        rows: Sequence[Row] = self._store[INDEX, relation, _first(len(prefix))].get(prefix)
        return rows

    def derivation(self, relation: str, row: Row) -> Derivation | None:
        if (fact := self._stated.get(relation, {}).get(row)) is not None:
            return Derivation(Origin(*self._rules[fact][0]), ())
        keys = _first(len(row))
        for _, table, clause, names, spans in self._matches[relation]:
            for proof in self._store[INDEX, table, keys].get(row):
                rows = [proof[start:end] for start, end in spans[1:]]
                return Derivation(clause, tuple(zip(names, rows, strict=True)))
        return None


def _first(count: int) -> tuple[int, ...]:
    return tuple(range(count))
