"""The sites: their activities, what their callers use, and which must be demoted together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pydatalog_ir.facts.tables import Facts, Row
from pydatalog_ir.facts.uses import state_idle
from pydatalog_ir.ir import Value, layout_of
from pydatalog_ir.ir.details import has_zero
from pydatalog_ir.mlir.zeros import zero_of
from pydatalog_ir.sites import Site


def state_sites(facts: Facts, functions: Sequence[str]) -> None:
    """`functions` has the name of each site's function."""
    patterns: dict[tuple[object, ...], str] = {}
    for number, (site, function) in enumerate(zip(facts.sites, functions, strict=True)):
        pattern = (function, *(slot.activity for _, slot in site.slots()))
        facts.add("site", number, function, site.mode)
        facts.add("pattern", number, patterns.setdefault(pattern, f"site{number}"))
        for name, slot in site.slots():
            facts.add("activity", number, name, name[:3], int(name[3:]), slot.activity)
        if site.call:
            facts.add("by_call", number)
        if site.call and site.call.sized_elsewhere:
            facts.add("lone_half", number)
        if site.has_runtime_activity:
            facts.add("runtime_activity", number)
        for position, words in enumerate(site.julia.shadows if site.julia else ()):
            facts.relations["shadow_is"] += [(number, f"arg{position}", w) for w in words.split()]
        for position, annotation in enumerate(site.julia.annotations if site.julia else ()):
            if annotation.startswith("Duplicated"):
                facts.add("plainly_duplicated", number, f"arg{position}")
    facts.relations["optimized"] = [()] * facts.module.optimized
    _state_groups(facts)
    _state_uses(facts, set())


def _state_groups(facts: Facts) -> None:
    """Any first half may be that of any second half with the same function and const arguments."""
    groups: defaultdict[object, list[tuple[int, str]]] = defaultdict(list)
    for number, site in enumerate(facts.sites):
        if site.copy_of is not None:
            groups[site.copy_of] += (site.copy_of, ""), (number, "")
        if site.call and site.call.chooses:
            groups[id(site.op)].append((number, ""))
        if site.call and site.call.half:
            constant = tuple(slot.activity == "const" for slot in site.args)
            groups[id(site.callee), constant].append((number, site.call.half))
    for members in groups.values():
        halves = {half for _, half in members if half}
        facts.relations["grouped"] += [(number, members[0][0]) for number, _ in members]
        facts.relations["lone_half"] += [(number,) for number, _ in members if len(halves) == 1]


def apply_demotions(facts: Facts, demoted: set[tuple[int, str]]) -> None:
    """Makes the facts those of the rewritten module, with every op and node under its old name."""
    facts.relations["applied"] = sorted(demoted)
    gone = {(id(facts.sites[number].op), slot) for number, slot in demoted}
    for relation, rows in facts.for_slots.items():
        facts.relations[relation] = list(
            dict.fromkeys(row for op, slot, row in rows if (id(op), slot) not in gone)
        )
    dropped = {
        (id(site.op), index)
        for site in facts.sites
        if site.kind == "op"
        for index, role in enumerate(site.positions().operands)
        if role.derivative and (id(site.op), role.slot) in gone
    }
    _state_uses(facts, dropped)


def _state_uses(facts: Facts, dropped: set[tuple[int, int]]) -> None:
    """`dropped` has the op and the index of each operand that the demotions take away."""

    def used(value: Value) -> bool:
        return any((id(use.operation), use.index) not in dropped for use in value.uses)

    derivatives: list[Row] = []
    irreplaceable: list[Row] = []
    for number, site in enumerate(facts.sites):
        if site.call:
            observed = site.call.returns_in_memory or any(map(used, site.op.results))
            irreplaceable += [(number, slot) for slot in _without_zero(site, observed)]
        elif site.kind == "op":
            for role, result in zip(site.positions().results, site.op.results, strict=True):
                if role.derivative and used(result):
                    derivatives.append((number, role.slot))
                    if zero_of(layout_of(result)) is None:
                        irreplaceable.append((number, role.slot))
    facts.relations["derivative_used"] = derivatives
    facts.relations["no_zero"] = irreplaceable
    if facts.tuning:
        state_idle(facts, used)


def _without_zero(site: Site, observed: bool) -> Iterator[str]:
    """The slots of a call whose place in its result cannot be filled with a zero."""
    assert site.call
    taped = site.call.half == "first"
    through_memory = bool(site.args) and 0 not in site.call.arguments
    for name, slot in site.slots():
        if (
            through_memory and (slot.activity == "active" or name + slot.activity == "arg0dup")
        ) or (
            observed and name + slot.activity == "ret0dup" and (taped or not has_zero(slot.type))
        ):
            yield name
