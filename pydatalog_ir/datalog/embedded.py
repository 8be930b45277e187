"""Runs a compiled plan. A plan is plain data and code objects, so that `marshal` can keep it."""

from __future__ import annotations

import gc
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping
from functools import partial
from itertools import chain, islice
from time import perf_counter
from types import CodeType, FunctionType
from typing import Any

from pydatalog_ir.datalog import functors
from pydatalog_ir.datalog.solution import (
    ClauseProfile,
    Derivation,
    Facts,
    Origin,
    OverBudgetError,
    Row,
    Solution,
    overflow_error,
)
from pydatalog_ir.datalog.store import Spec, Store

# A relation, its arity, whether it is an input, and the rule number of each fact in the files.
Seed = tuple[str, int, bool, dict[Any, int]]
# A stratum's relations, its code if it has rules, and what nothing reads after it.
Stage = tuple[list[Seed], CodeType | None, list[Spec]]
# A rule's origin, its head, the relation and arity of each premise, and whether it is a fact.
RuleInfo = tuple[tuple[str, int, int, str], str, list[tuple[str, int]], bool]
# The input relations, the stages in order, and the rules by number.
Plan = tuple[set[str], list[Stage], list[RuleInfo]]
# By relation and row: a rule's number, then the values of its premises.
_Proofs = dict[str, dict[Any, tuple[Any, ...]]]


class _OverflowError(Exception):
    """The rule with this number used up the room for rows."""


_GLOBALS = {
    **vars(functors),
    "Overflow": _OverflowError,
    "bisect_left": bisect_left,
    "bisect_right": bisect_right,
    "clock": perf_counter,
}


def run(
    plan: Plan,
    facts: Facts,
    wanted: Collection[str],
    limit: int,
    budgets: Mapping[str, int],
    *,
    proofs: bool,
    profile: bool,
) -> Solution:
    _, stages, rules = plan
    db = Store()
    recorded: _Proofs = {}
    counters: list[list[Any]] = [[0] * len(rules) if profile else [] for _ in range(3)]
    unary = set()
    room = budget = limit
    collecting = gc.isenabled()
    gc.disable()  # Rows form no cycles, and searching millions of them for one is slow.
    try:
        for seeds, code, dead in stages:
            for name, arity, _, written in seeds:
                given: Collection[Any] = facts.get(name, ())
                if arity == 1:
                    unary.add(name)
                    given = [value for (value,) in given]
                db[name] = list(dict.fromkeys(chain(given, written))) if written else given
                if proofs:
                    new = islice(db[name], len(given), None) if written else ()
                    recorded[name] = {row: (written[row],) for row in new}
            if code:
                budget = min(room, *(budgets.get(name, room) for name, *_ in seeds))
                room -= budget - FunctionType(code, _GLOBALS)(db, budget, recorded, *counters)
            for spec in dead:
                db.pop(spec, None)
        relations = {name: list(zip(db[name])) if name in unary else db[name] for name in wanted}
    except _OverflowError as overflow:
        if budget < room:
            raise OverBudgetError from None
        (file, line, column, _), head, *_ = rules[overflow.args[0]]
        raise overflow_error(head, limit, file, line, column) from None
    finally:
        if collecting:
            gc.enable()
    derive = partial(_derivation, rules, recorded) if proofs else None
    return Solution(relations, derive, _profile(rules, *counters) if profile else ())


def _derivation(
    rules: list[RuleInfo], proofs: _Proofs, relation: str, row: Row
) -> Derivation | None:
    proof = proofs[relation].get(row[0] if len(row) == 1 else row)
    if proof is None:
        return None
    values = iter(proof)
    origin, _, premises, _ = rules[next(values)]
    rows = tuple((name, tuple(islice(values, arity))) for name, arity in premises)
    return Derivation(Origin(*origin), rows)


def _profile(
    rules: list[RuleInfo], fired: list[bool], found: list[int], seconds: list[float]
) -> list[ClauseProfile]:
    """One entry for each written rule, over all of its heads, alternatives and instances."""
    numbers: dict[Origin, list[int]] = {}
    for number, (origin, _, _, is_fact) in enumerate(rules):
        if not is_fact:
            numbers.setdefault(Origin(*origin), []).append(number)
    return [
        ClauseProfile(
            clause,
            sum(seconds[number] for number in own),
            sum(found[number] for number in own),
            any(fired[number] for number in own),
        )
        for clause, own in sorted(numbers.items())
    ]
