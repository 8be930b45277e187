"""The layouts of LLVM's types, under the module's data layout."""

from __future__ import annotations

from collections.abc import Sequence

from pydatalog_ir.graphs import closure
from pydatalog_ir.ir.types import Layout, Types, number_layout, shaped_layout, struct_layout
from pydatalog_ir.llvm.library import counted
from pydatalog_ir.llvm.native import Native

VOID, INTEGER, FUNCTION, STRUCT, ARRAY, POINTER, VECTOR, METADATA = 0, 8, 9, 10, 11, 12, 13, 14
_SCALABLE_VECTOR = 17
_FLOAT_BITS = {1: 16, 2: 32, 3: 64, 4: 80, 5: 128, 6: 128, 18: 16}
"""These numbers are those of `LLVMTypeKind`."""


class NativeTypes(Types):
    """A layout's text is the type as LLVM spells it. `array` and `struct` need no LLVM."""

    def __init__(self, native: Native) -> None:
        self._native, self._api = native, native.api
        self._data_layout = native.api.GetModuleDataLayout(native.handle)
        self._layouts: dict[int, Layout] = {}
        self._by_text: dict[str, Layout] = {}
        self._handles: dict[str, int] = {}

    def array(self, count: int, element: Layout) -> Layout:
        return self._unique(shaped_layout(f"[{count} x {element.text}]", "array", element, [count]))

    def struct(self, members: Sequence[Layout]) -> Layout:
        text = f"{{ {', '.join(member.text for member in members)} }}"
        return self._unique(struct_layout(text, members, packed=False))

    def _unique(self, layout: Layout) -> Layout:
        self.most_lanes = max(self.most_lanes, len(layout.lanes))
        return self._by_text.setdefault(layout.text, layout)

    def layout(self, type: int) -> Layout:
        if (found := self._layouts.get(type)) is None:
            found = self._layouts[type] = self._unique(self._new_layout(type))
            self._handles[found.text] = type
        return found

    def handle(self, layout: Layout) -> int:
        """For a layout that `layout` gave, or for an array or a struct of such."""
        if layout.text not in self._handles:
            api = self._api
            if layout.element:
                made = api.ArrayType(self.handle(layout.element), layout.shape[0])
            else:
                members = [self.handle(field) for _, field in layout.fields]
                made = api.StructTypeInContext(self._native.context, *counted(members), False)
            self._handles[layout.text] = made
        return self._handles[layout.text]

    def _members(self, type: int) -> list[int]:
        count = self._api.CountStructElementTypes(type)
        return [self._api.StructGetTypeAtIndex(type, n) for n in range(count)]

    def _new_layout(self, type: int) -> Layout:
        api, kind = self._api, self._api.GetTypeKind(type)
        if kind == ARRAY:
            return self.array(
                api.GetArrayLength(type) % (1 << 32), self.layout(api.GetElementType(type))
            )
        if kind == STRUCT:
            return self._struct(type)
        text = api.message(api.PrintTypeToString(type))
        if kind in (VECTOR, _SCALABLE_VECTOR):
            count = api.GetVectorSize(type) if kind == VECTOR else None
            layout = shaped_layout(text, "vector", self.layout(api.GetElementType(type)), [count])
        elif kind == POINTER:
            layout = Layout(text, "pointer", api.ABISizeOfType(self._data_layout, type))
        elif kind == INTEGER:
            bits = api.GetIntTypeWidth(type)
            layout = number_layout(text, "bool" if bits == 1 else "int", bits)
        elif kind in _FLOAT_BITS:
            layout = number_layout(text, "float", _FLOAT_BITS[kind])
        else:
            return Layout(text, "unknown")
        layout.align = api.ABIAlignmentOfType(self._data_layout, type)
        return layout

    def _struct(self, type: int) -> Layout:
        api = self._api
        name, packed = api.GetStructName(type), api.IsPackedStruct(type)
        members = [*map(self.layout, self._members(type))]
        text = f"{{ {', '.join(member.text for member in members)} }}"
        text = f"%{name.decode(errors='replace')}" if name else f"<{text}>" if packed else text
        if api.IsOpaqueStruct(type):
            return Layout(text, "unknown", 0, "struct")
        return struct_layout(text, members, packed)

    def leads_to_no_float(self, type: int) -> bool:
        """It is a typed pointer to integers or to code. Enzyme takes such an argument as const."""
        api = self._api

        def inside(outer: int) -> list[int]:
            kind = api.GetTypeKind(outer)
            if kind in (ARRAY, VECTOR) or (kind == POINTER and not api.PointerTypeIsOpaque(outer)):
                return [api.GetElementType(outer)]
            return self._members(outer) if kind == STRUCT else []

        if api.GetTypeKind(type) != POINTER or api.PointerTypeIsOpaque(type):
            return False
        return not any(api.GetTypeKind(each) in _FLOAT_BITS for each in closure([type], inside))
