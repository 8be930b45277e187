"""The attributes that the facts need, read alike from the custom and the generic form."""

from __future__ import annotations

import re
from typing import cast

from pydatalog_ir.reader import syntax
from pydatalog_ir.reader.forms import Form, TextType, once
from pydatalog_ir.reader.ir import Module, TextOp, Value
from pydatalog_ir.reader.results import trailing_types
from pydatalog_ir.reader.syntax import Malformed
from pydatalog_ir.reader.types import Layout

LARGEST_LITERAL = 1 << 30
LARGEST_OFFSET = 1 << 24
"""Larger numbers count as unknown, so that the rules' sums fit in Soufflé's 32 bits."""

CONSTANTS = {
    *("arith.constant", "llvm.mlir.constant", "llvm.mlir.zero", "index.constant"),
    "stablehlo.constant",
}
COMPARISONS = {"arith.cmpi", "llvm.icmp", "stablehlo.compare"}

_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_DYNAMIC_INDEX = -(1 << 31)
_NUMBER = re.compile(r"\s*\(?\s*(?:dense<)?(-?\d{1,30}|true|false)(?![\w.,])")


def literal(form: Form, module: Module) -> int | None:
    """The `integer`, unless it is too large."""
    number = integer(form, module)
    return number if number is None or abs(number) < LARGEST_LITERAL else None


@once
def integer(form: Form, module: Module) -> int | None:
    """An integer constant, or the value of a splat. It is signed, but `true` is 1."""
    layout = cast(TextType, form.result_types[0]).layout
    scalar = layout.element or layout
    if scalar.kind not in ("int", "bool") or not scalar.bits:
        return None
    if form.name == "llvm.mlir.zero":
        return 0
    written = form.attribute("value", lambda text: re.sub(r"^\s*\{[^{}]*\}", "", text))
    if not (match := _NUMBER.match(module.resolve(written))):
        return None
    number = int(match[1] == "true") if match[1].isalpha() else int(match[1])
    if scalar.bits < 32 and not scalar.text.startswith("u"):
        number %= 1 << scalar.bits
        if scalar.bits > 1 and number >> (scalar.bits - 1):
            number -= 1 << scalar.bits
    return number


def literal_of(value: Value, module: Module) -> int | None:
    """The `literal` of the op that gives `value`, if that is a constant."""
    owner = value.owner
    if isinstance(owner, TextOp) and owner.name in CONSTANTS and value is owner.results[0]:
        return literal(owner.form, module)
    return None


@once
def predicate(form: Form) -> str:
    """An integer comparison's predicate, in LLVM's words; empty if it is not one."""
    if form.name == "stablehlo.compare":
        words = re.findall(r"\b(?:EQ|NE|LT|LE|GT|GE|UNSIGNED)\b", form.text)
        sign = "u" if "UNSIGNED" in words else "s"
        word = next((w.lower() for w in words if w != "UNSIGNED"), "")
        return word if word in ("", "eq", "ne") else sign + word
    written = form.attribute("predicate", lambda text: text.partition("%")[0])
    if numbers := syntax.integers(written):
        return _PREDICATES[numbers[0]] if 0 <= numbers[0] < len(_PREDICATES) else ""
    return next((word for word in re.findall(r"\w+", written) if word in _PREDICATES), "")


@once
def symbol_paths(form: Form) -> list[tuple[str, ...]]:
    """Every symbol that an op names, in any attribute."""
    found = re.findall(f"({syntax.SYMBOL_PATH})|{syntax.STRING}", form.text)
    return [syntax.symbol_path(path) for path in found if path]


def case_values(form: Form, tested: Layout) -> list[int] | None:
    """The value that leads to each successor of a switch after the default one."""
    if not form.generic:
        found = [int(n) for n in re.findall(r"(-?\d{1,30})\s*:\s*\^", form.text)]
    else:
        found = syntax.integers(syntax.group(form.attributes.get("case_values", ""), "<"))
    limit = min(1 << max(tested.bits - 1, 7), LARGEST_LITERAL)  # Signed or not, these read alike.
    fits = len(found) == len(form.successors) - 1 and all(0 <= n < limit for n in found)
    return found if fits else None


@once
def bracketed(form: Form) -> list[int]:
    """The position of a member, or the mask of a shuffle."""
    key = "mask" if form.name == "llvm.shufflevector" else "position"
    return syntax.integers(form.attribute(key, lambda text: syntax.group(text, "[")))


def member(layout: Layout, form: Form) -> tuple[int, Layout]:
    """The offset and type of the member that insertvalue or extractvalue names."""
    offset = 0
    for index in bracketed(form):
        start, layout = layout.member(index)
        offset += start
    return offset, layout


@once
def element_offset(form: Form, module: Module) -> tuple[int, list[tuple[int, int]]]:
    """A getelementptr's constant offset, and the operand position and scale of each other index."""
    written = form.attribute(
        "elem_type", lambda text: "".join(syntax.items(trailing_types(text))[1:])
    )
    indices: list[int | None]
    if form.generic:
        raw = syntax.integers(form.attributes.get("rawConstantIndices", ""))
        indices = [None if number == _DYNAMIC_INDEX else number for number in raw]
    else:
        listed = syntax.items(syntax.group(form.text, "["))
        indices = [next(iter(syntax.integers(item)), None) for item in listed]
    dynamic = range(1, indices.count(None) + 1)
    if not written:
        return 0, [(position, 0) for position in (*dynamic, len(dynamic) + 1)]
    layout, positions = module.types.parse(written), iter(dynamic)
    total, scaled = 0, []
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


def constant_offset(op: TextOp, module: Module) -> int | None:
    """How far a getelementptr moves its pointer, if all its indices are constants."""
    total, indices = element_offset(op.form, module)
    for position, scale in indices:
        number = literal_of(op.operands[position], module) if position < len(op.operands) else None
        if number is None:
            return None
        total += number * scale
    return total if op.operands else None


@once
def affine_subscripts(form: Form, module: Module) -> list[tuple[int | None, int | None]]:
    """For each subscript of an affine access: its constant, or which index operand it is."""
    if form.generic:
        body = syntax.group(module.resolve(form.attributes.get("map", "")), "<")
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


def linalg_inputs(form: Form, operands: int) -> int:
    """How many of a linalg op's operands are `ins`."""
    if not form.generic:
        return syntax.group(form.text, "(", r"\bins").count("%")
    sizes = form.attributes.get("operandSegmentSizes") or form.attributes.get(
        "operand_segment_sizes"
    )
    if sizes and (counts := syntax.integers(sizes)):
        return counts[0]
    return operands // 2 if form.name == "linalg.reduce" else operands - 1


def permutations(form: Form, module: Module) -> list[bool]:
    """Which of a linalg op's indexing maps visit each element exactly once."""
    listed = module.resolve(form.attributes.get("indexing_maps", ""))
    found = []
    for item in syntax.items(syntax.group(listed, "[")):
        sides = syntax.groups(syntax.group(module.resolve(item), "<"), "(")
        found.append(
            len(sides) == 2 and sorted(syntax.items(sides[0])) == sorted(syntax.items(sides[1]))
        )
    return found
