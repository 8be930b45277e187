"""Enzyme's listing of tagged values, as its `print-activity-analysis` pass prints it."""

from __future__ import annotations

from collections.abc import Iterator

from pydatalog_ir.ir import Op, Value
from pydatalog_ir.ir.symbols import signature
from pydatalog_ir.mlir.attributes import TextOp
from pydatalog_ir.sites import Site
from pydatalog_ir.solving import Problem, settle
from pydatalog_ir.words import excerpt


def tag_listing(problem: Problem) -> Iterator[str]:
    """For each site, a line for its function and one for each tagged argument and op."""
    facts, solution = problem.facts, settle(problem, ["active", "kept"]).solution
    stored = {op: node for op, _, _, _, node in facts.relations["store"]}
    stores = {id(facts.ops[op]): facts.value_of(node) for op, node in stored.items()}
    active = {(site, id(facts.value_of(node))) for site, node in solution["active"]}
    kept = set(solution["kept"])
    for number, site in enumerate(problem.sites):
        yield f"@{site.callee_name or 'region'}:"
        for position, tag in _argument_tags(site, problem):
            yield _line(tag, (number, f"arg{position}") in kept)
        for op, tag in _op_tags(site, problem):
            values: list[Value | None] = [*op.results, stores.get(id(op))]
            yield _line(tag, any(v is not None and (number, id(v)) in active for v in values))


def _line(tag: str, active: bool) -> str:
    return f"  {tag}: {'Active' if active else 'Constant'}"


def _argument_tags(site: Site, problem: Problem) -> Iterator[tuple[int, str]]:
    if site.callee.form.defines is not None:
        for position, marks in enumerate(
            signature(site.callee, problem.module).argument_attributes
        ):
            if "enzyme.tag" in marks:
                yield position, marks["enzyme.tag"]


def _op_tags(site: Site, problem: Problem) -> Iterator[tuple[Op, str]]:
    """An op comes after the ops in its regions, as in Enzyme's walk."""
    for op in site.callee.walk(region_first=True):
        if isinstance(op, TextOp) and op is not site.callee and "tag" in op.form.text:
            with problem.module.blaming(op):
                tag = op.form.attributes.get("tag")
            if tag is not None:
                yield op, excerpt(tag, 200)
