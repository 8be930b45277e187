"""What demoting slots does to a call of `__enzyme_*`, whichever language it is written in.

Enzyme returns the primal, if that is asked for, and then the derivatives, and casts those to the
type that the call declares. A call that now returns less is followed by code for the old result.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from pydatalog_ir.ir import Module, layout_of
from pydatalog_ir.ir.symbols import signature
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.sites import Site
from pydatalog_ir.sites.markers import RETURNS, marker_for

Operand = int | str
"""The number of one of the old call's operands, or the name of a marker or a function."""
V = TypeVar("V")


class CallWriter(ABC, Generic[V]):
    """Makes the code that replaces one call. `V` is how it refers to a value."""

    @abstractmethod
    def set_operands(self, operands: Sequence[Operand]) -> None:
        """Keep the call, its callee and its result."""

    @abstractmethod
    def call(self, operands: Sequence[Operand], type: Layout | None) -> V:
        """Call a new declaration of the same entry point, which has this result."""

    @abstractmethod
    def zero(self, type: Layout) -> V: ...

    @abstractmethod
    def extract(self, whole: V, type: Layout, index: int) -> V: ...

    @abstractmethod
    def insert(self, whole: V, type: Layout, index: int, member: V) -> V: ...

    @abstractmethod
    def store_result(self, value: V, type: Layout) -> None:
        """Store to the memory that the old call returned its result in."""

    @abstractmethod
    def cast(self, value: V, type: Layout, to: Layout) -> V:
        """The same bytes with another type."""

    @abstractmethod
    def finish(self, result: V | None, type: Layout | None) -> None:
        """Put the code in the old call's place, with `result` under the old result's name."""


def rewrite_call(
    before: Site, after: Site, module: Module, writer: CallWriter[V], function: str | None = None
) -> None:
    """`function` is differentiated in place of the site's own."""
    call = before.call
    assert call
    operands = list(new_operands(before, after))
    if function:
        operands[call.returns_in_memory] = function
    declared = next(map(layout_of, before.op.results), None)
    old, new = _parts(before, module), _parts(after, module)
    first_only = declared is not None and _is_first(declared, old)
    if keeps_result(before, after, module):
        if _takes_any_operands(before, module):
            writer.set_operands(operands)
        else:
            writer.finish(writer.call(operands, declared), declared)
        return
    operands = operands[call.returns_in_memory :]
    if first_only or not new:
        writer.call(operands, None)
        type = declared or _whole(old, before, module)
        value = writer.zero(type)
    else:
        returned = _whole(new, after, module)
        result, type = writer.call(operands, returned), module.types.struct([*old.values()])
        if declared and len(declared.fields) == len(old) and _has_fields(declared, old):
            type = declared
        value = writer.zero(type)
        for index, name in enumerate(new):
            bare = returned is new[name]
            member = result if bare else writer.extract(result, returned, index)
            value = writer.insert(value, type, list(old).index(name), member)
    if declared is None:
        writer.store_result(value, type)
    elif declared is not type:
        value = writer.cast(value, type, declared)
    writer.finish(value if declared else None, declared)


def keeps_result(before: Site, after: Site, module: Module) -> bool:
    """The call returns what it did, with no code added."""
    assert before.call
    declared = next(map(layout_of, before.op.results), None)
    old, new = _parts(before, module), _parts(after, module)
    count = 1 if declared is not None and _is_first(declared, old) else None
    return [*old][:count] == [*new][:count] or not (declared or before.call.returns_in_memory)


def new_operands(before: Site, after: Site) -> Iterator[Operand]:
    call = before.call
    assert call
    dropped: set[int | None] = set()
    added: dict[int, str] = {}
    follows_change = False
    for position, argument in call.arguments.items():
        activity = after.args[position].activity
        changed = activity != before.args[position].activity
        if changed:
            dropped.update(argument.markers)
        if changed and activity == "const":
            dropped.update(argument.distances, argument.shadows)
        # Between interleaved arguments, a marker holds until the next one.
        if changed or (follows_change and not argument.markers):
            strided = "v" if argument.distances and activity != "const" else ""
            place = argument.distances[0] if strided else argument.primal
            added[place] = marker_for(activity) + strided
        follows_change = changed and call.has("enzyme_interleave")
    yield from range(call.first)
    if after.rets != before.rets:
        yield "enzyme_const_return"
        dropped.update([call.seed], (n for n, marker in call.markers.items() if marker in RETURNS))
    for index in range(call.first, len(call.operands)):
        yield from [added[index]] if index in added else ()
        yield from [index] if index not in dropped else ()


def _parts(site: Site, module: Module) -> dict[str, Layout]:
    """The type of each thing that Enzyme returns, in order. A first half returns none of these."""
    call = site.call
    assert call
    parts = {"primal": site.rets[0].type} if site.rets and call.has("enzyme_primal_return") else {}
    wanted = ("arg", "active") if site.mode == "reverse" else ("ret", "dup")
    for name, slot in site.slots():
        if (name[:3], slot.activity) == wanted and call.half != "first":
            parts[name] = module.types.array(call.width, slot.type) if call.width > 1 else slot.type
    return parts


def _whole(parts: dict[str, Layout], site: Site, module: Module) -> Layout:
    """In forward mode, one part is returned bare."""
    if site.mode == "forward" and len(parts) == 1:
        return next(iter(parts.values()))
    return module.types.struct([*parts.values()])


def _has_fields(declared: Layout, parts: dict[str, Layout]) -> bool:
    return all(a.same_as(b) for (_, a), b in zip(declared.fields, parts.values(), strict=True))


def _is_first(declared: Layout, parts: dict[str, Layout]) -> bool:
    """A call that declares the type of the first part gets just that."""
    return bool(parts) and declared.same_as(next(iter(parts.values())))


def _takes_any_operands(site: Site, module: Module) -> bool:
    call = site.call
    assert call
    entry = module.lookup(site.op, (call.entry,)) if site.op.form.symbol else None
    declared = entry and signature(entry, module)
    return bool(declared and declared.variadic and len(declared.arguments) <= call.first)
