"""Which written cells a read may see, in the same object or in one that is the same memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.calls import NAMING_CALLS, Call
from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.objects import Cell, Frame, Object
from pydatalog_ir.imperative.points_to import Memory, allocations_in
from pydatalog_ir.imperative.variables import fresh_address

MAY_COINCIDE = [
    {"parameter"},
    {"parameter", "global"},
    {"loaded"},
    {"loaded", "parameter"},
    {"loaded", "global"},
    {"loaded", "allocation"},
    {"hidden", "parameter"},
    {"hidden", "loaded"},
    {"hidden", "global"},
    {"hidden", "allocation"},
]


class Aliasing:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.program = program = memory.program
        objects = memory.objects()
        self.singular = set(filter(self._is_singular, objects))
        """Each is one piece of memory during one call of its function."""
        self._restricted = set(filter(_is_restricted, objects))
        self.foreign = closure(filter(self._comes_from_outside, objects), self._also_foreign)
        """A site's caller may have other pointers to them."""

        self.sees: defaultdict[Cell, set[Cell]] = defaultdict(set)
        overlaps = [pair for frame in memory.frames.values() for pair in _overlaps(frame)]
        self._passed: dict[Node, tuple[Call, Cell]] = {}
        for call in memory.all_calls():
            self._passed.update((call.before(cell), (call, cell)) for cell in call.cells_in)
            self._passed.update((call.after(cell), (call, cell)) for cell in call.cells_out)
        for read, written in closure(overlaps, self._bound_together):
            self.sees[read].add(written)

        self.pooled: set[Frame] = set()
        """Each foreign read in them is taken to see all the foreign writes."""
        for frame in memory.frames.values():
            foreign = [cell for cell in frame.cells() if cell.owner in self.foreign]
            writes = [cell for cell in foreign if cell.writes]
            if len(writes) > program.bounds["cells"]:
                self.pooled.add(frame)
                program.past_bounds.add((frame.function.name, "cells"))
                continue
            for read in (cell for cell in foreign if cell.reads):
                self.sees[read].update(w for w in writes if self._coincide(read.owner, w.owner))

    def _is_singular(self, owner: Object) -> bool:
        program = self.program
        if owner.allocation:
            op, node, _, calls = owner.allocation
            # A name that is full may stand for longer chains of calls too.
            return (
                node == fresh_address(program, op)
                and len(calls) < NAMING_CALLS
                and not any(step.block.repeated for step in (op, *calls))
                and not any(map(self.memory.runs_in_any_order, calls))
            )
        if owner.kind == "parameter":
            (node,) = (node for node, target in owner.frame.parameters.items() if target is owner)
            typed = node in program.pointers or node in program.bits
            return typed and node not in program.aggregates
        return owner.symbol in program.globals

    def _comes_from_outside(self, owner: Object) -> bool:
        if owner.kind == "global":
            return owner.symbol in self.memory.code.globals.exposed and not owner.fixed
        given = owner.frame.function.root and owner.kind in ("parameter", "loaded")
        return given and owner not in self._restricted

    def _also_foreign(self, outer: Object) -> Iterator[Object]:
        yield from allocations_in(outer)
        if outer.frame.hidden and outer in outer.frame.within_reach():
            yield outer.frame.hidden
        for inner in self.memory.bindings.after[outer]:
            if inner in inner.frame.open and inner not in self._restricted:
                yield inner

    def _may_differ_in_offset(self, a: Object, b: Object) -> bool:
        """Whether cells of the two can share bytes without overlapping as they are written."""
        return a is not b or a not in self.singular

    def _coincide(self, a: Object, b: Object) -> bool:
        return {a.kind, b.kind} in MAY_COINCIDE and self._may_differ_in_offset(a, b)

    def _bound_together(self, pair: tuple[Cell, Cell]) -> Iterator[tuple[Cell, Cell]]:
        """The cells of a callee that one call binds to a caller's pair."""
        reads = [self._passed[t.node] for t in pair[0].reads if t.node in self._passed]
        writes = [self._passed[t.node] for t in pair[1].writes if t.node in self._passed]
        for call, read in reads:
            for other, written in writes:
                a, b = read.owner, written.owner
                free = a not in self._restricted and b not in self._restricted
                if call is other and free and self._may_differ_in_offset(a, b):
                    yield read, written


def _overlaps(frame: Frame) -> Iterator[tuple[Cell, Cell]]:
    """The read and written cells that share bytes in any call."""
    for owner in frame.objects.values():
        for read in owner.read_cells():
            yield from ((read, w) for w in owner.written_cells() if read.overlaps(w))
    if hidden := frame.hidden:
        for owner in frame.within_reach():
            yield from product(hidden.read_cells(), owner.written_cells())
            yield from product(owner.read_cells(), hidden.written_cells())


def _is_restricted(owner: Object) -> bool:
    """Whether only its parameter leads to `owner`: it is `noalias`, and is not stored away."""
    frame = owner.frame
    promised = bool(frame.attributes(owner) & {"noalias", "byval"})
    return promised and owner not in frame.stored_away()
