"""Solves the rules, and again for as long as applying the demotions or cloning may allow more."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from pydatalog_ir.datalog import Solution
from pydatalog_ir.datalog.solution import Proofs
from pydatalog_ir.facts.sites import apply_demotions
from pydatalog_ir.rewriter.change import Change
from pydatalog_ir.sites import Site, Slot
from pydatalog_ir.sites.model import DEMOTED
from pydatalog_ir.solving.checking import new_hazards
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
    """The verdicts on `problem`. The solution also holds the `wanted` relations.

    A demotion after which the optimized module would have a new hazard is withheld.
    """
    while True:
        outcome = _settled(problem, wanted, proofs, profile)
        pairs = enumerate(zip(problem.sites, outcome.after, strict=True))
        changes = {number: Change(old, new) for number, (old, new) in pairs if old != new}
        # Nothing useful is read from what is demoted here, so Enzyme's few passes cannot mix it in.
        if problem.module.frozen or not (hazards := new_hazards(problem, changes)):
            return outcome
        for number, found in hazards.items():
            before, after = (
                dict(site.slots()) for site in (problem.sites[number], outcome.after[number])
            )
            demoted = {slot for slot in before if before[slot] != after[slot]}
            blamed = demoted.intersection(hazard.subject for hazard in found) or demoted
            problem.facts.relations["withheld"] += [(number, slot) for slot in sorted(blamed)]
        apply_demotions(problem.facts, set())


def _settled(problem: Problem, wanted: Collection[str], proofs: Proofs, profile: bool) -> Outcome:
    applied: set[tuple[int, str]] = set()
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
            functions = [] if problem.cloned else sorted(name for (name,) in solution["cloned"])
            if not functions:
                after = [_demote(site, n, demoted) for n, site in enumerate(problem.sites)]
                return Outcome(problem, solution, after)
            problem.clone(functions)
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
