"""The marks that Enzyme reads on functions and globals, and the markers that it reads in calls."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache

from pydatalog_ir.llvm.library import FUNCTION, Kind, counted, sized
from pydatalog_ir.llvm.native import Native

ANNOTATIONS = "llvm.global.annotations"
_MATH = b"enzyme_math"


def marker(native: Native, symbols: dict[str, int], name: str) -> int:
    """The address of the global that stands for a marker. It is declared if it has to be."""
    if name not in symbols:
        integer = native.api.Int32TypeInContext(native.context)
        symbols[name] = native.api.AddGlobal(native.handle, integer, name.encode())
    return symbols[name]


class Marks:
    def __init__(self, native: Native) -> None:
        self._native = native
        self._word = cache(self._word_of)

    def _word_of(self, attribute: int) -> str:
        api = self._native.api
        key = (
            sized(api.GetStringAttributeKind, attribute)
            if api.IsStringAttribute(attribute)
            else b""
        )
        return key.decode(errors="replace") * key.startswith(b"enzyme")

    def of(self, symbol: int) -> list[str]:
        kind = self._native.api.GetValueKind(symbol)
        attached = (
            self._native.attachments(symbol) if kind in (Kind.FUNCTION, Kind.VARIABLE) else {}
        )
        if kind != Kind.FUNCTION:
            return [*attached]
        # Of a function, Enzyme reads `enzyme_inactive` only as an attribute.
        stated = filter(None, map(self._word, self._native.attributes(symbol)))
        return [*stated, *(word for word in attached if word != "enzyme_inactive")]


def registered(native: Native) -> Iterator[int]:
    """The functions that a global such as `__enzyme_inactivefn`, or an annotation, names."""
    api = native.api
    names = {variable: native.name(variable) for variable in native.variables()}
    tables = {variable for variable, name in names.items() if "__enzyme_" in name}
    yield from (each for each in native.functions() if tables and tables & {*native.users(each)})
    annotated = (symbol for symbol, _ in _annotations(native, {n: v for v, n in names.items()}))
    yield from (symbol for symbol in annotated if api.GetValueKind(symbol) == Kind.FUNCTION)


def move_to_symbols(native: Native, symbols: dict[str, int]) -> None:
    """Puts each mark on its function or global, and gives each marker a form that bitcode holds."""
    api = native.api
    for symbol, word in _annotations(native, symbols):
        _put(native, symbol, word)
    for function in native.functions():
        for deallocator in filter(
            None, native.attachments(function).get("enzyme_deallocator_fn", ())
        ):
            _put(native, native.uncast(deallocator), b"enzyme_deallocator_of")
        for call in [user for user in native.users(function) if native.calls(user, function)]:
            # Such a call has another function's derivative.
            if api.GetCallSiteStringAttribute(call, FUNCTION, _MATH, len(_MATH)):
                _put(native, function, _MATH)
            if api.IsFunctionVarArg(api.GetCalledFunctionType(call)):
                _replace_metadata(native, symbols, call)


def _put(native: Native, symbol: int, word: bytes) -> None:
    api, context = native.api, native.context
    if api.GetValueKind(symbol) == Kind.FUNCTION:
        attribute = api.CreateStringAttribute(context, word, len(word), b"", 0)
        api.AddAttributeAtIndex(symbol, FUNCTION, attribute)
    elif api.GetValueKind(symbol) == Kind.VARIABLE:
        empty = api.MDNodeInContext2(context, *counted([]))
        api.GlobalSetMetadata(symbol, native.metadata_kind(word.decode()), empty)


def _annotations(native: Native, symbols: Mapping[str, int]) -> Iterator[tuple[int, bytes]]:
    """`__attribute__((annotate("enzyme_...")))` makes a table of symbols and their strings."""
    api = native.api
    table = ANNOTATIONS in symbols and api.GetInitializer(symbols[ANNOTATIONS])
    for entry in native.operands(table) if table else ():
        symbol, string, *_ = *map(native.uncast, native.operands(entry)), 0, 0
        text = string and api.GetValueKind(string) == Kind.VARIABLE and api.GetInitializer(string)
        if text and api.GetValueKind(text) == Kind.DATA_ARRAY and api.IsConstantString(text):
            yield from (
                (symbol, w) for w in re.findall(rb"^enzyme_\w+", sized(api.GetAsString, text))
            )


def _replace_metadata(native: Native, symbols: dict[str, int], call: int) -> None:
    """To Enzyme, `metadata !"enzyme_dup"` and a global of that name are the same."""
    api = native.api
    for position, operand in enumerate(native.operands(call)):
        if api.GetValueKind(operand) == Kind.METADATA:
            word = sized(api.GetMDString, operand).decode(errors="replace")
            api.SetOperand(call, position, marker(native, symbols, word or "enzyme_metadata"))
