"""Checks a rewrite by its result: what Enzyme will be given, once the optimizer has run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydatalog_ir.ir import Module, Op
from pydatalog_ir.rewriter.change import Change
from pydatalog_ir.sites import Site, call_sites
from pydatalog_ir.solving.problem import Problem
from pydatalog_ir.timing import phase


class Hazard(NamedTuple):
    """A row of `hazard` in rules/enzyme/hazards.dl."""

    kind: str
    subject: str


@phase("checking the result")
def new_hazards(problem: Problem, changes: Mapping[int, Change]) -> dict[int, list[Hazard]]:
    """By site, those that it has after its change and did not have before. Only a few have any."""
    numbers = [number for number, change in changes.items() if _is_checked(change.before)]
    listed = [changes[number] for number in numbers]
    if not listed or not (form := problem.module.as_enzyme_gets_it(listed)):
        return {}
    module, functions = form
    after = _hazards(
        problem, module, [(c.after, f) for c, (_, f) in zip(listed, functions, strict=True)]
    )
    suspects = [index for index, found in enumerate(after) if found]
    before = _hazards(problem, module, [(listed[n].before, functions[n][0]) for n in suspects])
    new = {numbers[n]: sorted(after[n] - old) for n, old in zip(suspects, before, strict=True)}
    return {number: found for number, found in new.items() if found}


@phase("checking the result")
def hazard_of_a_second_run(problem: Problem) -> Hazard | None:
    """A module that was compiled and optimized here is optimized again if we hand it on."""
    calls = [site for site in problem.sites if _is_checked(site)]
    again = problem.module.is_optimized_here and calls
    if not again or not (form := problem.module.as_enzyme_gets_it([Change(s, s) for s in calls])):
        return None
    module, functions = form
    after = _hazards(problem, module, [(s, f) for s, (f, _) in zip(calls, functions, strict=True)])
    suspects = [(site, found) for site, found in zip(calls, after, strict=True) if found]
    before = _hazards(problem, problem.module, [(site, site.callee) for site, _ in suspects])
    new = (found - old for (_, found), old in zip(suspects, before, strict=True))
    return min((hazard for found in new for hazard in found), default=None)


def _hazards(
    problem: Problem, module: Module, given: Sequence[tuple[Site, Op]]
) -> list[Counter[Hazard]]:
    """Those of each site, if it differentiates that function of `module` and has no demotion."""
    keys = [
        (function, tuple(s.activity for _, s in site.slots()), site.has_runtime_activity)
        for site, function in given
    ]
    unique = dict(zip(keys, given, strict=True))
    sites = [
        site._replace(op=f, callee=f, kind="function", call=None, copy_of=None)
        for site, f in unique.values()
    ]
    found: defaultdict[int, Counter[Hazard]] = defaultdict(Counter)
    if sites:
        checked = Problem(
            module, sites, call_sites(module), problem.options._replace(engine="embedded")
        )
        for number, (_, _, careful) in enumerate(unique):
            checked.facts.add("by_call", number)
            checked.facts.relations["runtime_activity"] += [(number,)] * careful
            checked.withhold(number, sites[number])
        for number, kind, subject, _ in checked.solve(["hazard"])["hazard"]:
            found[number][Hazard(kind, subject)] += 1
    numbers = {key: number for number, key in enumerate(unique)}
    return [found[numbers[key]] for key in keys]


def _is_checked(site: Site) -> bool:
    return bool(site.call and next(site.callee.blocks(), None))
