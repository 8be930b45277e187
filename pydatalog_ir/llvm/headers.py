"""The forms of functions and globals: their types, linkage and attributes."""

from __future__ import annotations

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.forms import Signature
from pydatalog_ir.llvm.forms import NativeForm
from pydatalog_ir.llvm.library import FUNCTION, Linkage, filled
from pydatalog_ir.llvm.marks import Marks
from pydatalog_ir.llvm.types import VOID
from pydatalog_ir.llvm.values import Shared

_ATTRIBUTES = (
    *("noalias", "readonly", "writeonly", "readnone", "nocapture", "captures", "byval", "sret"),
    *("noinline", "alwaysinline", "memory"),
    *("argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"),
)
_ACCESSES = ("none", "read", "write", "readwrite")
_MEMORIES = ("argMem", "inaccessibleMem", "other")
_OLD_ACCESSES = {"readnone": "none", "readonly": "read", "writeonly": "write"}
_OLD_MEMORIES = {
    "argmemonly": _MEMORIES[:1],
    "inaccessiblememonly": _MEMORIES[1:2],
    "inaccessiblemem_or_argmemonly": _MEMORIES[:2],
}
"""LLVM 15 has these attributes in place of `memory`."""


class Headers:
    def __init__(self, shared: Shared) -> None:
        self._shared, self._native, self._api = shared, shared.native, shared.native.api
        self._marks = Marks(shared.native)
        self._kinds = {self._native.attribute_kind(name): name for name in _ATTRIBUTES}

    def form(self, name: str, symbol: int) -> NativeForm:
        keywords = [Linkage(self._api.GetLinkage(symbol)).name]
        defines, words = self._shared.names[symbol], self._marks.of(symbol)
        return NativeForm(name, defines=defines, keywords=keywords, words=words)

    def function(self, function: int) -> NativeForm:
        form, attributes = self.form("llvm.func", function), self._attributes(function, FUNCTION)
        form.words = [*form.words, *attributes]
        form.signature, form.effects = self._signature(function), self._effects(attributes)
        return form

    def variable(self, variable: int) -> NativeForm:
        api, form = self._api, self.form("llvm.mlir.global", variable)
        form.keywords = [*form.keywords, *["constant"] * api.IsGlobalConstant(variable)]
        form.words = [
            *form.words,
            *["externally_initialized"] * api.IsExternallyInitialized(variable),
        ]
        form.held = self._shared.types.layout(api.GlobalGetValueType(variable))
        form.initialized = not api.IsDeclaration(variable)
        form.address_space = api.GetPointerAddressSpace(api.TypeOf(variable))
        if (members := self._native.attachments(variable).get("enzyme_shadow")) is not None:
            shadows = (self._shared.names.get(self._native.uncast(m)) for m in members if m)
            if not (shadow := next(shadows, None)):
                help = "its node must hold the address of the shadow, as in !{ptr @shadow}"
                raise Malformed("this shadow is not a global", help)
            form.shadow = (shadow,)
        return form

    def _attributes(self, function: int, index: int) -> dict[str, int]:
        """Those of `_ATTRIBUTES` that a function or one of its parameters has."""
        api, found = self._api, {}
        for each in self._native.attributes(function, index):
            kind = None if api.IsStringAttribute(each) else api.GetEnumAttributeKind(each)
            if kind in self._kinds:
                found[self._kinds[kind]] = each
        # From LLVM 21 on, `nocapture` is spelled `captures(none)`.
        if "captures" in found and not api.GetEnumAttributeValue(found["captures"]):
            found["nocapture"] = found["captures"]
        return found

    def _signature(self, function: int) -> Signature:
        api, types = self._api, self._shared.types
        type = api.GlobalGetValueType(function)
        result, parameters = (
            api.GetReturnType(type),
            filled(api.CountParamTypes(type), api.GetParamTypes, type),
        )
        attributes = [self._attributes(function, n + 1) for n in range(len(parameters))]
        sret = attributes[0].get("sret") if attributes else None
        return Signature(
            [*map(types.layout, parameters)],
            [] if api.GetTypeKind(result) == VOID else [types.layout(result)],
            bool(api.IsFunctionVarArg(type)),
            [{f"llvm.{name}": "" for name in each} for each in attributes],
            types.layout(api.GetTypeAttributeValue(sret)) if sret else None,
            [
                n
                for n, each in enumerate([result, *parameters], -1)
                if types.leads_to_no_float(each)
            ],
        )

    def _effects(self, attributes: dict[str, int]) -> dict[str, str]:
        if "memory" in attributes:
            # Each kind of memory has two bits. From LLVM 21 on, errno comes before the rest.
            bits = self._api.GetEnumAttributeValue(attributes["memory"])
            shifts = (0, 2, 6 if self._api.version >= 21 else 4)
            accesses = [_ACCESSES[bits >> shift & 3] for shift in shifts]
        else:
            access = next(
                (new for old, new in _OLD_ACCESSES.items() if old in attributes), "readwrite"
            )
            some = next((new for old, new in _OLD_MEMORIES.items() if old in attributes), _MEMORIES)
            accesses = [access if memory in some else "none" for memory in _MEMORIES]
        return {} if {*accesses} == {"readwrite"} else dict(zip(_MEMORIES, accesses, strict=True))
