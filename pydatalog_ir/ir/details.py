"""The constants and the byte offsets that follow from an op's form."""

from __future__ import annotations

from functools import lru_cache

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.forms import Form
from pydatalog_ir.ir.ops import Op, Value
from pydatalog_ir.ir.types import Layout

LARGEST_LITERAL = 1 << 30
LARGEST_OFFSET = 1 << 24
"""Larger numbers count as unknown, so that the rules' sums fit in Soufflé's 32 bits."""

CONSTANTS = {
    *("arith.constant", "llvm.mlir.constant", "llvm.mlir.zero", "index.constant"),
    "stablehlo.constant",
}
COMPARISONS = {"arith.cmpi", "llvm.icmp", "stablehlo.compare"}
PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


def literal(form: Form) -> int | None:
    """The `integer`, unless it is too large."""
    number = form.integer
    return number if number is None or abs(number) < LARGEST_LITERAL else None


def literal_of(value: Value) -> int | None:
    """The `literal` of the op that gives `value`, if that is a constant."""
    owner = value.owner
    if isinstance(owner, Op) and owner.name in CONSTANTS and value is owner.results[0]:
        return literal(owner.form)
    return None


def is_zero(value: Value) -> bool:
    return isinstance(value.owner, Op) and value.owner.form.is_zero


def has_zero(layout: Layout) -> bool:
    """A constant zero of this type can be the result of a call."""
    return layout.kind not in ("pointer", "unknown") and layout.static


def member(layout: Layout, form: Form) -> tuple[int, Layout]:
    """The offset and type of the member that insertvalue or extractvalue names."""
    offset = 0
    for index in form.position:
        start, layout = layout.member(index)
        offset += start
    return offset, layout


@lru_cache(maxsize=4096)
def element_offset(form: Form) -> tuple[int, list[tuple[int, int]]]:
    """A getelementptr's constant offset, and the operand position and scale of each other index."""
    layout, indices = form.steps
    dynamic = range(1, indices.count(None) + 1)
    if layout is None:
        return 0, [(position, 0) for position in (*dynamic, len(dynamic) + 1)]
    total, scaled, positions = 0, [], iter(dynamic)
    for depth, index in enumerate(indices):
        if depth and layout.family == "struct":
            if index is None:
                raise Malformed("a struct index must be a constant")
            start, layout = layout.member(index)
            total += start
            continue
        layout = layout.member(0)[1] if depth else layout
        if index is None:
            scaled.append((next(positions), layout.stride))
        elif index and not layout.sized:
            scaled.append((len(dynamic) + 1, 0))
        else:
            total += index * layout.stride
    return total, scaled


def constant_offset(op: Op) -> int | None:
    """How far a getelementptr moves its pointer, if all its indices are constants."""
    total, indices = element_offset(op.form)
    for position, scale in indices:
        number = literal_of(op.operands[position]) if position < len(op.operands) else None
        if number is None:
            return None
        total += number * scale
    return total if op.operands else None
