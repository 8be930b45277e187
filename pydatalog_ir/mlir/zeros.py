"""The constant that stands in for a derivative that is always zero."""

from __future__ import annotations

from pydatalog_ir.ir.details import has_zero
from pydatalog_ir.ir.types import Layout


def zero_of(layout: Layout) -> str | None:
    """The op, as `name text`, whose result is a zero of this type; None if there is no such op."""
    if not has_zero(layout):
        return None
    if layout.family in ("struct", "array"):
        return f"llvm.mlir.zero : {layout.text}"
    if layout.family == "complex":
        part = layout.element
        if part is None or part.kind != "float":
            return None
        return f"complex.constant [0.0 : {part.text}, 0.0 : {part.text}] : {layout.text}"
    scalar = layout.element if layout.family in ("tensor", "vector") else layout
    if scalar is None or scalar.family not in ("", "complex"):
        return None
    number = "0.0" if scalar.kind == "float" else "0"
    signless = not scalar.text.startswith(("ui", "si"))
    if scalar is layout:
        return f"arith.constant {number} : {layout.text}" if signless else None
    if not signless and layout.family != "tensor":
        return None
    element = f"({number}, {number})" if scalar.family == "complex" else number
    return f"{'arith' if signless else 'stablehlo'}.constant dense<{element}> : {layout.text}"
