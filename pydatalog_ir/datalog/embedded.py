"""Runs the part of a compiled plan that the wanted relations depend on."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterator, Mapping, Set
from itertools import chain

from pydatalog_ir.datalog.plan import Plan, RuleInfo, Stage
from pydatalog_ir.datalog.proofs import ProvedSolution
from pydatalog_ir.datalog.solution import (
    ClauseProfile,
    Facts,
    Origin,
    OverBudgetError,
    Proofs,
    Row,
    Solution,
    overflow_error,
)
from pydatalog_ir.datalog.store import SCRATCH, Spec, Store


def run(
    plan: Plan,
    facts: Facts,
    wanted: Collection[str],
    limit: int,
    budgets: Mapping[str, int],
    *,
    proofs: Proofs,
    profile: bool,
) -> Solution:
    _, stages, rules = plan
    store = Store()
    counters = array("d", [0]) * (3 * len(rules) * profile)
    stated: dict[str, dict[Row, int]] = {}
    solved: set[str] = set()
    room = limit
    for (seeds, code, _), dead in _needed(stages, wanted):
        for name, arity, written in seeds:
            given = facts.get(name, ())
            if written:
                known = set(given)
                stated[name] = {row: written[row] for row in written if row not in known}
            store[name] = store.relation(arity, chain(given, stated.get(name, ())))
            solved.add(name)
        proved = any(name in proofs for name, *_ in seeds) if isinstance(proofs, Set) else proofs
        if code:
            steps, entries, frame, specs = code
            operands = tuple(map(store.__getitem__, specs))
            budget = min(room, *(budgets.get(name, room) for name, *_ in seeds))
            try:
                left = store.run(
                    steps, entries, frame, operands, len(seeds), budget, proved, counters
                )
            except OverflowError as overflow:
                if budget < room:
                    raise OverBudgetError(_Relations(store, [s[0] for s in seeds])) from None
                (file, line, column, _), head, *_ = rules[int(overflow.args[0])]
                raise overflow_error(head, limit, file, line, column) from None
            room -= budget - left
        for spec in dead:
            if not (proved and spec[0] == SCRATCH):
                del store[spec]
    clauses = _profile(rules, solved, counters) if profile else ()
    relations = _Relations(store, wanted)
    if proofs:
        return ProvedSolution(relations, clauses, store, rules, stated)
    return Solution(relations, profile=clauses)


def _needed(stages: list[Stage], wanted: Collection[str]) -> list[tuple[Stage, set[Spec]]]:
    """Each stage to run, and what nothing reads after it."""
    later: set[Spec] = set(wanted)
    needed = []
    for stage in reversed(stages):
        seeds, _, used = stage
        if any(name in later for name, _, _ in seeds):
            needed.append((stage, used - later))
            later |= used
    return needed[::-1]


class _Relations(Mapping[str, Collection[Row]]):
    """Rows become Python objects only when they are asked for."""

    def __init__(self, store: Store, wanted: Collection[str]) -> None:
        self._relations = {name: store[name] for name in wanted}
        self._rows: dict[str, list[Row]] = {}

    def __getitem__(self, name: str) -> list[Row]:
        if name not in self._rows:
            self._rows[name] = self._relations[name].rows()
        return self._rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._relations)

    def __len__(self) -> int:
        return len(self._relations)


def _profile(
    rules: list[RuleInfo], solved: Collection[str], counters: array[float]
) -> list[ClauseProfile]:
    """One entry for each written rule, over all of its heads, alternatives and instances."""
    numbers: dict[Origin, list[int]] = {}
    for number, (origin, head, _, _, is_fact) in enumerate(rules):
        if head in solved and not is_fact:
            numbers.setdefault(Origin(*origin), []).append(number)
    profile = []
    for clause, own in sorted(numbers.items()):
        seconds, found, fired = (sum(counters[3 * n + at] for n in own) for at in range(3))
        profile.append(ClauseProfile(clause, seconds, int(found), bool(fired)))
    return profile
