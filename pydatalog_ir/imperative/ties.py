"""Which memory must have a shadow if some other memory has one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.objects import Frame, Object
from pydatalog_ir.imperative.points_to import Memory
from pydatalog_ir.imperative.summaries import Feed


class Tie(NamedTuple):
    """If `first` has a shadow, `second` needs one."""

    first: Object
    second: Object
    how: Literal["both", "holds", "held"]
    """One pointer points to both, or `first` holds a pointer to `second`, or is held by it."""


def is_scratch(owner: Object) -> bool:
    """Whether `owner` is an allocation that does not outlive its function's call."""
    return owner.kind == "allocation" and owner not in owner.frame.shared


class Ties:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.program = program = memory.program
        self.genuine = memory.bindings.backward(
            owner
            for frame in memory.frames.values()
            for node in frame.pointees.keys() & program.pointers
            for owner in frame.targets(node)
        )
        """Something of pointer type points to them. Other objects stand for plain numbers."""
        self.shadowable = set(filter(self._is_shadowable, memory.objects()))
        self.causes = {
            cause
            for frame in memory.frames.values()
            for cause in (*self._choices(frame), *self._stored_pointers(frame))
        }
        """The ties that an op makes by itself."""

        self._from: defaultdict[Object, set[Tie]] = defaultdict(set)
        self._to: defaultdict[Object, set[Tie]] = defaultdict(set)
        work = [tie for _, tie in self.causes]
        while work:
            tie = work.pop()
            if tie.first is not tie.second and tie not in self._from[tie.first]:
                self._from[tie.first].add(tie)
                self._to[tie.second].add(tie)
                work += (*self._across_scratch(tie), *self._in_callers(tie))

    def pulled(self, owner: Object) -> list[Object]:
        """What needs a shadow if `owner` has one. A holder does only if it is an allocation."""
        ties = self._from[owner]
        return [t.second for t in ties if t.how != "held" or t.second.kind == "allocation"]

    def fillings(self, useful: set[Node]) -> Iterator[Feed]:
        """Useful writes to a tied allocation, with the lasting objects that then need shadows."""
        for owner in self.memory.objects():
            if owner.kind != "allocation" or not self._from[owner]:
                continue
            nodes = {write.node for cell in owner.cells.values() for write in cell.writes} & useful
            for other in closure([owner], lambda via: self.pulled(via) if is_scratch(via) else ()):
                if not is_scratch(other):
                    yield from ((node, other) for node in nodes)

    def _is_shadowable(self, owner: Object) -> bool:
        if owner.kind == "global":
            floats = "floats" in self.program.attributes[owner.symbol]
            return owner.symbol in self.program.globals and (floats or not owner.fixed)
        return owner in self.genuine and owner.kind != "hidden"

    def _choices(self, frame: Frame) -> Iterator[tuple[Op, Tie]]:
        program = self.program
        for op in (op for op in frame.function.ops() if op.block.live):
            nodes = {*op.outputs(), *(load.node for load in op.loads)}
            nodes.update((port.node for port in op.ports), (n for _, _, n in op.stated("passed")))
            for node in nodes:
                if node in program.pointers and node not in program.bases:
                    targets = frame.targets(node) & self.shadowable
                    for a in targets:
                        yield from (
                            (op, Tie(a, b, "both")) for b in targets if a.origin != b.origin
                        )

    def _stored_pointers(self, frame: Frame) -> Iterator[tuple[Op, Tie]]:
        in_transit = frame.code.flows.in_transit
        for cell in frame.cells():
            for op, _, node in cell.writes if cell.owner in self.shadowable else ():
                if node in self.program.pointers or node in in_transit:
                    for held in (frame.targets(node) & self.shadowable) - {cell.owner}:
                        yield op, Tie(cell.owner, held, "holds")
                        yield op, Tie(held, cell.owner, "held")

    def _across_scratch(self, tie: Tie) -> Iterator[Tie]:
        """Callers do not see scratch memory, so the ties through it are made direct."""
        if is_scratch(tie.first):
            for earlier in self._to[tie.first]:
                if not is_scratch(earlier.first):
                    yield tie._replace(first=earlier.first)
        elif is_scratch(tie.second):
            yield from (later._replace(first=tie.first) for later in self._from[tie.second])

    def _in_callers(self, tie: Tie) -> Iterator[Tie]:
        if tie.first.origin is tie.second.origin:
            return
        for call in self.memory.calls_to[tie.first.frame]:
            for first in call.outer(tie.first) & self.shadowable:
                for second in call.outer(tie.second) & self.shadowable:
                    yield Tie(first, second, tie.how)
