"""A call does to its caller's memory what the callee does to its shared objects."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from pydatalog_ir.imperative.addresses import EXACT, UNBOUNDED, Address, Window, common_stride
from pydatalog_ir.imperative.flows import Access, Mode
from pydatalog_ir.imperative.ir import Node, Op, paired
from pydatalog_ir.imperative.objects import Allocation, Cell, Frame, Object
from pydatalog_ir.imperative.unknown import hub

NAMING_CALLS = 3
"""How many of the calls around an allocation are in its name."""


def returned_to(op: Op) -> Node:
    """What callbacks return to an op with no model."""
    return "returned to", op


def allocated(frame: Frame, allocation: Allocation) -> Object:
    numbers = [op.number for op in allocation.calls]
    padded = (numbers + [-1] * NAMING_CALLS)[:NAMING_CALLS] if numbers else []
    name = " ".join(["new", allocation.name, *map(str, padded)])
    return frame.adopt(Object(name, "allocation", frame, allocation=allocation))


@dataclass(eq=False, repr=False)
class Call:
    """An op, and one function that it may call."""

    op: Op
    caller: Frame
    callee: Frame
    ways: set[str] = field(default_factory=set)
    """"explicit", with the op's own operands, or as a "callback", with whatever it can reach."""
    bound: set[Object] = field(default_factory=set)
    """The objects of the callee that the caller has to know."""
    cells_in: set[Cell] = field(default_factory=set)
    cells_out: set[Cell] = field(default_factory=set)

    def binding(self, inner: Object) -> Node:
        """The caller's node that points to what the callee knows as `inner`."""
        return "binding", self.op, inner

    def outer(self, inner: Object) -> set[Object]:
        return self.caller.targets(self.binding(inner))

    def before(self, cell: Cell) -> Node:
        """The caller's node for what the callee's `cell` holds when the call starts."""
        return "before", self.op, cell

    def after(self, cell: Cell) -> Node:
        """The caller's node for what the call leaves in the callee's `cell`."""
        return "after", self.op, cell

    def arguments(self) -> Iterator[tuple[Node, Node]]:
        """A node of the caller, and the parameter that gets it."""
        op, function = self.op, self.callee.function
        if "explicit" in self.ways:
            yield from paired(op.operands, function.parameters)
            if function.variadic is not None:
                extra = [lane.node for lane in op.operands if lane.position >= function.variadic]
                yield from ((node, function.rest) for node in extra)
        if "callback" in self.ways:
            yield from ((hub(op), lane.node) for lane in function.parameters)
            if function.variadic is not None:
                yield hub(op), function.rest

    def outcomes(self) -> Iterator[tuple[Node, Node]]:
        """A result port of the callee, and the node of the caller that gets it."""
        body = self.callee.body
        if "explicit" in self.ways:
            for position, lane, node in self.op.results:
                if (position, lane) in body.results:
                    yield body.results[position, lane], node
                if body.any_result:
                    yield body.any_result, node
        if "callback" in self.ways:
            yield from ((port, returned_to(self.op)) for port in body.results.values())

    def apply(self) -> None:
        """Bring the caller up to date with what is known of the callee."""
        caller, callee = self.caller, self.callee
        caller.track(filter(caller.code.program.may_address, self.op.inputs()))
        caller.add(self.bound, _exported(callee))
        for node, parameter in self.arguments():
            if parameter in callee.parameters:
                caller.link(node, self.binding(callee.parameters[parameter]))
        for inner in self.bound:
            self._bind(inner)
            self._repeat_accesses(inner)
        for port, node in self.outcomes():
            if node in caller.tracked and node not in caller.code.anchors.by_call:
                self._translate(port, node, getter=True)

    def _bind(self, inner: Object) -> None:
        caller, binding = self.caller, self.binding(inner)
        if inner.kind == "global":
            caller.point(binding, [(caller.symbol(inner.symbol), EXACT)])
        elif inner.kind == "hidden":
            caller.point_into_hidden(binding)
        elif inner.allocation:
            calls = (self.op, *inner.allocation.calls)[:NAMING_CALLS]
            outer = allocated(caller, inner.allocation._replace(calls=calls))
            caller.point(binding, [(outer, EXACT)])
        if inner in self.callee.leaked:
            caller.add(caller.leaks, [binding])

    def _repeat_accesses(self, inner: Object) -> None:
        caller = self.caller
        for cell in inner.read_cells() if inner in self.callee.open else []:
            node = self.before(cell)
            caller.add(self.cells_in, [cell])
            self._repeat("read", cell, node)
            if cell.inherited:
                caller.track([node])
                caller.link(node, self.binding(cell.inherited))
        for cell in self.callee.published(inner):
            node = self.after(cell)
            caller.add(self.cells_out, [cell])
            self._repeat("overwrite", cell, node)
            self._translate(cell, node, getter=False)

    def _repeat(self, mode: Mode, cell: Cell, node: Node) -> None:
        for base, at, window in self._starts(cell.owner):
            start = Address(at.offset + cell.at.offset, common_stride(at.stride, cell.at.stride))
            extent = window.plus(*cell.extent)
            self.caller.add_access(Access(self.op, mode, base, start, cell.size, node, extent))

    def _starts(self, inner: Object) -> set[tuple[Node, Address, Window]]:
        """Where `inner` is for the caller. An argument with a window keeps it."""
        code, op = self.caller.code, self.op
        program, direct = code.program, op.name == self.callee.function.name
        if direct and not program.is_custom(op.name) and not program.is_recursive(op):
            for node, parameter in paired(op.operands, self.callee.function.parameters):
                places = code.arithmetic.folded.get(node, set())
                bounded = any(at.stride and window != UNBOUNDED for _, at, window in places)
                if bounded and self.callee.parameters.get(parameter) is inner:
                    return places
        return {(self.binding(inner), EXACT, Window(0, 0))}

    def _translate(self, source: Node, node: Node, *, getter: bool) -> None:
        """The caller's `node` points wherever the callee's `source` does."""
        for inner, at in list(self.callee.pointees[source]):
            if inner in self.bound:
                self.caller.track([node])
                self.caller.link(self.binding(inner), node, at, getter)


def _exported(frame: Frame) -> set[Object]:
    """The shared objects, and the fixed ones that get out or that ought to have a shadow."""
    outgoing = frame.returned().union(*(outer.holds for outer in frame.shared))
    attributes = frame.code.program.attributes
    return frame.shared | {
        owner
        for owner in frame.objects.values()
        if owner.fixed and (owner in outgoing or "floats" in attributes[owner.symbol])
    }
