"""How values enter and leave the regions of an op."""

from __future__ import annotations

from collections.abc import Iterator

from pydatalog_ir.imperative.flows import Flows
from pydatalog_ir.imperative.ir import Lane, Op, paired
from pydatalog_ir.imperative.program import Program

_Reduction = tuple[list[str], list[str]]
"""The nodes that are combined, and the nodes that get what is made of them."""


def link_regions(program: Program, flows: Flows, op: Op) -> None:
    models = program.models
    for source, target in models.lines("forwards", op.name):
        flows.copy(paired(_from_the_end(op, source), _from_the_end(op, target)))
    for source, target in models.lines("mixes", op.name):
        flows.move(op.at(source), op.at(target))
    if models.lists(op.name, "runs_one"):
        yielded = [Lane(p.position, p.lane, p.node) for block, p in op.yields if block.live]
        flows.copy(paired(yielded, op.results))
    if models.lists(op.name, "counted_loop"):
        # A counter starts from the lower bound, which may be an address.
        carried = {lane.position for lane in _from_the_end(op, "results")}
        for back, _, node in _from_the_end(op, "args0"):
            if back not in carried and node in program.bits:
                flows.move(op.inputs(0), [node])
    if models.lists(op.name, "launches"):
        for node in op.at("args0"):
            if node in program.pointers:
                flows.allocate(op, node, node)
    for sources, targets in _reductions(program, op):
        flows.move(sources, targets)


def _from_the_end(op: Op, place: str) -> list[Lane]:
    return [Lane(port.back, port.lane, port.node) for port in op.edge() if port.place == place]


def _reductions(program: Program, op: Op) -> Iterator[_Reduction]:
    count = len({lane.position for lane in op.results})
    if program.models.lists(op.name, "reduces") or op.name == "stablehlo.scatter":
        # A scatter has its indices between its inputs and its updates.
        second = count + (op.name == "stablehlo.scatter")
        for i in range(count):
            sources = op.inputs(i) + op.inputs(second + i) + op.at("yield0", i)
            yield sources, op.at("args0", i) + op.at("args0", count + i) + op.outputs(i)
    elif op.name == "stablehlo.select_and_scatter":
        yield [lane.node for lane in op.operands if lane.position > 0], op.at("args1")
    elif op.name == "scf.reduce" and op.block.parent is not None:
        yield from _loop_reductions(op, op.block.parent)


def _loop_reductions(op: Op, loop: Op) -> Iterator[_Reduction]:
    """Where each result has an scf.reduce of its own, all of them are taken together."""
    siblings = [other for block in loop.inner_blocks for other in block.ops if other is not op]
    together = any(other.name == op.name and other.stated("between") for other in siblings)
    regions = {index for index, _ in op.stated("region")}
    for i in regions | {lane.position for lane in loop.results}:
        results = loop.outputs(None if together and i == 0 else i)
        yield op.inputs(i) + op.at(f"yield{i}") + results, op.at(f"args{i}") + results
