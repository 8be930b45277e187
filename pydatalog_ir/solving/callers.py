"""Solves the rules on the code around the sites, for the mistakes that their callers make."""

from __future__ import annotations

from typing import NamedTuple

from pydatalog_ir.datalog.solution import OverBudgetError, TooManyRowsError
from pydatalog_ir.facts import Facts
from pydatalog_ir.ir import Op
from pydatalog_ir.rulesets.loading import load_with
from pydatalog_ir.sites import Site
from pydatalog_ir.solving.problem import Problem
from pydatalog_ir.timing import phase

_ROWS, _ROWS_PER_FACT = 100_000, 10
MOST_OPS = 20_000
"""The callers are not checked if the sites run more, since that is then analyzed a second time."""


class Mistake(NamedTuple):
    """A row of `mistake` in rules/clients/mistakes/shadows.dl."""

    kind: str
    site: int
    slot: str
    origin: Op | None


def budget_with_callers(facts: Facts) -> int:
    """That of points-to, by the facts without the callers."""
    return _ROWS + _ROWS_PER_FACT * sum(map(len, facts.relations.values()))


@phase("checking the callers")
def mistakes_of(problem: Problem) -> list[Mistake]:
    if not any(map(_has_shadow, problem.sites)) or len(problem.facts.ops) > MOST_OPS:
        return []
    options = problem.options._replace(engine="embedded")
    around = Problem(problem.module, problem.sites, problem.site_ops, options)
    around.rules = load_with(("tune.dl",), options.rules)
    around.facts.tuning = True
    around.add_callers(problem.sites, whole_program=False, follow=True)
    for number, site in enumerate(problem.sites):
        around.withhold(number, site)
    try:
        rows = around.solve(["mistake"], rows=budget_with_callers(problem.facts))["mistake"]
    except (OverBudgetError, TooManyRowsError):
        return []
    ops = around.facts.ops
    return [
        Mistake(kind, n, slot, ops[op] if op >= 0 else None) for kind, n, slot, op in sorted(rows)
    ]


def _has_shadow(site: Site) -> bool:
    return bool(site.call) and any(slot.activity.startswith("dup") for slot in site.args)
