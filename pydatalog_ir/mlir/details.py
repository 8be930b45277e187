"""The attributes of the ops that only MLIR has, in the custom and the generic form."""

from __future__ import annotations

import re
from functools import lru_cache

from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.attributes import TextForm


@lru_cache(maxsize=4096)
def affine_subscripts(form: TextForm) -> list[tuple[int | None, int | None]]:
    """For each subscript of an affine access: its constant, or which index operand it is."""
    if form.generic:
        body = syntax.group(form.resolve(form.attributes.get("map", "")), "<")
        inputs, _, outputs = body.partition("->")
        names = re.findall(r"\w+", inputs)
        listed = syntax.items(syntax.group(outputs, "("))
    else:
        inside = syntax.group(form.text, "[")
        names = re.findall(r"%\d+", inside)
        listed = [re.sub(r"^symbol\((%\d+)\)$", r"\1", item) for item in syntax.items(inside)]
    return [
        (
            int(item) if re.fullmatch(r"-?\d{1,30}", item) else None,
            names.index(item) if item in names else None,
        )
        for item in listed
    ]


def linalg_inputs(form: TextForm, operands: int) -> int:
    """How many of a linalg op's operands are `ins`."""
    if not form.generic:
        return syntax.group(form.text, "(", r"\bins").count("%")
    sizes = form.attributes.get("operandSegmentSizes") or form.attributes.get(
        "operand_segment_sizes"
    )
    if sizes and (counts := syntax.integers(sizes)):
        return counts[0]
    return operands // 2 if form.name == "linalg.reduce" else operands - 1


def permutations(form: TextForm) -> list[bool]:
    """Which of a linalg op's indexing maps visit each element exactly once."""
    listed = form.resolve(form.attributes.get("indexing_maps", ""))
    found = []
    for item in syntax.items(syntax.group(listed, "[")):
        sides = syntax.groups(syntax.group(form.resolve(item), "<"), "(")
        found.append(
            len(sides) == 2 and sorted(syntax.items(sides[0])) == sorted(syntax.items(sides[1]))
        )
    return found
