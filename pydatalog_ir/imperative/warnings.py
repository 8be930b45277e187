"""The four warnings, as rows of a code, a site, an op and a subject. -1 is no site, or no op."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.imperative import unknown
from pydatalog_ir.imperative.accesses import updated
from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.objects import Object, Touch
from pydatalog_ir.imperative.ties import is_scratch
from pydatalog_ir.imperative.verdicts import Analysis, Verdict, fed_by

_Warning = tuple[str, int, int, str]


def warnings(analysis: Analysis) -> Iterator[_Warning]:
    yield from _lost_derivatives(analysis)
    yield from _unknown_calls(analysis)
    for verdict in analysis.verdicts:
        yield from _mixed_activity(analysis, verdict)
        yield from _zero_derivatives(analysis, verdict)


def subject(owner: Object) -> str | None:
    """The argument or global by which the user knows an object of a site's function."""
    origin, program = owner.origin, owner.frame.code.program
    for node, target in owner.frame.parameters.items():
        if target is origin and node not in program.bits:
            return f"arg{origin.position}"
    return origin.symbol if origin.symbol in program.globals else None


def _lost_derivatives(analysis: Analysis) -> Iterator[_Warning]:
    bindings = analysis.memory.bindings
    bare = bindings.forward(o for verdict in analysis.verdicts for o in verdict.bare if subject(o))
    spills = _spills(analysis, bare)
    feeding = analysis.derivatives.feeding((w.node, o) for o in spills for w in spills[o])
    for verdict in analysis.verdicts:
        site = verdict.site
        for owner in fed_by(site, site.marked(), feeding) & verdict.bare:
            name = subject(owner)
            if name is None or analysis.program.is_inactive(name):
                continue
            for inner in bindings.forward([owner]):
                for op, _, node in spills[inner]:
                    if node in analysis.varied:
                        yield "active-into-const", site.number, op.number, name


def _spills(analysis: Analysis, objects: set[Object]) -> dict[Object, list[Touch]]:
    """The writes to `objects` that an op does itself, and whose data is not a mere count."""
    program = analysis.program
    counts = program.bits.keys() - _float_bits(analysis)
    for op in program.ops.values():
        counts.update([updated(op, update.node) for update in op.updates if update.node in counts])
    spills = defaultdict(list)
    for owner in objects:
        for write in (write for cell in owner.cells.values() for write in cell.writes):
            direct = write.op not in analysis.memory.calls and write.op not in owner.frame.opaque
            if direct and write.node not in counts:
                spills[owner].append(write)
    return spills


def _float_bits(analysis: Analysis) -> set[Node]:
    """What is made from the bits of a float that was cast to an integer."""
    program, casts = analysis.program, []
    for op in program.ops.values():
        if program.follows(op.name, "returns_operand"):
            for (position,) in program.models.lines("returns_operand", op.name):
                sources = op.inputs(position)
                if any(not program.may_address(n) and n not in program.bits for n in sources):
                    casts += [node for node in op.outputs(0) if node in program.bits]
    return analysis.code.flows.bits.forward(casts)


def _mixed_activity(analysis: Analysis, verdict: Verdict) -> Iterator[_Warning]:
    bindings, number = analysis.memory.bindings, verdict.site.number
    shadowed = bindings.forward(verdict.needs_shadow - verdict.bare)
    for owner in verdict.needs_shadow & verdict.bare:
        if (name := subject(owner)) is None:
            continue
        yield "mixed-activity", number, -1, name
        lacking = bindings.forward([owner])
        for op, (first, second, how) in analysis.ties.causes:
            if second in lacking and how != "held" and (first in shadowed or is_scratch(first)):
                yield "mixed-activity", number, op.number, name


def _unknown_calls(analysis: Analysis) -> Iterator[_Warning]:
    for frame in analysis.memory.frames.values():
        for op in frame.opaque:
            pure = unknown.confinement(analysis.program, op.name) == "none"
            if unknown.hub(op) in analysis.varied and not pure:
                yield "unknown-call", -1, op.number, op.name


def _zero_derivatives(analysis: Analysis, verdict: Verdict) -> Iterator[_Warning]:
    site, used = verdict.site, analysis.program.rows("derivative_used")
    for slot in site.slots:
        if not verdict.is_needed(slot) and (site.number, slot.name) in used:
            yield "zero-derivative", site.number, -1, slot.name
    if not any(verdict.is_needed(slot) for slot in site.slots if slot.side != "ret"):
        yield "zero-derivative", site.number, -1, ""
