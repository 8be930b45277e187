"""The values of one region: what its instructions define, and ops for the constants it uses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydatalog_ir.ir import Module, Op, OpBlock, Value
from pydatalog_ir.llvm.forms import Forms, NativeForm
from pydatalog_ir.llvm.library import OPCODES, Kind
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.types import NativeTypes

_LARGEST_INDEX = 1 << 28
"""A larger constant index stays an operand."""
_PLAIN = {
    **{Kind.UNDEF: "mlir.undef", Kind.POISON: "mlir.poison", Kind.BLOCK_ADDRESS: "blockaddress"},
    **dict.fromkeys((Kind.NULL, Kind.ZERO), "mlir.zero"),
}


class Shared(NamedTuple):
    """What all the regions of a module are read with."""

    native: Native
    module: Module
    types: NativeTypes
    forms: Forms
    names: Mapping[int, str]
    """The name of each symbol."""


class Values(dict[int, Value]):
    """By handle. A constant's op is made when it is first looked up, and goes in `constants`."""

    def __init__(self, shared: Shared, position: int) -> None:
        """Constants have no place of their own, and take `position`."""
        self._shared, self._position = shared, position
        self._api, self._forms = shared.native.api, shared.forms
        self.constants = OpBlock()
        self._alike: dict[NativeForm, Value] = {}

    def add(self, block: OpBlock, form: NativeForm, operands: Sequence[Value], start: int) -> Op:
        op = block.append(form.kind, form, operands, start)
        if form.mentions:
            self._shared.module.references.append(op)
            if form.for_enzyme:
                self._shared.module.enzyme_ops.append(op)
        return op

    def _made(self, form: NativeForm, *operands: Value) -> Value:
        """Constants that the facts cannot tell apart, as most floats are, share an op."""
        if operands or form not in self._alike:
            self._alike[form] = self.add(self.constants, form, operands, self._position).results[0]
        return self._alike[form]

    def __missing__(self, handle: int) -> Value:
        value = self[handle] = self._constant(self._shared.native.uncast(handle))
        return value

    def _constant(self, handle: int) -> Value:
        api, forms, shared = self._api, self._forms, self._shared
        kind, type = api.GetValueKind(handle), api.TypeOf(handle)
        if handle in shared.names:
            target = kind == Kind.ALIAS and shared.native.uncast(api.AliasGetAliasee(handle))
            if target and target not in shared.names:  # Julia names fixed addresses in this way.
                return self[target]
            return self._made(forms.get("mlir.addressof", type, symbol=(shared.names[handle],)))
        if kind == Kind.EXPRESSION:
            return self._expression(handle, type)
        floats = shared.types.layout(type).kind == "float"
        if kind in (Kind.ARRAY, Kind.STRUCT, Kind.VECTOR) and not floats:
            return self._aggregate(handle, type, kind)
        name = _PLAIN.get(kind, "mlir.constant")
        if floats:
            return self._made(forms.get(name, type, is_zero=bool(api.IsNull(handle))))
        # A signed pointer, the only other constant with operands, is unknown.
        operands = [self[each] for each in shared.native.operands(handle) if kind not in _PLAIN]
        name = "ptrauth" if operands else name
        return self._made(forms.get(name, type, integer=forms.integer(handle)), *operands)

    def _expression(self, handle: int, type: int) -> Value:
        name, operands = (
            OPCODES[self._api.GetConstOpcode(handle)],
            self._shared.native.operands(handle),
        )
        if name == "getelementptr":
            form, values = self.element_pointer(handle, type)
            return self._made(form, *values)
        return self._made(self._forms.get(name, type), *map(self.__getitem__, operands))

    def _aggregate(self, handle: int, type: int, kind: int) -> Value:
        forms, whole = self._forms, self._made(self._forms.get("mlir.undef", type))
        for index, member in enumerate(self._shared.native.operands(handle)):
            if kind == Kind.VECTOR:
                integer = self._api.Int32TypeInContext(self._shared.native.context)
                lane = self._made(forms.get("mlir.constant", integer, integer=index))
                whole = self._made(forms.get("insertelement", type), whole, self[member], lane)
            else:
                form = forms.get("insertvalue", type, position=(index,))
                whole = self._made(form, whole, self[member])
        return whole

    def element_pointer(self, handle: int, type: int) -> tuple[NativeForm, list[Value]]:
        """The form of a getelementptr, which has its constant indices, and its other operands."""
        api, indices = self._api, []
        values = [self[api.GetOperand(handle, 0)]]
        for position in range(1, api.GetNumOperands(handle)):
            operand = api.GetOperand(handle, position)
            index = self._forms.integer(operand)
            if index is None or abs(index) >= _LARGEST_INDEX:
                index = None
                values.append(self[operand])
            indices.append(index)
        return self._forms.stepping(type, api.GetGEPSourceElementType(handle), (*indices,)), values
