"""What the analysis needs of a type: what it can hold, and where its parts lie in memory."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from math import prod
from typing import Literal

from pydatalog_ir.errors import Malformed
from pydatalog_ir.words import excerpt

Kind = Literal["float", "int", "bool", "pointer", "unknown"]

MAX_LANES = 64
"""An aggregate with more scalar parts than this is followed as one value."""
MAX_VECTOR_LANES = 16

_NOISE = re.compile(r'("(?:[^"\\\n]|\\.)*+")|\s+|!llvm\.')
"""What may differ between two spellings of one type, outside their strings."""


class Layout:
    """One type. `family` is its keyword (`tensor`, `struct`, ...), or empty for a scalar."""

    def __init__(self, text: str, kind: Kind, size: int = 0, family: str = "") -> None:
        self.text = text
        self.kind = kind
        self.size = size
        """In bytes; 0 when it is not known."""
        self.sized = size > 0
        self.family = family
        self.bits = 0
        self.align = 1 << max(size - 1, 0).bit_length()
        self.element: Layout | None = None
        self.shape: tuple[int | None, ...] = ()
        """None is a dynamic extent. An unranked type has one."""
        self.fields: tuple[tuple[int, Layout], ...] = ()
        """The offset and type of each member of a struct."""
        self.lanes: tuple[tuple[int, Layout], ...] = ((0, self),)
        """The offset and type of each part that is followed on its own."""
        self.strides: tuple[int | None, ...] = ()
        self.offset: int | None = 0
        """With `strides`, a memref's layout, in elements."""
        self.holds_float = kind in ("float", "unknown")

    @property
    def stride(self) -> int:
        """The distance between two of these in an array."""
        return -(-self.size // self.align) * self.align

    @property
    def static(self) -> bool:
        return None not in self.shape

    def member(self, index: int) -> tuple[int, Layout]:
        """The offset and type of one field or element."""
        if self.family == "struct" and 0 <= index < len(self.fields):
            return self.fields[index]
        if self.family in ("array", "vector") and self.element:
            return index * self.element.stride, self.element
        raise Malformed(f"{excerpt(self.text)} has no member {index}")

    def same_as(self, other: Layout) -> bool:
        return self is other or _NOISE.sub(r"\1", self.text) == _NOISE.sub(r"\1", other.text)


UNKNOWN = Layout("?", "unknown")
"""The type of a value whose op does not show it."""


def widest(kinds: Iterable[Kind]) -> Kind:
    order: tuple[Kind, ...] = ("bool", "float", "int", "unknown", "pointer")
    return max(kinds, key=order.index, default="bool")


class Types(ABC):
    """The types of one module. Asking twice for one type gives the same `Layout`."""

    most_lanes = 1
    """How many lanes the widest of them has."""

    @abstractmethod
    def array(self, count: int, element: Layout) -> Layout: ...

    @abstractmethod
    def struct(self, members: Sequence[Layout]) -> Layout: ...


def number_layout(text: str, kind: Kind, bits: int) -> Layout:
    layout = Layout(text, kind, -(-bits // 8))
    layout.bits = bits
    return layout


def shaped_layout(text: str, family: str, element: Layout, shape: Sequence[int | None]) -> Layout:
    """Of the families, only an array and a vector of a fixed length get a size and lanes."""
    layout = Layout(text, element.kind, 0, family)
    layout.element, layout.shape = element, tuple(shape)
    layout.holds_float = element.holds_float
    if family in ("array", "vector") and layout.static:
        count = prod(extent or 0 for extent in shape)
        layout.size, layout.sized = count * element.stride, element.sized
        packed = family == "vector" and element.bits % 8 != 0
        if packed:
            layout.size = -(-count * element.bits // 8)
        whole = 1 << max(layout.size - 1, 0).bit_length()
        layout.align = whole if family == "vector" else element.align
        most = MAX_VECTOR_LANES if family == "vector" else MAX_LANES
        if len(shape) == 1 and count <= most and not packed:
            _split(layout, [layout.member(index) for index in range(count)])
    return layout


def struct_layout(text: str, members: Sequence[Layout], packed: bool) -> Layout:
    layout = Layout(text, widest(member.kind for member in members), 0, "struct")
    layout.holds_float = any(member.holds_float for member in members)
    fields, end = [], 0
    for member in members:
        align = 1 if packed else member.align
        start = -(-end // align) * align
        fields.append((start, member))
        end = start + member.stride
        layout.align = max(layout.align, align)
    layout.fields, layout.size = tuple(fields), end
    layout.sized = all(member.sized for member in members)
    layout.size = layout.stride
    _split(layout, fields)
    return layout


def _split(layout: Layout, members: list[tuple[int, Layout]]) -> None:
    if 0 < sum(len(member.lanes) for _, member in members) <= MAX_LANES:
        layout.lanes = tuple(
            (start + offset, part) for start, member in members for offset, part in member.lanes
        )
