"""What the ops of a module do: edges between nodes, accesses to memory and allocations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydatalog_ir.graphs import Graph
from pydatalog_ir.imperative.addresses import ANYWHERE, EXACT, UNBOUNDED, Address, Sum, Window
from pydatalog_ir.imperative.ir import Function, Node, Op

Mode = Literal["read", "write", "overwrite"]
"""An overwrite is a write that is sure to happen."""

NOTHING: Node = ("nothing",)
"""Data that has no derivative and no address."""


class Access(NamedTuple):
    """`op` reads `size` bytes at `at` from `base` into `node`, or writes `node` there."""

    op: Op
    mode: Mode
    base: Node
    at: Address
    size: int
    node: Node
    extent: Window = UNBOUNDED
    """From `base` to the first byte that it may touch, and to the end of the last."""


@dataclass
class Body:
    """What the ops of one function do to memory."""

    accesses: list[Access] = field(default_factory=list)
    allocations: list[tuple[Op, Node, str]] = field(default_factory=list)
    """An op, the node that gets the address, and that node's name."""
    symbols: list[tuple[Node, str, Address]] = field(default_factory=list)
    """A node that gets an address within a global."""
    stored_addresses: set[Node] = field(default_factory=set)
    """Data that is written to memory, and may be an address."""
    results: dict[tuple[int, int], Node] = field(default_factory=dict)
    """The port of each lane of each result."""
    any_result: Node | None = None
    """The port for all that is returned by an unknown op at the end of a block."""

    def result_ports(self) -> list[Node]:
        return [*self.results.values(), *([self.any_result] if self.any_result else [])]


class Flows:
    def __init__(self) -> None:
        self.derivative = Graph[Node]()
        """Where a derivative can pass in one step."""
        self.bits = Graph[Node]()
        """The edges of `derivative` that carry bits, not just numbers."""
        self.origins: defaultdict[Node, set[tuple[Node, Address]]] = defaultdict(set)
        """The nodes from which a node may get an address, and how far that moves on the way."""
        self.bodies: defaultdict[Function, Body] = defaultdict(Body)
        self.sums: dict[Node, Sum] = {}
        """Address arithmetic that the module does not spell out."""
        self.in_transit: set[Node] = set()
        """Data that is copied from memory to memory."""

    def compute(self, sources: Iterable[Node], targets: Collection[Node]) -> None:
        """Each target is a number computed from the sources."""
        self.derivative.connect(sources, targets)

    def move(self, sources: Iterable[Node], targets: Collection[Node]) -> None:
        """As `compute`, and an address stays within its object."""
        for source in sources:
            for target in targets:
                self._carry(source, target, ANYWHERE)

    def copy(self, pairs: Iterable[tuple[Node, Node]]) -> None:
        """The second of each pair may be the first, bit for bit."""
        for source, target in pairs:
            self._carry(source, target, EXACT)

    def _carry(self, source: Node, target: Node, step: Address) -> None:
        self.derivative.add(source, target)
        self.bits.add(source, target)
        self.origins[target].add((source, step))

    def access(
        self, op: Op, mode: Mode, base: Node, size: int, node: Node, offset: int = 0
    ) -> None:
        if op.block.live:
            access = Access(op, mode, base, Address(offset, 0), size, node)
            self.bodies[op.function].accesses.append(access)

    def stores_address(self, op: Op, node: Node) -> None:
        self.bodies[op.function].stored_addresses.add(node)

    def allocate(self, op: Op, node: Node, name: str) -> None:
        self.bodies[op.function].allocations.append((op, node, name))

    def refer(self, op: Op, node: Node, name: str, at: Address) -> None:
        self.bodies[op.function].symbols.append((node, name, at))
