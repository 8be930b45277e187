"""A module's text with new activities at its sites."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pydatalog_ir.ir import Source
from pydatalog_ir.rewriter.change import Change, Copy
from pydatalog_ir.sites import Site
from pydatalog_ir.solving import Options, Problem, problems, settle
from pydatalog_ir.solving.checking import hazard_of_a_second_run


def optimized(source: Source, options: Options) -> str:
    """The text of `source` with the demotions applied."""
    require_sites(source, options)
    return "".join(rewritten(each, settle(each).after) for each in problems(source, options))


def require_sites(source: Source, options: Options) -> None:
    if options.function is not None:
        help = "leave out --function, or ask for the report alone"
        raise source.error(0, "a function that is named by --function has no site to rewrite", help)
    if source.asked:
        raise source.error(0, "these sites are not in the IR, so there is nothing to rewrite")
    source.require_writable()


def rewritten(problem: Problem, after: Sequence[Site], copies: Mapping[int, Copy] = {}) -> str:
    """This uses up the IR."""
    changes = changes_of(problem, after, copies)
    return problem.module.rewritten([] if changes and hazard_of_a_second_run(problem) else changes)


def changes_of(problem: Problem, after: Sequence[Site], copies: Mapping[int, Copy]) -> list[Change]:
    """`copies` has, by site, the function to put in place of its own."""
    pairs = enumerate(zip(problem.sites, after, strict=True))
    changes = {
        old.op: Change(old, new, copies.get(number))
        for number, (old, new) in pairs
        if old.kind != "function" and (old != new or number in copies)
    }
    return [*changes.values()]
