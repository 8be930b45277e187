"""What an op's text says, apart from the names in it. Ops that read alike share one Form."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any, Self, TypeVar, cast

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.forms import Form, is_for_enzyme, is_function, type_of
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.results import result_types, trailing_types
from pydatalog_ir.mlir.types import TextTypes
from pydatalog_ir.words import excerpt

T = TypeVar("T")

_STRING = re.compile(syntax.STRING)
_VALUE = re.compile(r"%(\d+)")
_SUCCESSOR = re.compile(r"\^(\d+)\s*(\([^:)]*)?")
_SWAPPED = ("llvm.insertvalue", "llvm.insertelement", "llvm.intr.vacopy", "omp.atomic.read")
_SYMBOL_KEYS = ("callee", "fn", "global_name", "kernel", "name", "value")
_TARGET_KEYS = ("call_target_name", "intrin")
_ENDS_IN_A_CLAUSE = ("omp.wsloop", "omp.task", "omp.teams")
_STOPS_SHORT = re.compile(r"(?:[,:=]|->|\battributes)$")
_NEEDS_TYPES = re.compile(r"(?:llvm|memref|affine|vector)\.store|(?:func|llvm)\.call")
_DEFINES_SYMBOL = re.compile(
    r".*\.(?:func|global)|llvm\.mlir\.(?:alias|ifunc)|llvm\.comdat(?:_selector)?|gpu\.module"
)


def lazy(read: Callable[[Any], T]) -> T:
    """A `cached_property`, which a type checker takes for the plain attribute that it overrides."""
    return cast(T, cached_property(read))


class ParsedForm(Form):
    """The meaning of `text`, in which the n-th value or label is written `%n` or `^n`."""

    def __init__(
        self,
        name: str,
        text: str,
        results: int,
        bound: Collection[int],
        types: TextTypes,
        aliases: Mapping[str, str],
    ) -> None:
        self.types, self.aliases = types, aliases
        self.generic = name.startswith('"')
        self.name = name.strip('"')
        self.text = text
        self.prototype = self
        """The form that this one differs from only in the symbol or the float that starts it."""
        self.result_types = tuple(map(type_of, result_types(name, text, results, types)))
        code = _STRING.sub("", text)
        successors = _SUCCESSOR.findall(code)
        self.successors = tuple([int(number) for number, _ in successors])
        """The occurrence of each successor's label."""
        self.forwarded = tuple([inside.count("%") for _, inside in successors if not self.generic])
        operands = [n for n in map(int, _VALUE.findall(code)) if n not in bound]
        self.operands = tuple(self._in_generic_order(operands))
        """The occurrence of each operand."""
        self.defines = self._defined_symbol()
        self.for_enzyme = self.name.startswith("enzyme.") or is_for_enzyme(text)
        self.refers = "@" in text
        """It may name a symbol."""
        self._check()

    def variant(self, placeholder: str, word: str) -> Self:
        """This form, with a symbol or a float in the place of its `placeholder`."""
        form = object.__new__(type(self))
        form.__dict__.update(self.__dict__)
        form.text = self.text.replace(placeholder, word, 1)
        if word[0] == "@":
            form.symbol = (name := word[1:].strip('"'),)
            form.defines = self.defines and name
            form.for_enzyme = self.for_enzyme or is_for_enzyme(name)
        return form

    def _in_generic_order(self, operands: list[int]) -> list[int]:
        if self.name in ("llvm.call", "llvm.invoke", "llvm.call_intrinsic"):
            return operands[: len(operands) - self._bundled()]
        if self.generic and self.name in _ENDS_IN_A_CLAUSE:
            # As in the custom form, the variables that the region has copies of are put last.
            last = sum(syntax.integers(self.attributes.get("operandSegmentSizes", ""))[-1:])
            return operands[len(operands) - last :] + operands[: len(operands) - last]
        if self.generic:
            return operands
        if is_function(self.name):
            return []
        if self.name in _SWAPPED:
            return operands[1::-1] + operands[2:]
        if self.name == "stablehlo.reduce":
            return operands[::2] + operands[1::2]
        return operands

    def _bundled(self) -> int:
        """Operand bundles are hints to the optimizer. They come last, and are left out."""
        if self.generic:
            return sum(syntax.integers(self.attributes.get("op_bundle_sizes", "")))
        return _STRING.sub("", syntax.group(self.text, "[")).count("%")

    def _defined_symbol(self) -> str | None:
        if "sym_name" in self.text and (name := self.attributes.get("sym_name")):
            return syntax.unquote(name)
        if not self.generic and (_DEFINES_SYMBOL.fullmatch(self.name) or "module" in self.name):
            return self.symbol[0] if self.symbol else None
        return None

    def _check(self) -> None:
        name = excerpt(self.name)
        if _DEFINES_SYMBOL.fullmatch(self.name) and self.defines is None:
            raise Malformed(f"expected a symbol name such as @f after {name}")
        if self.generic:
            if not self.text.lstrip().startswith("("):
                raise Malformed(f"expected '(' and the operands after \"{name}\"")
        elif is_function(self.name) and "(" not in syntax.outline(self.text):
            raise Malformed(f"expected '(' and the arguments of this {name}")
        elif _NEEDS_TYPES.fullmatch(self.name) and not trailing_types(self.text):
            raise Malformed(f"expected ': types' at the end of {name}")
        if _STOPS_SHORT.search(self.text.rstrip()[-16:]):
            raise Malformed(f"this {name} stops short")

    @cached_property
    def attributes(self) -> dict[str, str]:
        """Properties and attributes, as text."""
        if self.prototype is not self:
            return self.prototype.attributes
        found: dict[str, str] = {}
        flat = syntax.outline(self.text)
        for match in re.finditer(r"(?<![\w<])<( *)>|(?<!= )\{( *)\}", flat):
            inside = self.text[slice(*match.span(match.lastindex or 0))].strip()
            found |= syntax.entries(syntax.group(inside, "{") if inside[:1] == "{" else inside)
        return found

    @lazy
    def symbol(self) -> tuple[str, ...]:
        if not self.generic:
            flat = syntax.outline(self.text)
            if match := re.search(syntax.SYMBOL_PATH, flat):
                return syntax.symbol_path(self.text[slice(*match.span())])
            if self.name == "llvm.call_intrinsic" and (match := re.search(syntax.STRING, flat)):
                return (syntax.unquote(self.text[slice(*match.span())]),)
        for key in _SYMBOL_KEYS:
            if self.attributes.get(key, "").startswith("@"):
                return syntax.symbol_path(self.attributes[key])
        targets = (self.attributes[key] for key in _TARGET_KEYS if key in self.attributes)
        return tuple(map(syntax.unquote, targets))

    def resolve(self, text: str) -> str:
        """An attribute's text, looking through an alias."""
        return self.aliases.get(text, text)

    def attribute(self, key: str, custom: Callable[[str], str]) -> str:
        """An attribute that the custom form writes in a place of its own."""
        return self.attributes.get(key, "") if self.generic else custom(self.text).strip()
