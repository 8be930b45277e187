"""What `tune` reads off a site's own operands and results."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import cast

from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.ir import Op, Value, layout_of
from pydatalog_ir.ir.details import CONSTANTS, LARGEST_LITERAL, is_zero
from pydatalog_ir.ir.symbols import global_of
from pydatalog_ir.sites import Site, Slot

_NUMBERS = ("float", "int", "bool")


def state_idle(facts: Facts, used: Callable[[Value], bool]) -> None:
    sites = [(n, site) for n, site in enumerate(facts.sites) if site.kind != "function"]
    facts.relations["unused"] = [(n, *row) for n, site in sites for row in _unused(site, used)]
    facts.relations["zero_given"] = [(n, slot) for n, site in sites for slot in _zeros_given(site)]


def state_constants(facts: Facts) -> None:
    """What shows how a caller has set its shadows, and how large they are."""
    rows = facts.relations
    for node in dict.fromkeys(row[-1] for row in rows["store"]):
        value = facts.value_of(node)
        if value and isinstance(value.owner, Op) and value.owner.name in CONSTANTS:
            if is_zero(value):
                facts.add("float_literal", node, "zero")
            elif layout_of(value).kind == "float" and not layout_of(value).family:
                facts.add("float_literal", node, "constant")
    for (name,) in rows["global"]:
        header = global_of(facts.symbols[name], facts.module)
        if header.defined and header.type.size:
            facts.add("global_size", name, min(header.type.size, LARGEST_LITERAL))
        if header.constant and header.type.kind == "float":
            facts.add("float_table", name)
    for op, name, _ in rows["op"]:
        if name == "llvm.alloca" and (size := facts.ops[op].form.held.size):
            facts.add("element_size", op, min(size, LARGEST_LITERAL))


def _unused(site: Site, used: Callable[[Value], bool]) -> Iterator[tuple[str, str]]:
    """The slots whose "primal" or "derivative" is returned as a value, in vain."""
    types = {name: slot.type for name, slot in site.slots()}
    if not site.call:
        for role, result in zip(site.positions().results, site.op.results, strict=True):
            if not used(result) and types[role.slot].kind in _NUMBERS:
                yield role.slot, "derivative" if role.derivative else "primal"
        return
    if site.call.returns_in_memory or not is_bindable(site):
        return
    wanted = "argactive" if site.mode == "reverse" else "retdup"
    parts = [name for name, slot in site.slots() if name[:3] + slot.activity == wanted]
    parts = ["primal"] * site.call.has("enzyme_primal_return") + parts
    read: set[int] = set()
    for result in site.op.results:
        fields = [field for _, field in layout_of(result).fields]
        apart = len(fields) == len(parts) and all(
            field.same_as(types.get(name) or site.rets[0].type)
            for field, name in zip(fields, parts, strict=False)
        )
        for user in (cast(Op, use.operation) for use in result.uses):
            picks = apart and user.name == "llvm.extractvalue"
            read.update(user.form.position[:1] if picks else range(len(parts)))
    for index, name in enumerate(parts):
        if index not in read and name in types and types[name].kind == "float":
            yield name, "derivative"


def _zeros_given(site: Site) -> Iterator[str]:
    """The slots whose tangent or seed is a constant zero."""
    given: dict[str, list[Value]] = {}
    if site.mode == "forward" and (not site.call or is_bindable(site)):
        given = {f"arg{n}": values[1:] for n, values in enumerate(site.operands())}
    elif not site.call:
        roles = zip(site.positions().operands, site.op.operands, strict=True)
        given = {role.slot: [value] for role, value in roles if role.side == "ret"}
    return (slot for slot, values in given.items() if values and all(map(is_zero, values)))


def is_bindable(site: Site) -> bool:
    """It gets each argument and shadow as its function takes them, and returns no pointer."""
    if site.kind == "function" or any(slot.type.kind not in _NUMBERS for slot in site.rets):
        return False
    if call := site.call:
        strided = any(each.distances for each in call.arguments.values())
        unusual = strided or call.half or call.chooses or call.has("enzyme_byref")
        if unusual or len(call.arguments) != len(site.args):
            return False
    return all(
        slot.type.kind == "float"
        or layout_of(value).same_as(slot.type)
        or _both_scalar(value, slot)
        for slot, values in zip(site.args, site.operands(), strict=True)
        for value in values
    )


def _both_scalar(value: Value, slot: Slot) -> bool:
    """A variadic call widens small integers."""
    return {layout_of(value).kind, slot.type.kind} <= {"int", "bool"}
