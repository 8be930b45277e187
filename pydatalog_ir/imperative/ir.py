"""Functions, blocks and ops, as the input facts state them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pydatalog_ir.datalog import Row

Node = Hashable
"""A node of the input facts is a string. Those that the solver adds are not."""


class Lane(NamedTuple):
    position: int
    lane: int
    node: str


class Port(NamedTuple):
    """A lane of a value at the edge of an op with regions."""

    place: str
    position: int
    back: int
    lane: int
    node: str


class Transfer(NamedTuple):
    """A lane of a load, a store or an atomic update."""

    address: str
    offset: int
    size: int
    node: str


@dataclass(eq=False, repr=False)
class Function:
    name: str
    blocks: list[Block] = field(default_factory=list)
    """The first is the entry."""
    parameters: list[Lane] = field(default_factory=list)
    variadic: int | None = None
    """The position of the first extra argument."""
    exits: list[Op] = field(default_factory=list)
    falls_off: list[Op] = field(default_factory=list)
    root: bool = False
    unordered: bool = False
    """A call in it can return twice."""

    def ops(self) -> Iterator[Op]:
        return (op for block in self.blocks for op in block.ops)

    @property
    def rest(self) -> Node:
        """The node for all extra arguments."""
        return "rest", self


@dataclass(eq=False, repr=False)
class Block:
    function: Function
    ops: list[Op] = field(default_factory=list)
    parent: Op | None = None
    cyclic: bool = False
    successors: list[Block] = field(default_factory=list)
    live: bool = False
    repeated: bool = False
    fork: Op | None = None
    """The innermost op around it that may run its regions in parallel."""

    def ancestors(self) -> Iterator[Op]:
        """The ops whose regions hold this block, from the inside out."""
        op = self.parent
        while op is not None:
            yield op
            op = op.block.parent


@dataclass(eq=False, repr=False)
class Op:
    number: int
    name: str
    block: Block
    operands: list[Lane] = field(default_factory=list)
    results: list[Lane] = field(default_factory=list)
    returned: list[Lane] = field(default_factory=list)
    loads: list[Transfer] = field(default_factory=list)
    stores: list[Transfer] = field(default_factory=list)
    updates: list[Transfer] = field(default_factory=list)
    ports: list[Port] = field(default_factory=list)
    yields: list[tuple[Block, Port]] = field(default_factory=list)
    inner_blocks: list[Block] = field(default_factory=list)
    """The blocks directly in its regions."""
    untaken: set[int] = field(default_factory=set)
    """The successors or regions that a constant rules out."""
    details: dict[str, list[Row]] = field(default_factory=dict)

    @property
    def function(self) -> Function:
        return self.block.function

    def stated(self, relation: str) -> list[Row]:
        """The other columns of the facts that only some ops have."""
        return self.details.get(relation, [])

    def inputs(self, position: int | None = None) -> list[str]:
        return [lane.node for lane in self.operands if position in (None, lane.position)]

    def outputs(self, position: int | None = None) -> list[str]:
        return [lane.node for lane in self.results if position in (None, lane.position)]

    def defined(self) -> list[str]:
        """Its results, what it loads, and the block arguments that it gives a value."""
        arguments = (node for _, _, node in self.stated("passed"))
        return [*self.outputs(), *(load.node for load in self.loads), *arguments]

    def scalar(self, position: int) -> str | None:
        """Lane 0 of an operand, if there is such an operand."""
        return next((node for i, lane, node in self.operands if (i, lane) == (position, 0)), None)

    def edge(self) -> list[Port]:
        """Its ports, and what the blocks that can run yield."""
        return self.ports + [port for block, port in self.yields if block.live]

    def at(self, place: str, position: int | None = None) -> list[str]:
        return [p.node for p in self.edge() if p.place == place and position in (None, p.position)]


def paired(sources: list[Lane], targets: list[Lane]) -> Iterator[tuple[str, str]]:
    """The nodes that have the same position and lane."""
    nodes = {(position, lane): node for position, lane, node in targets}
    return ((node, nodes[i, lane]) for i, lane, node in sources if (i, lane) in nodes)


def lane_by_lane(op: Op, operand: int | None, result: int | None) -> Iterator[tuple[str, str]]:
    """Each lane of an operand, with that lane of a result. None stands for every position."""
    for source in op.operands:
        if operand in (None, source.position):
            for target in op.results:
                if result in (None, target.position) and source.lane == target.lane:
                    yield source.node, target.node
