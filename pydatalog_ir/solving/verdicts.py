"""Solves the rules, and again for as long as applying the demotions or cloning may allow more."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from pydatalog_ir.datalog import Solution
from pydatalog_ir.datalog.solution import Proofs
from pydatalog_ir.facts.sites import apply_demotions
from pydatalog_ir.sites import Site, Slot
from pydatalog_ir.sites.model import DEMOTED
from pydatalog_ir.solving.problem import Problem


class Outcome(NamedTuple):
    problem: Problem
    """Its facts are those of the last round, so whoever solves them again gets these verdicts."""
    solution: Solution
    after: list[Site]
    """The problem's sites, with their final activities."""


def settle(
    problem: Problem, wanted: Collection[str] = (), *, proofs: Proofs = False, profile: bool = False
) -> Outcome:
    """The verdicts on `problem`. The solution also holds the `wanted` relations."""
    applied: set[tuple[int, str]] = set()
    cloned = False
    while True:
        solution = problem.solve(
            {"demoted", "unsettled", "cloned", *wanted}, proofs=proofs, profile=profile
        )
        demoted = {
            (site, slot)
            for site, slot in solution["demoted"]
            if problem.options.dataflow or slot.startswith("ret")
        }
        if demoted == applied or not solution["unsettled"]:
            functions = [] if cloned else sorted(name for (name,) in solution["cloned"])
            if not functions:
                after = [_demote(site, n, demoted) for n, site in enumerate(problem.sites)]
                return Outcome(problem, solution, after)
            problem.clone(functions)
            cloned = True
        applied = demoted
        apply_demotions(problem.facts, applied)


def _demote(site: Site, number: int, demoted: set[tuple[int, str]]) -> Site:
    def slots(side: str, old: tuple[Slot, ...]) -> tuple[Slot, ...]:
        return tuple(
            slot._replace(activity="const" if side == "arg" else DEMOTED[slot.activity])
            if (number, f"{side}{position}") in demoted
            else slot
            for position, slot in enumerate(old)
        )

    return site._replace(args=slots("arg", site.args), rets=slots("ret", site.rets))
