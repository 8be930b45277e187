"""The answer for one slot or one value."""

from __future__ import annotations

from typing import cast

from pydatalog_ir.explain.answer import Answer
from pydatalog_ir.explain.evidence import Evidence
from pydatalog_ir.explain.goals import Goal
from pydatalog_ir.explain.paths import Step
from pydatalog_ir.explain.routes import Route, assumptions, bounds, entry
from pydatalog_ir.explain.subjects import contents, nodes_of
from pydatalog_ir.ir import Op, Value, layout_of
from pydatalog_ir.report.model import Diagnostic
from pydatalog_ir.report.parts import reason
from pydatalog_ir.report.warnings import SEEDS
from pydatalog_ir.report.wording import argument, listing

_CAUSES = {
    "useful": "its derivative reaches an output",
    "varied": "it points into the memory of a marked argument",
    "written": "it is written to, and even a constant changes its shadow",
    "left in output": "its address is left where the caller can reach it",
    "mixed activity": "it shares a pointer with memory that needs a shadow: const would mix them",
    "no zero": "the caller uses its derivative, and no constant has that type",
    "inlined": "a function with a custom derivative may have been inlined, and may have had it",
    "budget": "the analysis is past its last budget, so nothing is proved",
    "unplaced": "no target is found for a call, so that may do anything",
    "lone half": "the other half of this split pass, or the size of its tape, is settled elsewhere",
    "gives a shadow": "without its derivative, Enzyme would give a local buffer no shadow",
    "optimizer": "if it were const, the optimizer would make code that Enzyme gets wrong",
    "rotated": "a recursive call swaps it with another argument, and Enzyme fails if one is const",
    "grouped": "it is kept in the other half of this split pass, or in another form of this call",
}
"""Each cause of `kept_for`, the most telling first."""
_OF_THE_CALL = ("zero-derivative", "shadow-not-zeroed", "bad-shadow", "noneed-is-read")
"""These warnings say that a derivative which reaches an output is wrong all the same."""


def why_slot(evidence: Evidence, site: int, slot: str) -> Answer:
    listed = [site]
    # Of the copies of one call, the one with the most telling cause speaks for all.
    site = min(
        evidence.problem.copies(site), key=lambda n: [*map(_rank, _causes(evidence, n, slot))]
    )
    report = evidence.findings.sites[site]
    verdict = (report.args if slot.startswith("arg") else report.rets)[int(slot[3:])]
    name = slot if verdict.name == slot else f"{verdict.name} ({slot})"
    name += f" of {evidence.names.callee(evidence.problem.sites[site])}"
    if verdict.before.startswith("const"):
        answer = _marked_const(evidence, site, slot, name)
    elif verdict.before != verdict.after:
        headline = f"{name} can be {verdict.after}, not {verdict.before}: {verdict.reason}"
        answer = _demoted(evidence, site, slot, headline)
    elif causes := _causes(evidence, site, slot):
        answer = _kept(evidence, site, slot, causes[0], f"{name} stays {verdict.before}")
        answer.proves.insert(0, Goal("kept_for", (site, slot, causes[0])))
        answer.remarks += bounds(evidence, verdict.bounds)
    else:
        answer = _demoted(evidence, site, slot, f"{name} stays {verdict.before} for --no-dataflow")
    for found, _, cause in evidence.findings.warnings:
        if (
            cause.code in _OF_THE_CALL
            and cause.sites[:1] == listed
            and cause.subject in (slot, SEEDS)
        ):
            answer.remarks += _remarks(found)
    return answer


def why_part(evidence: Evidence, site: int, slot: str, name: str) -> Answer:
    """Of one element or field of an argument."""
    own, found = evidence.problem.sites[site], evidence.findings.parts
    if not (member := found.named(site, slot, name)):
        answer = why_slot(evidence, site, slot)
        answer.remarks.insert(0, f"note: {name} is not told apart from the rest of the argument")
        return answer
    name = f"{name} of {evidence.names.callee(own)}"
    ports = [(f"in {cell}", fate) for cell, fate in found.cells(site, slot, member)]
    starts = [(site, port) for port, fate in ports if fate == "active"]
    if row := evidence.earliest("useful", starts):
        route = Route(evidence, site, row[1], Goal("useful", row))
        return route.answer(f"{name} is active: its derivative reaches {route.target()}")
    steps = [entry(evidence, site, slot, "input"), *_ends(evidence, "asked")]
    return Answer(f"{name} is inactive: {reason({fate for _, fate in ports})}", steps)


def _causes(evidence: Evidence, site: int, slot: str) -> list[str]:
    found = [cause for (cause,) in evidence.rows("kept_for", site, slot)]
    return sorted(found, key=_rank)


def _rank(cause: str) -> int:
    return [*_CAUSES, cause].index(cause)


def _search(evidence: Evidence, site: int, slot: str, forward: bool) -> Route | None:
    """A shortest path to or from a slot, with no assumption on it if there is one."""
    search, side = ("varied_by", "slot_output") if forward else ("useful_to", "slot_input")
    nodes = evidence.rows(side, evidence.functions[site], slot)
    candidates = [label + node for label in evidence.rows("labelled", site) for node in nodes]
    for relation in (f"known_{search}", search):
        if row := evidence.earliest(relation, candidates):
            return Route(evidence, site, row[1], Goal(relation, row))
    return None


def _kept(evidence: Evidence, site: int, slot: str, cause: str, stays: str) -> Answer:
    if cause == "useful" and (route := _search(evidence, site, slot, forward=False)):
        start = evidence.problem.facts.value_of(route.first)
        what = "address" if start and layout_of(start).kind == "pointer" else "derivative"
        return route.answer(f"{stays}: its {what} reaches {route.target()}")
    if cause == "varied" and (route := _search(evidence, site, slot, forward=True)):
        return route.answer(f"{stays}: it depends on {route.source()}")
    rows = sorted(evidence.rows("evidence", evidence.functions[site], slot, cause))
    rows = [row for row in rows if row[1] != "assumed"] or rows
    route = _search(evidence, site, slot, forward=True) if cause == "written" else None
    if route and (all(what == "assumed" for _, what in rows) or not route.assumes()):
        return route.answer(f"{stays}: the derivative of {route.source()} is written to it")
    steps = [Step(what, evidence.ops[op], op) for op, what in rows]
    own = evidence.problem.sites[site]
    if cause in ("no zero", "inlined", "budget", "lone half", "grouped", "rotated", "optimizer"):
        steps = [Step("site", own.op)]
    elif not steps:
        steps = [Step("declared", own.callee, focus=entry(evidence, site, slot, "").focus)]
    return Answer(f"{stays}: {_CAUSES.get(cause, cause)}", steps, assumptions(evidence, steps))


def _marked_const(evidence: Evidence, site: int, slot: str, name: str) -> Answer:
    own, forward = evidence.problem.sites[site], slot.startswith("ret")
    headline = f"{name} is marked const {evidence.names.site(own)}"
    for found, op, cause in evidence.findings.warnings:
        if cause.subject == slot and site in cause.sites:
            label = "lost" if cause.code == "active-into-const" else "mixed"
            ops = [evidence.ops[number] for number in cause.ops] or [op]
            steps = [entry(evidence, site, slot, "const"), *(Step(label, op) for op in ops)]
            return Answer(f"{headline}, but needs a shadow", steps, _remarks(found))
    if route := _search(evidence, site, slot, forward):
        link = f"depends on {route.source()}" if forward else f"reaches {route.target()}"
        return route.answer(f"{headline}, so it has no derivative, though it {link}")
    link = "depends on no marked argument" if forward else "reaches no output"
    return Answer(f"{headline}, and {link}", [Step("site", own.op)])


def _remarks(warning: Diagnostic) -> list[str]:
    return [f"note: {warning.message} [{warning.code}]", f"help: {warning.help}"]


def _demoted(evidence: Evidence, site: int, slot: str, headline: str) -> Answer:
    key = slot + evidence.functions[site]
    if slot.startswith("ret"):
        answer = _origins(evidence, site, key, headline)
        exits = evidence.rows("leaves", evidence.functions[site])
        answer.steps += [Step("output", evidence.ops[op], op) for (op,) in sorted(exits)]
    else:
        ends = _ends(evidence, key) or _uses(argument(evidence.problem.sites[site], slot))
        answer = Answer(headline, [entry(evidence, site, slot, "input"), *ends])
    reasons = [Goal("reason", (site, slot, *row)) for row in evidence.rows("reason", site, slot)]
    answer.proves = [Goal("demoted", (site, slot)), *reasons]
    return answer


def _ends(evidence: Evidence, key: str) -> list[Step]:
    return [Step(fate, evidence.ops[op], op) for op, fate in sorted(evidence.rows("ends", key))]


def _uses(value: Value | None) -> list[Step]:
    """For a pointer through which nothing is read, or a value that only goes round a loop."""
    users = [cast(Op, use.operation) for use in value.uses] if value else []
    users.sort(key=lambda op: op.start)
    return [Step("used", op) for op in users if not op.name.startswith("llvm.intr.dbg.")]


def _origins(evidence: Evidence, site: int, key: str, headline: str) -> Answer:
    """What something that has no derivative is made from."""
    own = evidence.problem.sites[site]
    steps = [Step(kind, evidence.ops[op], op) for op, kind in sorted(evidence.rows("begins", key))]
    inputs = sorted(slot for (slot,) in evidence.rows("drawn_from", key, evidence.functions[site]))
    if not inputs:
        return Answer(headline, steps)
    names = listing([evidence.names.subject(own, slot) for slot in inputs])
    note = f"note: it is computed from {names}, marked const {evidence.names.site(own)}"
    return Answer(headline, [entry(evidence, site, inputs[0], "const"), *steps], [note])


def why_value(evidence: Evidence, site: int, value: Value) -> Answer:
    """`evidence` must hold the relations on values, and must have been asked about this one."""
    name = evidence.names.debug.name(value)
    held = {
        node: op for op, each in contents(value) for node in nodes_of(evidence.problem.facts, each)
    }
    rows = [(site, node) for node in held]
    active = (op for node, op in held.items() if evidence.rows("active", site, node))
    here = Step("value", next(active, contents(value)[0][0]), focus=name)
    varied, useful = (evidence.earliest(relation, rows) for relation in ("varied", "useful"))
    both = [row for row in rows if evidence.rows("varied", *row) and evidence.rows("useful", *row)]
    if both:
        row = both[0]
        route = Route(evidence, site, row[1], Goal("varied", row), Goal("useful", row))
        answer = route.answer(
            f"{name} is active: it depends on {route.source()} and reaches {route.target()}"
        )
        answer.steps = [
            step._replace(label="value") if step.op is here.op and not step.label else step
            for step in answer.steps
        ]
    elif shadowed := evidence.earliest("active", rows):
        answer = Answer(f"{name} is active: it points to memory that needs a shadow", [here])
        answer.proves = [Goal("active", shadowed)]
        for found, _, cause in evidence.findings.warnings:
            if site in cause.sites and any(evidence.ops[op] is here.op for op in cause.ops):
                answer.remarks += _remarks(found)
    elif varied:
        route = Route(evidence, site, varied[1], Goal("varied", varied))
        headline = f"{name} is const: it depends on {route.source()}, but reaches no output"
        answer = route.answer(headline, closes=False)
        answer.steps += _ends(evidence, "asked")
    else:
        link = "though it reaches an output" if useful else "and reaches no output"
        headline = f"{name} is const: it depends on no marked argument, {link}"
        answer = _origins(evidence, site, "asked", headline)
        answer.steps.append(here)
        answer.proves = [Goal("useful", useful)] if useful else []
    return answer
