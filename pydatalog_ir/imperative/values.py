"""How data moves from value to value, within a block and between blocks."""

from __future__ import annotations

from collections import defaultdict

from pydatalog_ir.imperative.addresses import EXACT
from pydatalog_ir.imperative.constants import OPERATORS
from pydatalog_ir.imperative.flows import Flows
from pydatalog_ir.imperative.ir import Function, Node, Op, lane_by_lane, paired
from pydatalog_ir.imperative.program import SIGNED_CASTS, Program
from pydatalog_ir.imperative.reaching import Track
from pydatalog_ir.imperative.variables import Variable


def link_values(program: Program, flows: Flows, constants: dict[Node, int]) -> None:
    flows.copy(program.rows("part"))
    for node, base in program.bases.items():
        flows.compute([base], [node])
    for node, _, index, scale in program.rows("index"):
        if scale == 1 and program.bases[node] in program.nulls:
            flows.move([index], [node])

    for function in program.functions.values():
        makes_pointers = any(op.name == "llvm.inttoptr" for op in function.ops())
        for op in function.ops():
            _arithmetic(program, flows, op, makes_pointers)
            _identities(program, flows, op, constants)
            _conversion(program, flows, op)
            if op.block.live:
                _terminator(flows, op)


def _arithmetic(program: Program, flows: Flows, op: Op, makes_pointers: bool) -> None:
    lanewise, bits = program.follows(op.name, "lanewise"), program.bits
    if program.follows(op.name, "computes") or (lanewise and op.stated("ragged")):
        pairs, extends = [(a, b) for a in op.inputs() for b in op.outputs()], False
    elif lanewise:
        pairs, extends = list(lane_by_lane(op, None, None)), op.name in SIGNED_CASTS
    else:
        return
    sums = OPERATORS.get(op.name) in ("+", "-", "*") and not op.stated("ragged")
    for source, target in pairs:
        flows.compute([source], [target])
        widened = extends and source in bits and bits[source] < bits.get(target, 0)
        addresses = program.may_address(source) and program.may_address(target)
        small = sums and not program.fits_address(bits.get(source, 64))
        if addresses and not small and (makes_pointers or not widened):
            flows.move([source], [target])


def _identities(program: Program, flows: Flows, op: Op, constants: dict[Node, int]) -> None:
    """Ops whose results are their operands."""
    models = program.models
    if models.lists(op.name, "passes_through"):
        flows.copy(paired(op.operands, op.results))
    if program.follows(op.name, "returns_operand"):
        for (position,) in models.lines("returns_operand", op.name):
            if op.stated("ragged"):
                flows.move(op.inputs(position), op.outputs(0))
            else:
                flows.copy(lane_by_lane(op, position, 0))
    if models.lists(op.name, "selects"):
        test = constants.get(op.scalar(0)) if len(op.inputs(0)) == 1 else None
        if test != 0:
            flows.copy(lane_by_lane(op, 1, 0))
        if test != 1:
            flows.copy(lane_by_lane(op, 2, 0))
    if op.name == "enzyme.ignore_derivatives":
        for source, target in lane_by_lane(op, 0, 0):
            if source in program.pointers:
                flows.origins[target].add((source, EXACT))


def conversions(program: Program, op: Op) -> list[tuple[str, str]]:
    if not program.models.lists(op.name, "converts"):
        return []
    return [(source, target) for source in op.inputs(0) for target in op.outputs(0)]


def _conversion(program: Program, flows: Flows, op: Op) -> None:
    for source, target in conversions(program, op):
        integers = (source in program.bits) + (target in program.bits)
        if integers == 2 or source in program.untyped or target in program.untyped:
            flows.move([source], [target])
        elif integers == 0:
            flows.compute([source], [target])


def _terminator(flows: Flows, op: Op) -> None:
    flows.copy((a, b) for index, a, b in op.stated("passed") if index not in op.untaken)
    for position, lane, node in op.returned:
        port = ("result", op.function, position, lane)
        flows.bodies[op.function].results[position, lane] = port
        flows.copy([(node, port)])


def followed_in_order(program: Program, variables: dict[Node, Variable]) -> set[Node]:
    """The variables with several stores, whose order is followed."""
    reassigned = defaultdict(list)
    for address, variable in variables.items():
        if not variable.assigned_once:
            reassigned[variable.allocation.function].append(address)
    return {
        address
        for function, addresses in reassigned.items()
        if can_order(program, function, len(addresses))
        for address in addresses
    }


def link_variables(flows: Flows, variables: dict[Node, Variable], in_order: set[Node]) -> None:
    """Each load of a variable is a copy of the stores that reach it."""
    for address, variable in variables.items():
        track = Track(kills={variable.allocation})
        for op, load in variable.loads:
            track.uses[op].add(load.node)
        for op, store in variable.stores:
            if op.block.live:
                track.definitions[op].add(store.node)
            if variable.is_replaced_by(op):
                track.kills.add(op)
        flows.copy(track.links(in_order=address in in_order))


def can_order(program: Program, function: Function, tracks: int) -> bool:
    """Whether so many tracks of `function` are followed in the order of its ops."""
    if tracks * len(function.blocks) > program.bounds["order"]:
        program.past_bounds.add((function.name, "order"))
        return False
    return not function.unordered
