"""Reads the text of a type."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pydatalog_ir import limits
from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.types import (
    Kind,
    Layout,
    Types,
    number_layout,
    shaped_layout,
    struct_layout,
    widest,
)
from pydatalog_ir.mlir import syntax
from pydatalog_ir.words import excerpt

_FLOAT = re.compile(r"(?:bf|tf|f)(16|32|64|80|128)|f([468])E\w+|(?:ppc_fp)(128)")
_INTEGER = re.compile(r"[su]?i(\d{1,8})")
_HEAD = re.compile(r"(!?[A-Za-z_][\w.$-]*)\s*(?:<(.*)>)?", re.DOTALL)
_DIMENSION = re.compile(r"\s*(\d{1,19}|\?|\*|\[\d+\])\s*x")
_ALIAS = re.compile(rf"{syntax.STRING}|(![A-Za-z_][\w$-]*+)(?![.<])")
_OPAQUE = {"none", "void", "token", "metadata", "label", "func", "target", "x86_amx", "x86_mmx"}


class TextTypes(Types):
    """The types of one module, under its aliases and its data layout."""

    def __init__(self, text: str) -> None:
        self._known: dict[str, Layout] = {}
        self._aliases: dict[str, str] = {}
        self._entries: dict[str, list[int]] = {}
        self._depth = 0
        if (start := text.find("#dlti.dl_spec<")) >= 0:
            entry = r"([if]\d+|!llvm\.ptr(?:<\d+>)?)\s*[=,]\s*dense<([^>]*)>\s*:\s*vector<[234]x"
            for name, numbers in re.findall(entry, text[start : start + 8192]):
                self._entries.setdefault(name, syntax.integers(numbers) or [64])

    def define(self, alias: str, text: str) -> None:
        self._aliases[alias] = self.parse(text).text

    def array(self, count: int, element: Layout) -> Layout:
        return self.parse(f"!llvm.array<{count} x {element.text}>")

    def struct(self, members: Sequence[Layout]) -> Layout:
        return self.parse(f"!llvm.struct<({', '.join(member.text for member in members)})>")

    def parse(self, text: str) -> Layout:
        if (layout := self._known.get(text)) is None:
            if self._depth > limits.BRACKET_DEPTH:
                raise Malformed(f"types nest deeper than the limit of {limits.BRACKET_DEPTH}")
            self._depth += 1
            try:
                layout = self._known[text] = self._parse(self._expand(text.strip()))
            finally:
                self._depth -= 1
            self.most_lanes = max(self.most_lanes, len(layout.lanes))
        return layout

    def parse_list(self, text: str) -> list[Layout]:
        """`a, b` or `(a, b)`, where a type may carry attributes."""
        text = text.strip()
        if re.fullmatch(r"\( *\)", syntax.outline(text)):
            text = text[1:-1]
        return [self.parse(without_attributes(item)) for item in syntax.items(text)]

    def _expand(self, text: str) -> str:
        size = len(text)

        def replace(match: re.Match[str]) -> str:
            nonlocal size
            if match[1] and match[1] not in self._aliases:
                raise Malformed(f"the type alias {excerpt(match[1])} is not defined")
            found = self._aliases[match[1]] if match[1] else match[0]
            if (size := size + len(found)) > limits.TYPE_CHARACTERS:
                raise Malformed(f"a type is over the limit of {limits.TYPE_CHARACTERS} characters")
            return found

        return _ALIAS.sub(replace, text) if "!" in text else text

    def _parse(self, text: str) -> Layout:
        if text.startswith("(") and "->" in syntax.outline(text):
            return Layout(text, "pointer", 8, "function")
        head = _HEAD.fullmatch(text)
        if not head or not re.fullmatch(r"[^<]*(< *>)?", syntax.outline(text)):
            raise Malformed(f"expected a type, found '{excerpt(text)}'")
        name, body = head[1].removeprefix("!llvm."), head[2]
        if name == "ptr":
            space = f"<{body}>" if body and body.isdigit() else ""
            entry = self._entries.get(f"!llvm.ptr{space}") or self._entries.get("!llvm.ptr", [64])
            return Layout(text, "pointer", max(entry[0] // 8, 1))
        if body is not None and name in ("tensor", "memref", "vector", "vec", "array"):
            return self._shaped(text, "vector" if name == "vec" else name, body)
        if body is not None and name == "struct":
            return self._struct(text, body)
        if body is not None and name in ("complex", "tuple"):
            parts = self.parse_list(body) if body.strip() else []
            layout = Layout(text, widest(part.kind for part in parts), 0, name)
            layout.holds_float = any(part.holds_float for part in parts)
            if name == "complex" and parts:
                layout.element = parts[0]
                layout.size, layout.align = 2 * parts[0].stride, parts[0].align
                layout.sized = parts[0].sized
            return layout
        if text.startswith("!") or name in _OPAQUE:
            return Layout(text, "unknown")
        return self._scalar(text)

    def _scalar(self, text: str) -> Layout:
        kind: Kind
        if match := _FLOAT.fullmatch(text):
            kind, bits = "float", int(match[1] or match[2] or match[3])
        elif match := _INTEGER.fullmatch(text):
            kind, bits = "bool" if match[1] == "1" else "int", int(match[1])
        elif text == "index":
            kind, bits = "int", 64
        else:
            raise Malformed(f"expected a type, found '{excerpt(text)}'")
        layout = number_layout(text, kind, bits)
        if text in self._entries:
            layout.align = max(self._entries[text][0] // 8, 1)
        return layout

    def _shaped(self, text: str, family: str, body: str) -> Layout:
        shape: list[int | None] = []
        position = 0
        while match := _DIMENSION.match(body, position):
            shape.append(int(match[1]) if match[1].isdigit() else None)
            position = match.end()
        element_text, *extras = syntax.items(body[position:]) or [""]
        layout = shaped_layout(text, family, self.parse(element_text), shape)
        if family == "memref":
            layout.kind, layout.size, layout.align, layout.sized = "pointer", 8, 8, True
            _lay_out_memref(layout, extras, ranked="*" not in body[:position])
        return layout

    def _struct(self, text: str, body: str) -> Layout:
        lists = syntax.groups(body, "(")
        if not lists:
            return Layout(text, "unknown", 0, "struct")
        members = [self.parse(item) for item in syntax.items(lists[0])]
        return struct_layout(text, members, "packed" in syntax.outline(body))


def without_attributes(text: str) -> str:
    """A type without the dictionary or the location that follows it."""
    end = re.search(r"\{|\bloc\(", syntax.outline(text))
    return text[: end.start()].strip() if end else text


def _lay_out_memref(layout: Layout, extras: list[str], ranked: bool) -> None:
    def known(number: str) -> int | None:
        return next(iter(syntax.integers(number)), None)

    first = extras[0] if extras else ""
    if first.startswith("strided"):
        body = syntax.group(first, "<")
        layout.strides = tuple(map(known, syntax.items(syntax.group(body, "["))))
        layout.offset = known(body.rpartition("offset")[2]) if "offset" in body else 0
    elif not ranked or re.match(r"affine_map|offset|#[\w$-]+$", first):
        layout.offset = None
    else:
        strides: list[int | None] = [1]
        for extent in reversed(layout.shape[1:]):
            last = strides[-1]
            strides.append(None if extent is None or last is None else extent * last)
        layout.strides = tuple(reversed(strides))[: len(layout.shape)]
