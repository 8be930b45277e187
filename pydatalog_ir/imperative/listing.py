"""Activity value by value and object by object, callees included. No verdict needs it."""

from __future__ import annotations

from collections.abc import Iterator

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.objects import Object
from pydatalog_ir.imperative.ties import is_scratch
from pydatalog_ir.imperative.verdicts import Analysis, Verdict


def varied(verdict: Verdict) -> set[Node]:
    return verdict.analysis.derivatives.varied(verdict.site.inputs())


def useful(verdict: Verdict) -> set[Node]:
    return verdict.analysis.derivatives.useful(verdict.site.outputs())


def active_objects(verdict: Verdict) -> set[Object]:
    """The objects that have or need a shadow, in some call."""
    memory, carrying = verdict.analysis.memory, varied(verdict) & useful(verdict)
    filled = [
        owner
        for owner in memory.objects()
        if owner.kind in ("allocation", "hidden")
        and any(write.node in carrying for cell in owner.cells.values() for write in cell.writes)
    ]

    def related(owner: Object) -> Iterator[Object]:
        yield from memory.bindings.after[owner]
        if owner.kind == "hidden":
            yield from (o for o in owner.frame.within_reach() if o.kind == "allocation")
        if owner in verdict.analysis.ties.genuine:
            yield from (
                o for o in owner.frame.objects.values() if is_scratch(o) and owner in o.holds
            )

    return closure([*filled, *(verdict.needs_shadow - verdict.bare)], related)


def active_nodes(verdict: Verdict) -> set[Node]:
    """What is varied and useful, and the addresses of memory that needs a shadow."""
    analysis, objects = verdict.analysis, active_objects(verdict)
    program, addresses = analysis.program, Graph[Node]()
    for node, base in program.bases.items():
        addresses.add(base, node)
    for address, variable in analysis.code.variables.items():
        addresses.connect((store.node for _, store in variable.stores), [address])
    pointers = [
        node
        for frame in analysis.memory.frames.values()
        for node in frame.pointees.keys() & program.pointers
        if frame.targets(node) & objects
    ]
    return addresses.forward([*(varied(verdict) & useful(verdict)), *pointers])


def active_ops(analysis: Analysis) -> Iterator[Op]:
    """The ops that give or store something that is varied at a site and useful at a site."""
    carrying = analysis.varied & analysis.useful
    for op in analysis.program.ops.values():
        if carrying.intersection([*op.outputs(), *(t.node for t in op.loads + op.stores)]):
            yield op
    for frame in analysis.memory.frames.values():
        for cell in frame.cells():
            yield from (touch.op for touch in cell.reads | cell.writes if touch.node in carrying)
