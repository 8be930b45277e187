"""The forms of the ops that LLVM's instructions and constants become."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydatalog_ir.ir.details import PREDICATES
from pydatalog_ir.ir.forms import Form, Steps, is_for_enzyme, type_of
from pydatalog_ir.ir.ops import Op, op_class
from pydatalog_ir.llvm.library import Kind, sized
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.types import VOID, NativeTypes

_FIRST_PREDICATE = 32
_PREDICATES = (*PREDICATES[:2], "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
"""`LLVMIntPredicate`."""
_OVERLOAD = re.compile(r"\.(?:(?:nx)?v\d+)?(?:[ifp]|bf|ppcf)\d.*")
_OPS = re.compile(
    r"""fabs|fma|fmuladd|sqrt|powi?|exp(2|10)?|log(2|10)?|a?(sin|cos|tan)|atan2|sinh|cosh|tanh
    |sincos|frexp|ldexp|copysign|(max|min)(num|imum)|ceil|floor|trunc|round(even)?|rint|nearbyint
    |ll?(round|rint)|is\.(fpclass|constant)|abs|[su](max|min|cmp)|fsh[lr]|bswap|bitreverse
    |ct(lz|tz|pop)|[su](add|sub|shl)\.sat|[su](add|sub|mul)\.with\.overflow|ptrmask|vscale
    |stepvector|get\.active\.lane\.mask|vector\.(reduce\..*|extract|insert|(de)?interleave2)
    |(matrix|masked|vp|coro|lifetime|invariant)\..*|mem(cpy|move|set)(\.inline)?|va_(start|end|copy)
    |experimental\.(constrained\.(fpext|fptrunc|[su]itofp)|noalias\.scope\.decl)|eh\.typeid\.for
    |assume|prefetch|((var|ptr)\.)?annotation|stack(save|restore)|(debug|ubsan)?trap|ssa\.copy
    |expect(\.with\.probability)?|(launder|strip)\.invariant\.group|threadlocal\.address""",
    re.VERBOSE,
)
"""The intrinsics that MLIR has an op for. Models and users' rules know them by that name."""
_VECTOR = re.compile(rb"_ZTSNSt(12_Vector_baseI.*17_Vector_impl_data|3__16vectorI[^b].*E)E")
"""The type that holds a vector's three pointers, in libstdc++ and in libc++."""


def intrinsic_op(name: str) -> str | None:
    """For `llvm.sin.f64`, "llvm.intr.sin"."""
    stem = _OVERLOAD.sub("", name).removeprefix("llvm.")
    return f"llvm.intr.{stem.replace('va_', 'va')}" if _OPS.fullmatch(stem) else None


class NativeForm(Form):
    def __init__(self, name: str, **details: Any) -> None:
        self.name, self.kind = name, op_class(name, Op)
        self.__dict__.update(details)


class Forms:
    def __init__(self, native: Native, types: NativeTypes) -> None:
        self._native, self._api, self._types = native, native.api, types
        self._known: dict[tuple[Any, ...], NativeForm] = {}
        self.integer, self.stepping = cache(self._integer), cache(self._stepping)
        self._tbaa, self._tags = native.metadata_kind("tbaa"), cache(self._is_vector_data)
        self._has_exact = self._api.has("GetExact")

    def get(self, name: str, type: int | None = None, **details: Any) -> NativeForm:
        """The form of `llvm.NAME`, with a result of this type."""
        key = (name, type, *details.items())
        if (form := self._known.get(key)) is None:
            form = self._known[key] = NativeForm(f"llvm.{name}", **details)
            if type and self._api.GetTypeKind(type) != VOID:
                form.result_types = (type_of(self._types.layout(type)),)
            if form.symbol and name != "call_intrinsic":
                form.mentions, form.for_enzyme = [form.symbol], is_for_enzyme(form.symbol[0])
        return form

    def _stepping(self, type: int, element: int, indices: tuple[int | None, ...]) -> NativeForm:
        """The form of a getelementptr."""
        return self.get("getelementptr", type, steps=Steps(self._types.layout(element), indices))

    def _integer(self, value: int) -> int | None:
        """The value of a constant integer, or of a vector that has one such in each lane."""
        api, kind = self._api, self._api.GetValueKind(value)
        if kind not in (Kind.INTEGER, Kind.ZERO, Kind.DATA_VECTOR):
            return None
        layout = self._types.layout(api.TypeOf(value))
        if layout.kind not in ("int", "bool") or not (bits := (layout.element or layout).bits):
            return None
        if kind == Kind.DATA_VECTOR:
            lanes = {api.GetAggregateElement(value, n) for n in range(layout.shape[0] or 0)}
            return self._integer(lanes.pop()) if len(lanes) == 1 else None
        if api.IsNull(value):
            return 0
        if bits > 64:
            return int(api.message(api.PrintValueToString(value)).split()[-1].rstrip(")"))
        return 1 if bits == 1 else int(api.ConstIntGetSExtValue(value))

    def predicate(self, comparison: int) -> str:
        index = self._api.GetICmpPredicate(comparison) - _FIRST_PREDICATE
        return _PREDICATES[index] if index >= 0 else ""

    def position(self, instruction: int) -> Sequence[int]:
        """The indices of an insertvalue or an extractvalue."""
        indices = ctypes.cast(self._api.GetIndices(instruction), ctypes.POINTER(ctypes.c_uint))
        return tuple(indices[: self._api.GetNumIndices(instruction)])

    def mask(self, shuffle: int) -> Sequence[int]:
        lanes = range(self._api.GetNumMaskElements(shuffle))
        return tuple(self._api.GetMaskValue(shuffle, lane) for lane in lanes)

    def has_type(self, copy: int) -> bool:
        """TBAA gives the fields of what a memcpy copies, or a type of number."""
        native, api = self._native, self._api
        if api.GetMetadata(copy, native.metadata_kind("tbaa.struct")):
            return True
        tag = api.GetMetadata(copy, self._tbaa)
        accessed = native.members(tag)[1:2] if tag else []
        names = (
            sized(api.GetMDString, each)
            for node in accessed
            for each in native.members(node)
            if each
        )
        return any(name in (b"float", b"double", b"int", b"long") for name in names)

    def loads_vector_data(self, load: int) -> bool:
        """TBAA says that it reads the pointer with which a `std::vector` starts."""
        tag = self._api.GetMetadata(load, self._tbaa)
        return bool(tag) and self._tags(tag)

    def _is_vector_data(self, tag: int) -> bool:
        record, _, offset, *_ = self._native.members(tag)
        names = (
            sized(self._api.GetMDString, each) for each in self._native.members(record) if each
        )
        return bool(self._api.IsNull(offset)) and any(map(_VECTOR.fullmatch, names))

    def is_exact(self, instruction: int) -> bool:
        api = self._api
        if self._has_exact:
            return bool(api.GetExact(instruction))
        # Before LLVM 17 only the text says so. A copy with no operands is quick to print.
        copy = api.InstructionClone(instruction)
        for position in (0, 1):
            api.SetOperand(copy, position, api.GetPoison(api.TypeOf(instruction)))
        text = api.message(api.PrintValueToString(copy))
        api.DeleteInstruction(copy)
        return " exact " in text
