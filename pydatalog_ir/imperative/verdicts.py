"""The verdicts: one search forward and one backward for each site."""

from __future__ import annotations

from collections.abc import Iterator

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.aliasing import Aliasing
from pydatalog_ir.imperative.code import Code
from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.objects import Object
from pydatalog_ir.imperative.order import link_memory
from pydatalog_ir.imperative.overwrites import Overwrites
from pydatalog_ir.imperative.points_to import Memory
from pydatalog_ir.imperative.program import Program
from pydatalog_ir.imperative.slots import Site, Slot, find_sites, follow_aliases
from pydatalog_ir.imperative.summaries import Derivatives
from pydatalog_ir.imperative.ties import Ties


class Analysis:
    """Every stage, in the order in which they run."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.code = Code(program)
        self.memory = Memory(self.code)
        self.aliasing = Aliasing(self.memory)
        overwrites = Overwrites(self.aliasing)
        for frame in self.memory.frames.values():
            link_memory(overwrites, frame)
        self.derivatives = derivatives = Derivatives(self.memory)
        self.ties = Ties(self.memory)

        sites = find_sites(self.memory)
        for site in sites:
            follow_aliases(site, self.aliasing.foreign, self.ties.genuine)
        self.varied = derivatives.varied(node for site in sites for node in site.inputs())
        """At some site, in some call."""
        self.useful = derivatives.useful(node for site in sites for node in site.outputs())
        self.filling = derivatives.feeding(self.ties.fillings(self.useful))
        """What needs a shadow if a node is active."""
        self.verdicts = [Verdict(self, site) for site in sites]

    def is_unsettled(self) -> bool:
        """Whether applying the demotions may allow more of them."""
        if not any(verdict.demoted() for verdict in self.verdicts):
            return False
        causes = [found for verdict in self.verdicts for found in verdict.causes.values() if found]
        return bool(self.program.rows("inner_site")) or any(
            found <= {"tied", "no zero"} for found in causes
        )


def fed_by(site: Site, slots: list[Slot], feeding: dict[Node, set[Object]]) -> set[Object]:
    """The objects of the site's function that the inputs of `slots` feed."""
    fed = {owner for slot in slots for node in slot.inputs for owner in feeding.get(node, ())}
    return {owner for owner in fed if owner.frame is site.frame}


class Verdict:
    def __init__(self, analysis: Analysis, site: Site) -> None:
        self.analysis = analysis
        self.site = site
        self.bare = site.bare()
        self._varied = analysis.derivatives.graph.forward(site.inputs())
        self._useful = analysis.derivatives.graph.backward(site.outputs())
        self.causes = {slot: set(self._own_causes(slot)) for slot in site.slots}
        """Why each slot keeps its mark."""
        self.needs_shadow: set[Object] = set()
        """After the demotions."""
        self._keep_escaping_slots()
        self._keep_tied_slots()

    def demoted(self) -> list[Slot]:
        return [slot for slot in self.site.marked() if not self.causes[slot]]

    def is_needed(self, slot: Slot) -> bool:
        """Whether `slot` is kept for its own derivative."""
        return bool(self.causes[slot] - {"tied", "no zero"})

    def _own_causes(self, slot: Slot) -> Iterator[str]:
        site, genuine = self.site, self.analysis.ties.genuine
        if (site.number, slot.name) in self.analysis.program.rows("no_zero"):
            yield "no zero"
        if not slot.marked:
            return
        if slot.side == "global":
            yield "global"
        if slot.inputs & self._useful:
            yield "useful"
        if slot.side == "ret":
            aliased = any(slot.reachable & other.owned & genuine for other in site.marked())
            if aliased or slot.outputs & self._varied:
                yield "varied"
        # Even a constant, written through a dup pointer, changes the shadow.
        if any(map(site.frame.published, slot.accessed)):
            yield "written"

    def _keep_escaping_slots(self) -> None:
        """A slot stays if its address is left in a result, or in memory that is written."""
        outputs = [slot for slot, found in self.causes.items() if found & {"written", "varied"}]
        for slot in self.site.marked():
            owned = slot.owned & self.analysis.ties.genuine
            if any(owned & other.reachable for other in outputs if other is not slot):
                self.causes[slot].add("escapes")

    def _keep_tied_slots(self) -> None:
        """A slot stays if demoting it would create mixed activity, which may keep others."""
        ties, site = self.analysis.ties, self.site
        useful = [slot for slot in site.slots if "useful" in self.causes[slot]]
        needed = fed_by(site, useful, self.analysis.filling)
        while True:
            kept = [slot for slot in site.slots if self.causes[slot]]
            for slot in kept:
                needed |= (slot.owned & ties.genuine) | (slot.returned & ties.shadowable)
            needed = closure(needed, lambda owner: () if owner in self.bare else ties.pulled(owner))
            for slot in site.marked():
                if slot.owned & needed:
                    self.causes[slot].add("tied")
            if len(kept) == sum(map(bool, self.causes.values())):
                self.needs_shadow = needed
                return
