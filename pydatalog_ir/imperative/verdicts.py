"""What is varied and useful at each site, and which marks can go."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.aliasing import Memory
from pydatalog_ir.imperative.constraints import Constraints
from pydatalog_ir.imperative.flow import Flow, entry_ports
from pydatalog_ir.imperative.objects import Object
from pydatalog_ir.imperative.shadows import Shadows, is_scratch
from pydatalog_ir.imperative.slots import Root, Slot

_SECONDARY = ("mixed activity", "no zero", "lone half", "grouped")
"""The causes that keep a slot for another reason than its own derivative."""


class Analysis:
    def __init__(self, given: Constraints) -> None:
        self.given = given
        self.memory = Memory(given)
        self.flow = Flow(self.memory)
        self.shadows = Shadows(self.flow)
        self.roots = {name: Root(name, self.flow, self.shadows.pointed_to) for name in given.roots}
        self.verdicts = [Verdict(self, site, self.roots[name]) for site, name, _ in given["site"]]
        self._carry_shadows_over()
        self.blind = self._blind()
        outputs = (node for verdict in self.verdicts for node in verdict.outputs(pending=True))
        useful = self.flow.backward(outputs, descend=True)
        self.fed = self.shadows.fed(useful)
        self.presumed_active = self.shadows.presumed_active(useful)
        for verdict in self.verdicts:
            verdict.causes.update(verdict.own_causes())
        while sum(verdict.grow() for verdict in self.verdicts):
            pass

    def _carry_shadows_over(self) -> None:
        """Enzyme's shadow of a global lasts from a site that writes it to one that uses it."""
        own = [each for root in self.roots.values() for each in root.self_shadowed]
        written = {each.symbol for each in own if each.written}
        while True:
            useful = self.flow.backward(n for verdict in self.verdicts for n in verdict.outputs())
            used = {each.symbol for each in own if useful.intersection(entry_ports(each))}
            if not written & used:
                return
            for verdict in self.verdicts:
                verdict.mark(written & used)
            written -= used

    def _blind(self) -> set[str]:
        """The functions that may get to an indirect call for which no target is found."""
        given, calls, callers = self.given, self.memory.calls, defaultdict(list)
        for op, callee in calls.graph:
            callers[callee].append(given.home[op])
        unplaced = {op for op, _ in given["function_pointer"]} - {op for op, _ in calls.indirect}
        return closure((given.home[op] for op in unplaced), callers.__getitem__)

    def is_unsettled(self) -> bool:
        """Applying the demotions may allow more of them."""
        if any(each.waived and not self.given.has("by_call", each.site) for each in self.verdicts):
            return True
        spare = any(verdict.kept() - verdict.needed() for verdict in self.verdicts)
        return any(map(Verdict.demoted, self.verdicts)) and (spare or self.given.has("inner_site"))


class Verdict:
    def __init__(self, analysis: Analysis, site: int, root: Root) -> None:
        self.analysis, self.site, self.root = analysis, site, root
        self.given, self.flow = analysis.given, analysis.flow
        self.marked: dict[str, Slot] = {}
        self.causes: set[tuple[str, str]] = set()
        """Each slot that keeps its mark, with each cause."""
        self.needs_shadow: set[Object] = set()
        activities = self.given.rows("activity", site)
        self.waived = set(self.given.values("waived", site))
        marked = {slot for slot, *_, word in activities if not word.startswith("const")}
        self.mark(marked - self.waived)
        self.mark({name for name, _ in self.given["shadow_global"]})
        self.mark({"outside"} if root.outside else set())

    def mark(self, names: set[str]) -> None:
        self.marked |= {name: self.root.slots[name] for name in names}

    def inputs(self) -> set[str]:
        return {node for slot in self.marked.values() for node in slot.inputs}

    def outputs(self, *, pending: bool = False) -> set[str]:
        """With `pending`, not those of the slots that an earlier round demoted."""
        names = self.marked.keys() - (self._applied() if pending else ())
        return {node for name in names for node in self.marked[name].outputs}

    def _applied(self) -> list[str]:
        return self.given.values("applied", self.site)

    def varied(self) -> set[str]:
        return self.flow.forward(self.inputs() | self._unanalyzed(), descend=True)

    def useful(self) -> set[str]:
        return self.flow.backward(self.outputs() | self._unanalyzed(), descend=True)

    def _unanalyzed(self) -> set[str]:
        return {node for (node,) in self.given["unanalyzed"]}

    # Demotions

    def own_causes(self) -> Iterator[tuple[str, str]]:
        """The causes that do not depend on what else is kept."""
        given, pointed_to = self.given, self.analysis.shadows.pointed_to
        varied, useful = self.flow.forward(self.inputs()), self.flow.backward(self.outputs())
        shadowed = {each for slot in self.marked.values() for each in slot.owned} & pointed_to
        yield from given.rows("required", self.site)
        for name, slot in self.marked.items():
            holds = {
                "useful": slot.inputs & useful,
                "varied": slot.side == "ret"
                and (slot.outputs & varied or slot.reachable & shadowed),
                "written": any(map(self.flow.exit_ports, slot.accessed)),
                "global": not slot.side,
                "no zero": given.has("no_zero", self.site, name),
                "lone half": given.has("lone_half", self.site),
                "unplaced": self.root.name in self.analysis.blind,
            }
            yield from ((name, cause) for cause, found in holds.items() if found)
            yield from ((name, cause) for (cause,) in given["incomplete"])

    def grow(self) -> bool:
        """Keeps what the slots that are kept so far call for. Tells whether that is any more."""
        self.needs_shadow = self._shadows_needed()
        given, count = self.given, len(self.causes)
        outputs = {name for name, cause in self.causes if cause in ("written", "varied")}
        groups = set(given.values("grouped", self.site))
        partners = [
            other
            for other in (self.analysis.verdicts if groups else ())
            if other is not self and groups.intersection(given.values("grouped", other.site))
        ]
        for name, slot in self.marked.items():
            owned = slot.owned & self.analysis.shadows.pointed_to
            if any(owned & self.marked[other].reachable for other in outputs - {name}):
                self.causes.add((name, "left in output"))
            if slot.owned & self.needs_shadow:
                self.causes.add((name, "mixed activity"))
            if any(name in other.kept() for other in partners):
                self.causes.add((name, "grouped"))
        return len(self.causes) > count

    def _shadows_needed(self) -> set[Object]:
        analysis, given, shadows = self.analysis, self.given, self.analysis.shadows
        start = analysis.presumed_active.intersection(self.root.objects)
        for name, slot in self.marked.items():
            if (name, "useful") in self.causes:
                fed = set().union(*(analysis.fed[node] for node in slot.inputs))
                start |= fed.intersection(self.root.objects)
            if name in self.kept():
                start |= slot.owned & shadows.pointed_to
                for port in slot.returns:
                    if any(
                        given.has("pointer", n) for n in given.values("handed_back", port, at=1)
                    ):
                        start |= analysis.memory.pointees(port) & shadows.shadowable
        unshadowed = self._unshadowed()
        return closure(start, lambda each: () if each in unshadowed else shadows.implied(each))

    def _unshadowed(self) -> set[Object]:
        """The caller's memory that has no shadow."""
        callers = {o for o in self.root.objects if o.origin.kind in ("parameter", "global")}
        return callers.difference(self.root.self_shadowed, *(s.owned for s in self.marked.values()))

    def kept(self) -> set[str]:
        return {name for name, _ in self.causes}.difference(self._applied())

    def needed(self) -> set[str]:
        own = self.causes.difference(self.given.rows("required", self.site))
        return {name for name, cause in own if cause not in _SECONDARY}

    def demoted(self) -> set[str]:
        return self.marked.keys() - self.kept() | self.waived

    # Activity

    def active_objects(self) -> set[Object]:
        """The memory that has or needs a shadow, in some call."""
        memory, carrying = self.analysis.memory, self.varied() & self.useful()
        written = {t.cell.object for t in memory.touches if t.mode != "read" and t.node in carrying}
        start = {each for each in written if each.kind in ("allocation", "unknown")}

        def following(other: Object) -> Iterator[Object]:
            yield from (each for each in memory.reach.after[other] if each.kind == "allocation")
            yield from memory.binds.before[other]
            if other in self.analysis.shadows.pointed_to:
                yield from (o for o in other.function.objects if is_scratch(o) and other in o.holds)

        return closure(start | (self.needs_shadow - self._unshadowed()), following)

    def active(self) -> set[str]:
        """What is varied and useful, and the pointers to active memory."""
        given, memory, objects = self.given, self.analysis.memory, self.active_objects()
        pointers = {node for (node,) in given["pointer"] if memory.pointees(node) & objects}

        def following(node: str) -> Iterator[str]:
            yield from given.values("offset_of", node, at=1)
            yield from (
                row[1] for row in given.rows("store", node, at=4) if given.has("promoted", row[1])
            )

        return closure((self.varied() & self.useful()) | pointers, following)
