"""Loads, stores, bulk copies and ops on whole buffers."""

from __future__ import annotations

from collections.abc import Container

from pydatalog_ir.imperative.addresses import EXACT, LARGEST_TERM, REST, Sum
from pydatalog_ir.imperative.constants import Constants
from pydatalog_ir.imperative.flows import NOTHING, Flows
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.program import Program


def updated(op: Op, operand: str) -> Node:
    """What an atomic op makes of its operand."""
    return "updated", op, operand


def link_transfers(program: Program, flows: Flows, op: Op, variables: Container[Node]) -> None:
    for node, name in op.stated("address_of"):
        if not program.is_plain_data(name):
            flows.refer(op, node, name, EXACT)
    for address, offset, size, node in op.loads:
        if address not in variables:
            flows.access(op, "read", address, size, node, offset)
    for address, offset, size, node in op.stores:
        if address not in variables:
            flows.access(op, "overwrite", address, size, node, offset)
            if program.may_address(node):
                flows.stores_address(op, node)
    for address, offset, size, node in op.updates:
        new = updated(op, node)
        flows.access(op, "write", address, size, new, offset)
        flows.move([node], [new])
        for old in op.loads:
            if (
                old.offset == offset
                and program.may_address(node)
                and program.fits_address(8 * size)
            ):
                flows.move([old.node], [new])
                flows.stores_address(op, new)


def link_bulk(program: Program, flows: Flows, op: Op, constants: Constants) -> None:
    """memcpy, memset and their kin."""
    for table in ("copies_bytes", "fills_bytes"):
        for positions in program.models.lines(table, op.name):
            target, data, length = map(op.scalar, positions)
            if None in (target, data, length) or not program.follows(op.name, table):
                continue
            size = constants.values.get(length, -1)
            known, record = 0 <= size < LARGEST_TERM, constants.factors.get(length, 0)
            if size == 0:
                continue
            if table == "fills_bytes" and known:
                flows.access(op, "overwrite", target, size, data)
            elif table == "fills_bytes":
                flows.access(op, "write", target, REST, data)
            elif known:
                _copy_exactly(program, flows, op, target, data, size)
            elif 8 < record <= program.bounds["copy"] and record % 4 == 0:
                # Whole records are copied, so each field lands on itself.
                each_target, each_source = ("each target", op), ("each source", op)
                flows.sums[each_target] = Sum(target, 0, [record])
                flows.sums[each_source] = Sum(data, 0, [record])
                _copy_chunks(program, flows, op, each_target, each_source, record)
            else:
                _copy(flows, op, (target, REST), (data, REST))


def _copy_exactly(
    program: Program, flows: Flows, op: Op, target: Node, source: Node, size: int
) -> None:
    flows.access(op, "overwrite", target, size, NOTHING)
    _copy_chunks(program, flows, op, target, source, size)


def _copy_chunks(
    program: Program, flows: Flows, op: Op, target: Node, source: Node, size: int
) -> None:
    if size > program.bounds["copy"] or size % 4:
        chunk = size
    else:
        chunk = 8 if size > 32 and size % 8 == 0 else 4
    for offset in range(0, size, chunk):
        _copy(flows, op, (target, chunk), (source, chunk), offset)


def _copy(
    flows: Flows, op: Op, target: tuple[Node, int], source: tuple[Node, int], offset: int = 0
) -> None:
    node = ("copied", op, offset)
    flows.access(op, "read", *source, node, offset)
    flows.access(op, "write", *target, node, offset)
    flows.stores_address(op, node)
    flows.in_transit.add(node)


def link_buffers(program: Program, flows: Flows, op: Op) -> None:
    buffers = {position: (address, size) for position, address, size in op.stated("buffer")}
    for (inputs,) in op.stated("linalg_inputs"):
        _linalg(program, flows, op, inputs, buffers)
    if op.name == "memref.copy" and {0, 1} <= buffers.keys():
        (source, size), (target, target_size) = buffers[0], buffers[1]
        if size == target_size > 1:
            _copy_exactly(program, flows, op, target, source, size)
        else:
            _copy(flows, op, buffers[1], buffers[0])
    if op.name in ("vector.transfer_read", "vector.transfer_write"):
        flows.move((node for node in op.inputs() if node not in program.pointers), op.outputs())
    if op.name == "vector.transfer_read" and 0 in buffers:
        for node in op.outputs(0):
            flows.access(op, "read", *buffers[0], node)
    if op.name == "vector.transfer_write" and 1 in buffers:
        for node in op.inputs(0):
            flows.access(op, "write", *buffers[1], node)
            if program.may_address(node):
                flows.stores_address(op, node)


def _linalg(
    program: Program, flows: Flows, op: Op, inputs: int, buffers: dict[int, tuple[str, int]]
) -> None:
    """With a body, argument i is an element of operand i. Without one, all feeds all."""
    has_body = bool(op.stated("between"))
    replaces_all = program.models.lists(op.name, "replaces_outputs")
    positions = {lane.position for lane in op.operands}
    positions.update(inputs + lane.position for lane in op.results)
    produced: dict[int, list[Node]] = {i: list(op.outputs(i - inputs)) for i in positions}
    for i, buffer in buffers.items():
        if i >= inputs:
            produced[i].append(("to", op, i))
            flows.access(op, "write", *buffer, ("to", op, i))
            if (i,) in op.stated("address_elements"):
                flows.stores_address(op, ("to", op, i))
    everything = [node for nodes in produced.values() for node in nodes]

    for i in positions:
        elements: list[Node] = [node for node in op.inputs(i) if node not in program.pointers]
        if i in buffers:
            elements.append(("from", op, i))
            flows.access(op, "read", *buffers[i], ("from", op, i))
        flows.move(elements, op.at("args0", i))
        flows.move(op.at("yield0", i - inputs), [*op.at("args0", i), *produced[i]])
        visited = has_body and (i,) in op.stated("visits_once")
        if not (visited or (replaces_all and i >= inputs)):
            flows.move(elements, produced[i] if has_body else everything)
        elif i in buffers and not has_body:
            flows.access(op, "overwrite", *buffers[i], NOTHING)
