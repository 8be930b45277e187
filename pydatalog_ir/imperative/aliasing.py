"""Solved memory, and which cells of it may be the same bytes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative.calls import Calls, binding
from pydatalog_ir.imperative.constraints import Constraints
from pydatalog_ir.imperative.objects import Cell, Object
from pydatalog_ir.imperative.points_to import PointsTo
from pydatalog_ir.imperative.unknown import Unknown

_COINCIDING = {
    "parameter": ("parameter", "global", "loaded", "unknown"),
    "global": ("parameter", "loaded", "unknown"),
    "loaded": ("parameter", "global", "loaded", "unknown", "allocation"),
    "unknown": ("parameter", "global", "loaded", "allocation"),
    "allocation": ("loaded", "unknown"),
}
"""The kinds of object that a site's caller may have made the same memory."""


class Memory(PointsTo):
    def __init__(self, given: Constraints) -> None:
        super().__init__(given)
        self.calls = Calls(self)
        self.unknown = Unknown(self.calls)
        self.work.run()

        self.bound: dict[tuple[int, Object], set[Object]] = defaultdict(set)
        """By call, what a callee's object may be."""
        self.binds: Graph[Object] = Graph()
        """From a callee's object to what it may be in any call."""
        for op, inner in self.calls.bindings:
            self.bound[op, inner] = self.pointees(binding(op, inner))
            self.binds.connect([inner], self.bound[op, inner])
        self.reach: Graph[Object] = Graph()
        """From an unknown memory to what an access to it may touch."""
        for pair in self.unknown.within_reach:
            self.reach.add(*pair)
        objects = self.objects.values()
        stored_away = {inner for outer in objects if outer.open for inner in outer.holds}
        self.restricted = {each for each in objects if self._is_noalias(each)} - stored_away
        self.callers = closure(filter(self._is_callers, objects), self._as_much_the_callers)
        """The objects to which a site's caller may have other pointers."""

    def _is_noalias(self, object: Object) -> bool:
        words = self.given.values("parameter_attribute", object.function.name, object.position)
        return "noalias" in words or "byval" in words

    def _is_callers(self, object: Object) -> bool:
        if object.kind in ("parameter", "loaded"):
            return object.function.name in self.given.roots and object not in self.restricted
        return self.given.has("exposed", object.symbol) and not object.fixed

    def _as_much_the_callers(self, outer: Object) -> Iterator[Object]:
        yield from (each for each in self.binds.before[outer] - self.restricted if each.open)
        yield from self.reach.before[outer]
        yield from (each for each in outer.holds if each.kind == "allocation")

    def may_alias(self) -> set[tuple[Cell, Cell]]:
        """A read cell and a written cell that may share bytes, whatever a site's caller does."""
        pairs = [
            (read, written)
            for object in self.objects.values()
            for read in object.read
            for written in object.written
            if read.span.overlaps(written.span, self.given)
        ]
        for unknown, object in self.unknown.within_reach:
            pairs += [(read, written) for read in unknown.read for written in object.written]
            pairs += [(read, written) for read in object.read for written in unknown.written]

        inner = {node: cell for _, cell, node in self.calls.passes_in + self.calls.passes_out}
        reads, writes = defaultdict(list), defaultdict(list)
        for op, mode, node, outer in self.touches:
            if node in inner and mode == "read":
                reads[outer].append((op, inner[node]))
            elif node in inner:
                writes[op, outer].append(inner[node])

        def in_callees(pair: tuple[Cell, Cell]) -> Iterator[tuple[Cell, Cell]]:
            for op, read in reads[pair[0]]:
                for written in writes[op, pair[1]]:
                    a, b = read.object, written.object
                    distinct = a is not b or not self.given.has("singleton", a.name)
                    if a.function is b.function and distinct and not {a, b} & self.restricted:
                        yield read, written

        return closure(pairs, in_callees)


class Reads:
    """The written cells that each read gets its value from, or the nodes that stand for many."""

    def __init__(self, memory: Memory) -> None:
        given, limit = memory.given, memory.given.bound["cells"]
        self.sources: dict[Cell, set[str]] = defaultdict(set)
        self.pools: dict[Object, str] = {}
        """The pool that the cells of an object are in, if its function writes too many to pair."""
        self.gathered: list[tuple[str, str]] = []
        """A cell whose writes go, in any order, to the node of a read that sees too many."""
        for read, written in memory.may_alias():
            self.sources[read].add(written.name)

        writers: dict[str, list[Object]] = defaultdict(list)
        for object in () if given.has("callers_known") else memory.callers:
            if object.written:
                writers[object.function.name].append(object)
        for name, objects in writers.items():
            if sum(len(object.written) for object in objects) > limit:
                self.pools |= {object: f"{object.kind}s of {name}" for object in objects}

        pooled: dict[Object, set[str]] = defaultdict(set)
        for a in memory.callers:
            for b in writers[a.function.name]:
                if b.kind not in _COINCIDING[a.kind]:
                    continue
                if b in self.pools:
                    pooled[a].add(self.pools[b])
                elif a is not b or not given.has("singleton", a.name):
                    for read in a.read:
                        self.sources[read].update(written.name for written in b.written)

        for read, seen in self.sources.items():
            if len(seen) > limit:
                self.gathered += [(written, f"{read.name}?") for written in seen]
                self.sources[read] = {f"{read.name}?"}
        for object, pools in pooled.items():
            for read in object.read:
                self.sources[read] |= pools
