"""Reads the demotions off the solved relations, and repeats until applying them allows no more."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from pydatalog_ir.datalog import Solution
from pydatalog_ir.reader import Source
from pydatalog_ir.sites import Site, Slot
from pydatalog_ir.sites.model import DEMOTED
from pydatalog_ir.solving.options import Options
from pydatalog_ir.solving.problem import Problem, problems
from pydatalog_ir.solving.unfolding import worth_unfolding


class Outcome(NamedTuple):
    problem: Problem
    solutions: list[Solution]
    """One for each round. Only the first speaks of `problem`'s ops and nodes."""
    after: list[Site]
    """The problem's sites, with their final activities."""
    by_unfolding: set[tuple[int, str]]
    """The site and slot of each demotion that took a copy of some function for each call."""


def optimized(source: Source, options: Options) -> str:
    """The text of `source` with the demotions applied."""
    if options.function is not None:
        help = "leave out --function, or run `analyze` without `opt` for the verdicts"
        raise source.error(0, "a function that is named by --function has no site to rewrite", help)
    help = "run `analyze` without `opt`, and change the markers in your source"
    if not source.verbatim:
        raise source.error(0, "on LLVM IR this tool only reports, and rewrites nothing", help)
    pieces, kinds = [], set()
    for problem in problems(source, options):
        kinds |= {site.kind for site in problem.sites}
        pieces.append(_rewritten(problem, settle(problem).after))
    if kinds == {"call"}:
        message = "on calls of __enzyme_* this tool only reports, and there is no other site"
        raise source.error(0, message, help)
    return "".join(pieces)


def settle(problem: Problem, wanted: Collection[str] = (), *, profile: bool = False) -> Outcome:
    """The verdicts on `problem`. Each round's solution also holds the `wanted` relations."""
    solutions, current = [], problem
    after, by_unfolding = problem.sites, set()
    while True:
        solution = current.solve({"demoted", "unsettled", "target_of", *wanted}, profile=profile)
        solutions.append(solution)
        demoted, unfolded = set(solution["demoted"]), current.unfolded
        by_unfolding |= demoted if unfolded else set()
        before, after = after, [_demote(site, n, demoted, problem) for n, site in enumerate(after)]
        settled = after == before or not solution["unsettled"]
        if settled and (unfolded or not (unfolded := worth_unfolding(current.facts, solution))):
            return Outcome(problem, solutions, after, by_unfolding)
        current = _next_round(problem, after)
        current.unfolded = unfolded


def _demote(site: Site, number: int, demoted: set[tuple[int, str]], problem: Problem) -> Site:
    def slots(side: str, old: tuple[Slot, ...]) -> tuple[Slot, ...]:
        return tuple(
            slot._replace(activity="const" if side == "arg" else DEMOTED[slot.activity])
            if (number, f"{side}{position}") in demoted
            else slot
            for position, slot in enumerate(old)
        )

    args = slots("arg", site.args) if problem.options.dataflow else site.args
    return site._replace(args=args, rets=slots("ret", site.rets))


def _next_round(problem: Problem, after: list[Site]) -> Problem:
    """The module with the demotions so far, rewritten from a copy."""
    if all(site.kind != "op" for site in after):
        return Problem(problem.module, after, problem.site_ops, problem.options)
    source, options = problem.module.source, problem.options
    copy = Problem.of(source, options)
    text = _rewritten(copy, _with_activities(copy.sites, after))
    new = Problem.of(Source(text, source.name, source.first_line), options)
    return Problem(new.module, _with_activities(new.sites, after), new.site_ops, options)


def _with_activities(sites: list[Site], like: list[Site]) -> list[Site]:
    return [own._replace(args=s.args, rets=s.rets) for own, s in zip(sites, like, strict=True)]


def _rewritten(problem: Problem, after: list[Site]) -> str:
    """This uses up the problem's IR. Calls of `__enzyme_*` stay as they are."""
    pairs = zip(problem.sites, after, strict=True)
    changed = [(old, new) for old, new in pairs if old != new and old.kind == "op"]
    if not changed:
        return problem.module.source.text
    from pydatalog_ir.rewriter.pattern import Demotion
    from pydatalog_ir.rewriter.splice import rewrite

    return rewrite(problem.module, [Demotion(*pair) for pair in changed])
