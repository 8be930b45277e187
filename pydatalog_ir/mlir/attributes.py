"""The attributes that every `Form` has, read alike from the custom and the generic form."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import cast

from pydatalog_ir.ir.details import CONSTANTS, PREDICATES
from pydatalog_ir.ir.forms import LaidOutType, Signature, Steps
from pydatalog_ir.ir.ops import Op
from pydatalog_ir.ir.types import UNKNOWN, Layout
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.forms import ParsedForm, lazy
from pydatalog_ir.mlir.results import trailing_types
from pydatalog_ir.mlir.signatures import read_signature

_DYNAMIC_INDEX = -(1 << 31)
_NUMBER = re.compile(r"\s*\(?\s*(?:dense<)?(-?\d{1,30}|true|false)(?![\w.,])")
_ZERO = re.compile(
    r"\s*\(?\s*(?:dense<)?[\s\[(]*(?:(?:-?0\.0*(?:e[-+]?\d+)?|0x0+)[\s\[\](),]*)+(?:[>:]|$)"
)
_FLAGS = {"exact": r"\b(?:exact|isExact)\b", "nneg": r"\b(?:nneg|nonNeg)\b", "sret": r"llvm\.sret"}
_EFFECT = re.compile(r"(other|argMem|inaccessibleMem)\s*=\s*(\w+)")


class TextForm(ParsedForm):
    """Each attribute is read when it is first asked for."""

    def _constant(self) -> tuple[Layout, str]:
        """The type and the text of a constant's value."""
        if self.name not in (*CONSTANTS, "complex.constant") or not self.result_types:
            return UNKNOWN, ""
        written = self.attribute("value", lambda text: re.sub(r"^\s*\{[^{}]*\}", "", text))
        return cast(LaidOutType, self.result_types[0]).layout, self.resolve(written)

    @lazy
    def integer(self) -> int | None:
        layout, written = self._constant()
        scalar = layout.element or layout
        if scalar.kind not in ("int", "bool") or not scalar.bits:
            return None
        if self.name == "llvm.mlir.zero":
            return 0
        if not (match := _NUMBER.match(written)):
            return None
        number = int(match[1] == "true") if match[1].isalpha() else int(match[1])
        if scalar.bits < 32 and not scalar.text.startswith("u"):
            number %= 1 << scalar.bits
            if scalar.bits > 1 and number >> (scalar.bits - 1):
                number -= 1 << scalar.bits
        return number

    @lazy
    def is_zero(self) -> bool:
        layout, written = self._constant()
        return layout.kind == "float" and (
            self.name == "llvm.mlir.zero" or bool(_ZERO.match(written))
        )

    @lazy
    def predicate(self) -> str:
        if self.name == "stablehlo.compare":
            words = re.findall(r"\b(?:EQ|NE|LT|LE|GT|GE|UNSIGNED)\b", self.text)
            sign = "u" if "UNSIGNED" in words else "s"
            word = next((w.lower() for w in words if w != "UNSIGNED"), "")
            return word if word in ("", "eq", "ne") else sign + word
        written = self.attribute("predicate", lambda text: text.partition("%")[0])
        if numbers := syntax.integers(written):
            return PREDICATES[numbers[0]] if 0 <= numbers[0] < len(PREDICATES) else ""
        return next((word for word in re.findall(r"\w+", written) if word in PREDICATES), "")

    @lazy
    def mentions(self) -> Sequence[tuple[str, ...]]:
        found = re.findall(f"({syntax.SYMBOL_PATH})|{syntax.STRING}", self.text * self.refers)
        return [syntax.symbol_path(path) for path in found if path]

    @lazy
    def flags(self) -> Collection[str]:
        return [flag for flag, pattern in _FLAGS.items() if re.search(pattern, self.text)]

    @lazy
    def cases(self) -> Sequence[int]:
        if not self.generic:
            return [int(n) for n in re.findall(r"(-?\d{1,30})\s*:\s*\^", self.text)]
        return syntax.integers(syntax.group(self.attributes.get("case_values", ""), "<"))

    @lazy
    def position(self) -> Sequence[int]:
        key = "mask" if self.name == "llvm.shufflevector" else "position"
        return syntax.integers(self.attribute(key, lambda text: syntax.group(text, "[")))

    @lazy
    def steps(self) -> Steps:
        written = self.attribute(
            "elem_type", lambda text: "".join(syntax.items(trailing_types(text))[1:])
        )
        element = self.types.parse(written) if written else None
        if self.generic:
            raw = syntax.integers(self.attributes.get("rawConstantIndices", ""))
            return Steps(element, [None if number == _DYNAMIC_INDEX else number for number in raw])
        listed = syntax.items(syntax.group(self.text, "["))
        return Steps(element, [next(iter(syntax.integers(item)), None) for item in listed])

    @lazy
    def keywords(self) -> Collection[str]:
        if not self.generic:
            return set(re.findall(r"\w+", self.text.partition("@")[0]))
        key = "linkage" if self.name.startswith("llvm.") else "sym_visibility"
        return {*re.findall(r"\w+", self.attributes.get(key, "")), *self.attributes}

    @lazy
    def words(self) -> Collection[str]:
        """Those that it passes through to LLVM count too."""
        passed = syntax.items(syntax.group(self.attributes.get("passthrough", ""), "["))
        keys = (syntax.items(syntax.group(item, "[") or item)[:1] for item in passed)
        return [*self.attributes, *(syntax.unquote(key) for found in keys for key in found)]

    @lazy
    def signature(self) -> Signature:
        return read_signature(self) if self.prototype is self else self.prototype.signature

    @lazy
    def effects(self) -> Mapping[str, str]:
        stated = self.attributes.get("memory_effects") or self.attributes.get("memory", "")
        return dict(_EFFECT.findall(self.resolve(stated)))

    def _initial_value(self) -> str:
        return syntax.group(self.text, "(", syntax.SYMBOL).strip()

    @lazy
    def held(self) -> Layout:
        if self.generic:
            written = self.attributes.get("global_type") or self.attributes.get("type", "")
        else:
            written = trailing_types(self.text.partition(" = dense")[0])
            written = written or "i8" * self._initial_value().startswith('"')
        return self.types.parse(written) if written else UNKNOWN

    @lazy
    def initialized(self) -> bool:
        if self.generic:
            return "value" in self.attributes or "initial_value" in self.attributes
        return bool(self._initial_value()) or "=" in syntax.outline(self.text)

    @lazy
    def address_space(self) -> int:
        return next(iter(syntax.integers(self.attributes.get("addr_space", ""))), 0)

    @lazy
    def shadow(self) -> tuple[str, ...]:
        written = self.attributes.get("enzyme_shadow") or self.attributes.get("enzyme.shadow")
        return (syntax.symbol_path(written) or (syntax.unquote(written),)) if written else ()


class TextOp(Op):
    """Its position is the offset at which its text starts, result names included."""

    form: TextForm
    end: int
    loc: str = ""
    """The inside of its `loc(...)`."""
    region_spans: tuple[tuple[int, int], ...] = ()


def text_op(op: Op) -> TextOp:
    """For an op that only MLIR text can hold, or that is known to have come from there."""
    assert isinstance(op, TextOp)
    return op
