"""Rewrites the calls of `__enzyme_*` in LLVM's own module, and has LLVM verify and print that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, TypeVar

from pydatalog_ir.errors import InputError
from pydatalog_ir.ir import Module, Op
from pydatalog_ir.ir.source import Focus
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.llvm.copies import Copier
from pydatalog_ir.llvm.guard import cause_of, guarded
from pydatalog_ir.llvm.library import FUNCTION, Linkage, counted, filled
from pydatalog_ir.llvm.marks import marker
from pydatalog_ir.llvm.native import Native, RefusedError
from pydatalog_ir.llvm.optimizer import optimize
from pydatalog_ir.llvm.reach import Reach
from pydatalog_ir.llvm.types import NativeTypes
from pydatalog_ir.llvm.view import View, view_of
from pydatalog_ir.rewriter.calls import CallWriter, Operand, rewrite_call
from pydatalog_ir.rewriter.change import Change
from pydatalog_ir.sites import Site
from pydatalog_ir.timing import phase

if TYPE_CHECKING:
    from pydatalog_ir.llvm.source import LlvmSource

T = TypeVar("T")


def optimized_view(source: LlvmSource, changes: Sequence[Change]) -> tuple[View, list[list[str]]]:
    """Only what the sites run, with their copies. Also each site's function, before and after."""
    editor = _Editor(source)
    native, copier = editor.native, Copier(editor.native, editor.handle, editor.fresh)
    originals = [editor.handle(change.before.callee) for change in changes]
    copies = [copier.write(copy) if copy else None for _, _, copy in changes]
    pairs = [(old, new or old) for old, new in zip(originals, copies, strict=True)]
    for number, function in enumerate({function for pair in pairs for function in pair}):
        # A site has taken its address, so the optimizer could not change its parameters.
        native.rename(function, native.name(function) or f"function.{number}")
        if native.api.GetLinkage(function) not in (Linkage.weak, Linkage.linkonce):
            odr = native.api.GetLinkage(function) in (Linkage.linkonce_odr, Linkage.weak_odr)
            native.api.SetLinkage(function, Linkage.weak_odr if odr else Linkage.external)
    names = [[*map(native.name, pair)] for pair in pairs]
    focus = Focus([name for pair in names for name in pair], alone=True)
    native.api.StripModuleDebugInfo(native.handle)
    Reach(native, native.symbols(), focus).prune()
    # Enzyme optimizes its own copy of a function even at -O0, and advice must hold for any build.
    for function in native.functions() if source.view.frozen else ():
        for attribute in ("optnone", "noinline"):
            native.set_attribute(function, attribute, False)
    optimize(native, source.level.replace("O0", "O2"), last=True)
    return view_of(native, focus), names


def rewritten(source: LlvmSource, module: Module, changes: Sequence[Change]) -> str:
    return _rewritten(source, module, changes, Native.text)


def bitcode(source: LlvmSource, module: Module, changes: Sequence[Change], debug: bool) -> bytes:
    """With `debug`, it keeps its debug info."""

    def written(native: Native) -> bytes:
        if not debug:
            native.api.StripModuleDebugInfo(native.handle)
        return native.bitcode()

    return _rewritten(source, module, changes, written)


@phase("rewriting with LLVM")
def _rewritten(
    source: LlvmSource, module: Module, changes: Sequence[Change], write: Callable[[Native], T]
) -> T:
    def work() -> T:
        editor = _Editor(source)
        copier = Copier(native := editor.native, editor.handle, editor.fresh)
        functions = [copier.write(copy) if copy else None for _, _, copy in changes]
        writers = [_Writer(editor, change.before) for change in changes]
        for (before, after, _), writer, function in zip(changes, writers, functions, strict=True):
            rewrite_call(before, after, module, writer, native.name(function) if function else None)
        native.verify()
        return write(native)

    try:
        return guarded(work, source.name)
    except RefusedError as refusal:
        help = "this is a fault in pydatalog-ir, and nothing was written"
        message = f"LLVM refuses the rewritten module: {cause_of(refusal)}"
        raise InputError(message, source.name, help=help) from None


class _Editor:
    def __init__(self, source: LlvmSource) -> None:
        self._source, self._serial = source, count()
        self.native = Native.parse(source.api, source.bitcode or source.text.encode())
        self.types, self.symbols = NativeTypes(self.native), self.native.symbols()
        self._instructions = cache(self.native.instructions)

    def handle(self, op: Op) -> int:
        """The symbol or the instruction that an op was read from. Ask before any is replaced."""
        symbol, number = self._source.at(op.start)
        own = self.symbols[symbol]
        return self._instructions(own)[number - 1] if number else own

    def fresh(self, stem: str) -> str:
        return next(name for n in self._serial if (name := f"{stem}.{n}") not in self.symbols)

    def declared(self, name: str, type: int) -> int:
        if name not in self.symbols:
            self.symbols[name] = self.native.api.AddFunction(
                self.native.handle, name.encode(), type
            )
        return self.symbols[name]


class _Writer(CallWriter[int]):
    def __init__(self, editor: _Editor, site: Site) -> None:
        assert site.call
        self._editor, self._call, self._types = editor, site.call, editor.types
        self._native: Native = editor.native
        native, api = editor.native, editor.native.api
        self._api = api
        self._old = editor.handle(site.op)
        self._builder = api.CreateBuilderInContext(native.context)
        # What the call returns is made of these types.
        callee = editor.handle(site.callee)
        for type in (api.TypeOf(self._old), api.GetReturnType(api.GlobalGetValueType(callee))):
            self._types.layout(type)
        for parameter in native.parameters(callee):
            self._types.layout(api.TypeOf(parameter))

    def _arguments(self, operands: Sequence[Operand]) -> list[int]:
        """Also moves the builder to the old call, with its debug location."""
        api, editor = self._api, self._editor
        api.PositionBuilderBefore(self._builder, self._old)
        old: list[int] = self._native.operands(self._old)
        like = api.TypeOf(old[self._call.returns_in_memory])

        def handle(each: Operand) -> int:
            if isinstance(each, int):
                return old[each]
            if each.startswith("enzyme_") and each.isidentifier():
                return marker(self._native, editor.symbols, each)
            function = api.GetNamedFunction(self._native.handle, each.encode())
            return int(api.ConstPointerCast(function, like))

        return [*map(handle, operands)]

    def _copy_attributes(self, new: int, operands: Sequence[Operand]) -> None:
        """Enzyme reads those of an argument, such as `byval`."""
        api = self._api
        indices = {n + 1: old + 1 for n, old in enumerate(operands) if isinstance(old, int)}
        for index, old in {FUNCTION: FUNCTION, **indices}.items():
            count = api.GetCallSiteAttributeCount(self._old, old)
            for attribute in filled(count, api.GetCallSiteAttributes, self._old, old):
                api.AddCallSiteAttribute(new, index, attribute)

    def _like_old(self, type: int, callee: int, arguments: Sequence[int]) -> int:
        """An invoke with the same successors, if the old call is one, or else a call."""
        api, given = self._api, (self._builder, type, callee, *counted(arguments))
        if self._native.opcode(self._old) != "invoke":
            return int(api.BuildCall2(*given, b""))
        return int(
            api.BuildInvoke2(
                *given, api.GetNormalDest(self._old), api.GetUnwindDest(self._old), b""
            )
        )

    def set_operands(self, operands: Sequence[Operand]) -> None:
        api, old = self._api, self._old
        new = self._like_old(
            api.GetCalledFunctionType(old), api.GetCalledValue(old), self._arguments(operands)
        )
        api.SetInstructionCallConv(new, api.GetInstructionCallConv(old))
        self._copy_attributes(new, operands)
        self._replace(new)

    def call(self, operands: Sequence[Operand], type: Layout | None) -> int:
        api, arguments = self._api, self._arguments(operands)
        result = self._types.handle(type) if type else api.VoidTypeInContext(self._native.context)
        signature = api.FunctionType(result, *counted([api.TypeOf(arguments[0])]), True)
        entry = self._editor.declared(self._editor.fresh(self._call.entry), signature)
        new: int = api.BuildCall2(self._builder, signature, entry, *counted(arguments), b"")
        self._copy_attributes(new, operands)
        return new

    def zero(self, type: Layout) -> int:
        return int(self._api.ConstNull(self._types.handle(type)))

    def extract(self, whole: int, type: Layout, index: int) -> int:
        return int(self._api.BuildExtractValue(self._builder, whole, index, b""))

    def insert(self, whole: int, type: Layout, index: int, member: int) -> int:
        return int(self._api.BuildInsertValue(self._builder, whole, member, index, b""))

    def _pointer(self, address: int, type: int) -> int:
        """A typed pointer must be one to the type that is accessed."""
        api = self._api
        wanted = api.PointerType(type, api.GetPointerAddressSpace(api.TypeOf(address)))
        return int(api.BuildPointerCast(self._builder, address, wanted, b""))

    def _store(self, value: int, address: int) -> None:
        api = self._api
        api.SetAlignment(
            api.BuildStore(self._builder, value, self._pointer(address, api.TypeOf(value))), 1
        )

    def store_result(self, value: int, type: Layout) -> None:
        self._store(value, self._api.GetOperand(self._old, 0))

    def cast(self, value: int, type: Layout, to: Layout) -> int:
        native, api, wanted = self._native, self._api, self._types.handle(to)
        entry = api.GetEntryBasicBlock(native.function_of(self._old))
        builder = api.CreateBuilderInContext(native.context)
        api.PositionBuilderBefore(builder, api.GetFirstInstruction(entry))
        size = api.ArrayType(api.Int8TypeInContext(native.context), max(type.size, to.size))
        api.SetAlignment(room := api.BuildAlloca(builder, size, b""), max(type.align, to.align))
        self._store(value, room)
        return int(api.BuildLoad2(self._builder, wanted, self._pointer(room, wanted), b""))

    def finish(self, result: int | None, type: Layout | None) -> None:
        api = self._api
        # Enzyme drops the edge to the landing pad too, but may have phis to mend.
        if self._native.opcode(self._old) == "invoke":
            nothing = api.FunctionType(api.VoidTypeInContext(self._native.context), None, 0, False)
            self._like_old(nothing, self._editor.declared("llvm.donothing", nothing), [])
        self._replace(result)

    def _replace(self, result: int | None) -> None:
        name = self._native.name(self._old)
        if result:
            self._api.ReplaceAllUsesWith(self._old, result)
        self._api.InstructionEraseFromParent(self._old)
        if result and name and self._api.IsAInstruction(result):
            self._native.rename(result, name)
