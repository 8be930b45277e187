"""Ops and calls with no model. All that one can reach passes through one node, its hub."""

from __future__ import annotations

from collections.abc import Iterator

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.flows import Flows, Mode
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.program import Program


def hub(op: Op) -> Node:
    return "hub", op


def any_address(op: Op) -> Node:
    """Any address that an op that is confined to its arguments may give out."""
    return "any address", op


def read_by(op: Op) -> Node:
    """What `op` reads through the arguments that its attributes speak of."""
    return "read by", op


def given(op: Op) -> Iterator[Node]:
    """What goes into `op`. What its regions capture is among what their ops use."""
    yield from op.inputs()
    yield from (node for (node,) in op.stated("indirect_call"))
    yield from (port.node for block, port in op.yields if block.live)
    for block in closure(op.inner_blocks, lambda b: (i for o in b.ops for i in o.inner_blocks)):
        for inner in block.ops:
            yield from inner.inputs()
            yield from (transfer.address for transfer in inner.loads + inner.stores)
            yield from (store.node for store in inner.stores)
            yield from (source for _, source, _ in inner.stated("passed"))


def taken(program: Program, op: Op) -> Iterator[Node]:
    """What comes out of `op`, which may be a branch, a yield or a return."""
    yield from op.outputs()
    if not program.is_unmodelled(op):
        return
    yield from (target for _, _, target in op.stated("passed"))
    ports, parent = list(op.ports), op.block.parent
    if parent is not None and (op.number,) in parent.stated("last_op"):
        ports += parent.ports
    yield from (port.node for port in ports if port.place != "operands")
    if op in op.function.falls_off:
        yield "any result", op.function


def confinement(program: Program, name: str) -> str | None:
    """If `name` touches only the memory that its arguments point to: how it may."""
    effects = program.memory_effects[name]
    confined = effects.get("other") == effects.get("inaccessibleMem") == "none"
    return effects.get("argMem") if confined and not program.is_custom(name) else None


def only_reads(program: Program, name: str) -> bool:
    effects = program.memory_effects[name]
    writes = any("write" in access for access in effects.values())
    return "argMem" in effects and not writes and not program.is_custom(name)


def borrowed(program: Program, op: Op) -> dict[Node, set[str]]:
    """The arguments that `op` neither keeps nor writes through, with their attributes."""
    if program.is_custom(op.name):
        return {}
    found: dict[Node, set[str]] = {}
    for position, _, node in op.operands:
        words = program.parameter_attributes[op.name, position]
        harmless = "nocapture" in words and words & {"readonly", "readnone"}
        if harmless and op.inputs().count(node) == 1:
            found[node] = words
    return found


def link_hub(program: Program, flows: Flows, op: Op) -> None:
    flows.compute(given(op), [hub(op)])
    flows.compute([hub(op)], list(taken(program, op)))


def link_unmodelled(program: Program, flows: Flows, op: Op) -> None:
    link_hub(program, flows, op)
    if op in op.function.falls_off:
        flows.bodies[op.function].any_result = ("any result", op.function)

    access = confinement(program, op.name)
    if access is None:
        for node, words in borrowed(program, op).items():
            if "readonly" in words:
                _touch(flows, op, "read", node)
        return
    anything = any_address(op)
    flows.move(filter(program.may_address, op.inputs()), [anything])
    flows.move([anything], list(filter(program.may_address, op.outputs())))
    for position, _, node in op.operands:
        words = program.parameter_attributes[op.name, position]
        if node not in program.pointers or "readnone" in words:
            continue
        if "read" in access:
            flows.move([_touch(flows, op, "read", node)], [anything])
        if "write" in access and "readonly" not in words:
            data = _touch(flows, op, "write", node)
            flows.move([anything], [data])
            flows.stores_address(op, data)


def _touch(flows: Flows, op: Op, mode: Mode, pointer: Node) -> Node:
    """An access anywhere in what `pointer` points into. Returns the node for its data."""
    within = ("within", op, pointer)
    data = read_by(op) if mode == "read" else ("written by", op)
    flows.move([pointer], [within])
    flows.access(op, mode, within, 1, data)
    flows.derivative.add(*((data, hub(op)) if mode == "read" else (hub(op), data)))
    return data
