"""Objects, cells, and one function's view of memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple, TypeVar

from pydatalog_ir.imperative.addresses import (
    ANYWHERE,
    EXACT,
    REST,
    Address,
    Window,
    common_stride,
)
from pydatalog_ir.imperative.code import Code
from pydatalog_ir.imperative.flows import Access, Mode
from pydatalog_ir.imperative.ir import Function, Node, Op

T = TypeVar("T")
Kind = Literal["parameter", "loaded", "allocation", "global", "hidden"]


class Allocation(NamedTuple):
    op: Op
    node: Node
    name: str
    calls: tuple[Op, ...]
    """The outermost calls around it, from the outside in."""


@dataclass(eq=False, repr=False)
class Object:
    """A piece of memory, as one function sees it."""

    name: str
    kind: Kind
    frame: Frame
    position: int | None = None
    """Of the parameter that points to it."""
    symbol: str = ""
    """The global or the function that it is."""
    fixed: bool = False
    """Nothing writes it."""
    allocation: Allocation | None = None
    root: Object | None = None
    """The object that a loaded one is `depth` loads away from."""
    depth: int = 0
    cells: dict[tuple[Address, int, Window], Cell] = field(default_factory=dict)
    holds: set[Object] = field(default_factory=set)
    """What the pointers that are written to it point to."""
    functions: set[str] = field(default_factory=set)
    """The functions that it is in some call. "?" is any function at all."""

    @property
    def origin(self) -> Object:
        return self.root or self

    @property
    def external(self) -> bool:
        """Whether it existed, and could be written, before its function was called."""
        return self.kind != "allocation" and not self.fixed

    def read_cells(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.reads]

    def written_cells(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.writes]

    def contents(self) -> set[Object]:
        """What the pointers in it point to, be they old or new."""
        return self.holds | {cell.inherited for cell in self.cells.values() if cell.inherited}


class Touch(NamedTuple):
    op: Op
    mode: Mode
    node: Node


@dataclass(eq=False, repr=False)
class Cell:
    """The bytes of an object that some access covers. As a node: what is written to them."""

    owner: Object
    at: Address
    size: int
    extent: Window
    """It has no byte before the low end, or from the high end on."""
    reads: set[Touch] = field(default_factory=set)
    writes: set[Touch] = field(default_factory=set)
    inherited: Object | None = None
    """What a pointer points to that was there on entry, or came through an alias."""

    @property
    def name(self) -> str:
        place = f"{self.owner.name}+{self.at.offset}%{self.at.stride}:{self.size}"
        low, high = max(self.extent.low, -2 * REST), min(self.extent.high, 2 * REST)
        return f"{place} {low}..{high}" if self.at.stride else place

    @property
    def view(self) -> Node:
        """The node that points wherever a pointer that is loaded from here may."""
        return "view", self

    def overlaps(self, other: Cell) -> bool:
        meeting = self.extent.low < other.extent.high and other.extent.low < self.extent.high
        return meeting and self.in_step_with(other.at, other.size)

    def in_step_with(self, at: Address, size: int) -> bool:
        """Whether it may share a byte with such an access, if neither had an extent."""
        stride, gap = common_stride(self.at.stride, at.stride), at.offset - self.at.offset
        if stride == 0:
            return -size < gap < self.size
        return gap % stride < self.size or stride - gap % stride < size

    def covers(self, other: Cell) -> bool:
        (low, high), (first, end) = self.extent, other.extent
        return self.at.stride == 0 and low <= first and end <= high


Pointer = tuple[Object, Address]


class Edge(NamedTuple):
    """`target` points `step` past where some other node does."""

    target: Node
    step: Address
    getter: bool


class Frame:
    """The pointers and objects of one function. All its sets only grow, and count their changes."""

    def __init__(self, code: Code, function: Function) -> None:
        self.code = code
        self.function = function
        self.body = code.flows.bodies[function]
        self.changes = 0
        self.objects: dict[str, Object] = {}
        self.parameters: dict[Node, Object] = {}
        self.hidden: Object | None = None
        self.tracked: set[Node] = set()
        """The nodes whose pointees are needed."""
        self.pointees: defaultdict[Node, set[Pointer]] = defaultdict(set)
        self._edges: defaultdict[Node, set[Edge]] = defaultdict(set)
        self.accesses: set[Access] = set()
        self.viewed: set[Cell] = set()
        """The cells from which a pointer may be loaded."""
        self.open: set[Object] = set()
        """Others may have pointers to them, and write them."""
        self.shared: set[Object] = set()
        """The caller can reach them."""
        self.leaked: set[Object] = set()
        """Ops with no model can reach them."""
        self.opaque: set[Op] = set()
        self.leaks: set[Node] = set()
        """What they point to is handed to ops with no model."""
        self.callbacks: set[str] = set()

    def add(self, items: set[T], new: Iterable[T]) -> None:
        before = len(items)
        items.update(new)
        self.changes += len(items) - before

    def adopt(self, candidate: Object) -> Object:
        """The object of that name, which is `candidate` if there is none yet."""
        self.changes += candidate.name not in self.objects
        return self.objects.setdefault(candidate.name, candidate)

    def symbol(self, name: str) -> Object:
        fixed = name in self.code.globals.immutable
        full_name = f"{name} in {self.function.name}"
        return self.adopt(Object(full_name, "global", self, symbol=name, fixed=fixed))

    def point_into_hidden(self, node: Node) -> None:
        self.hidden = self.adopt(Object(f"hidden in {self.function.name}", "hidden", self))
        self.point(node, [(self.hidden, ANYWHERE)])

    def cells(self) -> list[Cell]:
        return [cell for owner in self.objects.values() for cell in owner.cells.values()]

    def targets(self, node: Node) -> set[Object]:
        return {target for target, _ in self.pointees.get(node, ())}

    def returned(self) -> set[Object]:
        return {target for port in self.body.results.values() for target in self.targets(port)}

    def within_reach(self) -> set[Object]:
        """An access to the hidden memory may be one to any of these."""
        return self.leaked & self.open

    def stored_away(self) -> set[Object]:
        """Pointers to these are written to memory that other pointers may lead to."""
        return {inner for outer in self.open for inner in outer.holds}

    def published(self, owner: Object) -> list[Cell]:
        """The cells of `owner` whose writes the caller sees."""
        visible = owner in self.shared and "byval" not in self.attributes(owner)
        return owner.written_cells() if visible else []

    def attributes(self, owner: Object) -> set[str]:
        """Those of the parameter that points to `owner`."""
        if owner.position is None:
            return set()
        return self.code.program.parameter_attributes[self.function.name, owner.position]

    def track(self, nodes: Iterable[Node]) -> None:
        """Follow these nodes from now on, and all that they may get an address from."""
        work = list(nodes)
        while work:
            node = work.pop()
            if node not in self.tracked:
                self.add(self.tracked, [node])
                for source, step in self.code.flows.origins.get(node, ()):
                    self.link(source, node, step, getter=node in self.code.anchors.by_call)
                    work.append(source)

    def add_access(self, access: Access) -> None:
        self.add(self.accesses, [access])
        self.track([access.base])

    def link(self, source: Node, target: Node, step: Address = EXACT, getter: bool = False) -> None:
        edge = Edge(target, step, getter)
        if edge not in self._edges[source]:
            self._edges[source].add(edge)
            self.point(target, list(self._along(edge, self.pointees[source])))

    def point(self, node: Node, pointers: Iterable[Pointer]) -> None:
        """`node` may be any of `pointers`, and so may all that is linked to it."""
        work = [(node, set(pointers))]
        while work:
            node, arriving = work.pop()
            if new := arriving - self.pointees[node]:
                self.add(self.pointees[node], new)
                work += ((edge.target, set(self._along(edge, new))) for edge in self._edges[node])

    def _along(self, edge: Edge, pointers: Iterable[Pointer]) -> Iterator[Pointer]:
        limit, step = self.code.program.bounds["getter"], edge.step
        for target, at in pointers:
            moved = at.plus(step)
            near = edge.getter and step.offset > 0 and -limit <= at.offset and moved.offset <= limit
            if moved.stride == 0 and at.offset and step.offset and not near:
                # It has moved twice, perhaps in a loop: the step becomes the stride.
                moved = self.code.arithmetic.stepping(moved.offset, step.offset)
            yield target, moved

    def touch(self, access: Access, owner: Object, at: Address, extent: Window) -> None:
        """Record that `access` may land at `at` in `owner`. Far offsets are merged."""
        limit, size, (low, high) = self.code.program.bounds["offset"], access.size, extent
        if at.stride:
            size = 1 if at.stride == 1 else size
            low = -inf if low < -limit else min(low, limit)
            high = inf if high > limit else max(high, -limit)
        elif at.offset < -limit:
            at, size, low, high = ANYWHERE, 1, -inf, inf
        else:
            if at.offset > limit:
                at, size = Address(limit, 0), REST
            low, high = at.offset, at.offset + size
        key = at, size, Window(low, high)
        if key not in owner.cells:
            owner.cells[key] = Cell(owner, *key)
        cell = owner.cells[key]
        touches = cell.reads if access.mode == "read" else cell.writes
        self.add(touches, [Touch(access.op, access.mode, access.node)])
