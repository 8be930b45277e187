"""Memory whose address goes nowhere: local variables, and globals that never change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pydatalog_ir.graphs import Graph
from pydatalog_ir.imperative.addresses import REST
from pydatalog_ir.imperative.ir import Node, Op, Transfer
from pydatalog_ir.imperative.program import Program


@dataclass
class Variable:
    allocation: Op
    loads: list[tuple[Op, Transfer]]
    stores: list[tuple[Op, Transfer]]
    assigned_once: bool

    def is_replaced_by(self, op: Op) -> bool:
        """Whether its allocation or its store `op` leaves nothing of what it held."""
        return op.block.fork in (None, self.allocation.block.fork)


def held(variables: dict[Node, Variable]) -> Iterator[tuple[str, str]]:
    """What is stored in a variable that has one store, with each load of it."""
    for variable in variables.values():
        if variable.assigned_once:
            yield from ((variable.stores[0][1].node, load.node) for _, load in variable.loads)


def fresh_address(program: Program, op: Op) -> str | None:
    """The result of `op`, if that is the address of new memory and nothing else."""
    allocates = ("ret0",) in program.models.lines("allocates", op.name)
    if not allocates or not program.follows(op.name, "allocates"):
        return None
    if program.models.lists(op.name, "returns_operand", "flows", "copies"):
        return None
    first = (node for position, lane, node in op.results if position == lane == 0)
    return next((node for node in first if node in program.pointers), None)


def handed_on(program: Program) -> set[Node]:
    """The addresses that may go anywhere but into the address operand of a load or a store."""
    found: set[Node] = {source for source, _ in program.rows("part")}
    captured: set[Node] = set()
    for op in program.ops.values():
        found.update(_used_as_data(program, op))
        if any(map(program.is_undescribed, op.block.ancestors())):
            captured.update(op.inputs(), (transfer.address for transfer in op.loads + op.stores))
    return (found & program.pointers) | captured


def _used_as_data(program: Program, op: Op) -> Iterator[str]:
    if not program.is_inert(op.name) or op.name == "enzyme.ignore_derivatives":
        yield from op.inputs()
    yield from (transfer.node for transfer in op.stores + op.updates)
    yield from (source for _, source, _ in op.stated("passed"))
    yield from (lane.node for lane in op.returned)
    yield from (port.node for _, port in op.yields)
    yield from (node for (node,) in op.stated("seed") + op.stated("indirect_call"))


def find_variables(program: Program, escaping: set[Node]) -> dict[Node, Variable]:
    """The allocations that are only ever loaded and stored whole, by their addresses."""
    loads, stores = defaultdict(list), defaultdict(list)
    excluded = escaping | set(program.bases.values())
    for op in program.ops.values():
        for load in op.loads:
            loads[load.address].append((op, load))
        for store in op.stores:
            stores[store.address].append((op, store))
        excluded.update(update.address for update in op.updates)

    variables: dict[Node, Variable] = {}
    for op in program.ops.values():
        address = fresh_address(program, op)
        if address is None or address in excluded:
            continue
        pieces = {(piece.offset, piece.size) for _, piece in loads[address] + stores[address]}
        if len(pieces) <= 1 and all(offset == 0 and size < REST for offset, size in pieces):
            # What a library allocates may come zeroed, which is an assignment too.
            once = len(stores[address]) == 1 and op.name not in program.declared
            variables[address] = Variable(op, loads[address], stores[address], once)
    return variables


class Globals:
    def __init__(self, program: Program, escaping: set[Node]) -> None:
        self.exposed = {name for _, name in program.rows("mentions")}
        """Code that the analysis does not see may have their addresses."""
        self.exposed.update(target for _, _, target, _, _ in program.rows("initial_address"))
        self.exposed.update(program.shadows, program.shadows.values())
        self.exposed.update(
            name
            for name in program.globals
            if program.attributes[name] & {"visible", "used elsewhere"}
        )

        steps = Graph[Node]()
        for node, base in program.bases.items():
            steps.add(base, node)
        targets = {t.address for op in program.ops.values() for t in op.stores + op.updates}
        written = set()
        for _, node, name in program.rows("address_of"):
            addresses = steps.forward([node])
            if not addresses.isdisjoint(escaping):
                self.exposed.add(name)
            if not addresses.isdisjoint(targets):
                written.add(name)

        self.immutable = {*program.functions, *program.declared}
        """Functions, and globals that always hold their initial values."""
        for name in program.globals:
            constant = "constant" in program.attributes[name] and name not in program.shadows
            if constant or not (name in self.exposed or name in written):
                self.immutable.add(name)
