"""Where the slots of a site meet the graph of its function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.objects import Frame, Object
from pydatalog_ir.imperative.order import CellPort
from pydatalog_ir.imperative.points_to import Memory


@dataclass(eq=False)
class Slot:
    """An "arg", a "ret", or a "global" that has a shadow."""

    name: str
    side: str
    marked: bool
    """It is not const."""
    owned: set[Object] = field(default_factory=set)
    """The memory that the caller gave through it."""
    accessed: set[Object] = field(default_factory=set)
    """That memory, and the objects through which it may be accessed too."""
    reachable: set[Object] = field(default_factory=set)
    """The memory that the caller can reach from it after the call."""
    inputs: set[Node] = field(default_factory=set)
    outputs: set[Node] = field(default_factory=set)
    ports: set[Node] = field(default_factory=set)
    """The lanes of a result."""
    returned: set[Object] = field(default_factory=set)
    """What the lanes of a result that have pointer type point to."""


@dataclass(eq=False)
class Site:
    number: int
    frame: Frame
    slots: list[Slot]

    def marked(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.marked]

    def inputs(self) -> set[Node]:
        return {node for slot in self.marked() for node in slot.inputs}

    def outputs(self) -> set[Node]:
        return {node for slot in self.marked() for node in slot.outputs}

    def bare(self) -> set[Object]:
        """The caller's memory that was given no shadow."""
        objects = self.frame.objects.values()
        callers = {owner for owner in objects if owner.origin.kind in ("parameter", "global")}
        return callers.difference(*(slot.owned for slot in self.marked()))


def find_sites(memory: Memory) -> list[Site]:
    program, activities = memory.program, defaultdict(list)
    for number, *activity in program.rows("activity"):
        activities[number].append(activity)
    sites = []
    for number, function, _ in program.rows("site"):
        frame = memory.frames[program.functions[function]]
        slots = [_global(frame, name) for name in program.shadows]
        for name, side, position, activity in activities[number]:
            slot = Slot(name, side, marked=not activity.startswith("const"))
            slots.append((_argument if side == "arg" else _result)(frame, slot, position))
        sites.append(Site(number, frame, slots))
    return sites


def follow_aliases(site: Site, foreign: set[Object], genuine: set[Object]) -> None:
    """A pointer that is left in other memory of the caller may come back through an alias."""
    callers = foreign.intersection(site.frame.objects.values())
    aliases = {owner for owner in site.frame.objects.values() if owner.kind == "loaded"}
    aliases.update(owner for owner in callers if owner.kind == "hidden")
    for slot in site.slots:
        if any(slot.owned & holder.holds & genuine for holder in callers - slot.owned):
            slot.accessed |= aliases
            slot.inputs |= entry_ports(aliases)


def entry_ports(objects: Iterable[Object]) -> set[Node]:
    return {CellPort("in", cell) for o in objects if o.external for cell in o.read_cells()}


def _argument(frame: Frame, slot: Slot, position: int) -> Slot:
    slot.inputs = {lane.node for lane in frame.function.parameters if lane.position == position}
    return _own(frame, slot, [o for o in frame.parameters.values() if o.position == position])


def _global(frame: Frame, name: str) -> Slot:
    return _own(frame, Slot(name, "global", marked=True), [frame.symbol(name)])


def _result(frame: Frame, slot: Slot, position: int) -> Slot:
    body, pointers = frame.body, frame.code.program.pointers
    slot.ports = {port for (i, _), port in body.results.items() if i == position}
    slot.ports.update([body.any_result] if body.any_result else [])
    slot.outputs = set(slot.ports)
    for port in slot.ports:
        if frame.code.flows.bits.before[port] & pointers:
            slot.returned |= frame.targets(port)
    return _reach(frame, slot, [owner for port in slot.ports for owner in frame.targets(port)])


def _own(frame: Frame, slot: Slot, origins: list[Object]) -> Slot:
    slot.owned = {owner for owner in frame.objects.values() if owner.origin in origins}
    slot.accessed = set(slot.owned)
    if frame.hidden and slot.owned & frame.within_reach():
        slot.accessed.add(frame.hidden)
    slot.inputs |= entry_ports(slot.accessed)
    return _reach(frame, slot, slot.owned)


def _reach(frame: Frame, slot: Slot, start: Iterable[Object]) -> Slot:
    slot.reachable = closure(start, Object.contents)
    slot.outputs.update(CellPort("out", c) for o in slot.reachable for c in frame.published(o))
    return slot
