"""Makes a site's private copies of functions, with their marks. The C API cannot clone just one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from pydatalog_ir.ir import Op
from pydatalog_ir.llvm.describing import describe
from pydatalog_ir.llvm.exponentials import recording_exp
from pydatalog_ir.llvm.library import FUNCTION, Linkage, counted
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.rewriter.change import Copy

_TUPLE = 4
"""A plain node's `LLVMMetadataKind`."""


class Copier:
    def __init__(
        self, native: Native, handle: Callable[[Op], int], fresh: Callable[[str], str]
    ) -> None:
        """`handle` gives the function or the instruction of an op, and `fresh` an unused name."""
        self._native, self._api, self._handle, self._fresh = native, native.api, handle, fresh
        self._recording = cache(lambda exp: recording_exp(native, exp, fresh("exp.taped")))

    def write(self, root: Copy) -> int | None:
        """The copy of the site's own function. The address of a block would lead out of a copy."""
        native, family = self._native, root.family()
        originals = {copy: self._handle(copy.function) for copy in family}
        blocks = (block for function in originals.values() for block in native.blocks(function))
        ends = map(native.opcode, map(self._api.GetBasicBlockTerminator, blocks))
        if not {"indirectbr", "callbr"}.isdisjoint(ends):
            return None
        functions = {copy: self._declared(original) for copy, original in originals.items()}
        for copy, function in functions.items():
            twins = self._fill(function, originals[copy])
            for op, callee in copy.calls.items():
                self._redirect(twins[self._handle(op)], originals[callee], functions[callee])
            for position in copy.noalias:
                native.set_attribute(function, "noalias", True, position + 1)
            if copy.inlined:
                native.set_attribute(function, "noinline", False)
                native.set_attribute(function, "alwaysinline", True)
            self._mark(copy, twins)
            for op in copy.taped:
                self._record_result(twins[self._handle(op)])
        return functions[root]

    def _redirect(self, call: int, old: int, new: int) -> None:
        """The function is the callee or, as for `__kmpc_fork_call`, an argument."""
        native, api = self._native, self._api
        for position, operand in reversed([*enumerate(native.operands(call))]):
            if native.uncast(operand) == old:
                api.SetOperand(call, position, api.ConstPointerCast(new, api.TypeOf(operand)))
                return

    def _record_result(self, call: int) -> None:
        exp = self._api.GetCalledValue(call)
        self._redirect(call, exp, self._recording(exp))

    def _declared(self, original: int) -> int:
        native, api = self._native, self._api
        name = self._fresh(f"{native.name(original)}.tuned").encode()
        function: int = api.AddFunction(native.handle, name, api.GlobalGetValueType(original))
        api.SetLinkage(function, Linkage.internal)
        api.SetFunctionCallConv(function, api.GetFunctionCallConv(original))
        if api.HasPersonalityFn(original):
            api.SetPersonalityFn(function, api.GetPersonalityFn(original))
        for index in range(FUNCTION, len(native.parameters(original)) + 1):
            for attribute in native.attributes(original, index):
                api.AddAttributeAtIndex(function, index, attribute)
        return function

    def _fill(self, function: int, original: int) -> dict[int, int]:
        """Copies the body, and gives the twin of each of its values."""
        native, api = self._native, self._api
        twins = dict(zip(native.parameters(original), native.parameters(function), strict=True))
        for block in native.blocks(original):
            twins[block] = api.AppendBasicBlockInContext(native.context, function, b"")
        builder, instructions = (
            api.CreateBuilderInContext(native.context),
            native.instructions(original),
        )
        for old in instructions:
            api.PositionBuilderAtEnd(builder, twins[api.GetInstructionParent(old)])
            if api.IsAPHINode(old):  # The blocks of a phi cannot be changed.
                twins[old] = api.BuildPhi(builder, api.TypeOf(old), b"")
            else:
                api.InsertIntoBuilder(builder, twins.setdefault(old, api.InstructionClone(old)))
        for old in instructions:
            new, operands = twins[old], native.operands(old)
            if api.IsAPHINode(old):
                blocks, count = counted(
                    [twins[api.GetIncomingBlock(old, n)] for n in range(len(operands))]
                )
                api.AddIncoming(
                    new, counted([twins.get(each, each) for each in operands])[0], blocks, count
                )
            for position, operand in enumerate(operands):
                if operand in twins:
                    api.SetOperand(new, position, twins[operand])
        for old, new in twins.items():
            native.rename(new, native.name(old))
        if subprogram := describe(native, function, original):
            self._move_locations(subprogram, {old: twins[old] for old in instructions})
        return twins

    def _move_locations(self, subprogram: int, twins: dict[int, int]) -> None:
        """The copy keeps its lines, in its own subprogram. It has no variables for a debugger."""
        native, api = self._native, self._api
        assignment, loop = map(native.metadata_kind, ("DIAssignID", "llvm.loop"))

        @cache
        def moved(location: int) -> int:
            outer = api.DILocationGetInlinedAt(location)
            place = api.DILocationGetLine(location), api.DILocationGetColumn(location)
            within = (
                (api.DILocationGetScope(location), moved(outer)) if outer else (subprogram, None)
            )
            new: int = api.DIBuilderCreateDebugLocation(native.context, *place, *within)
            return new

        @cache
        def without_locations(node: int) -> int:
            members = map(api.ValueAsMetadata, filter(None, native.members(node)[1:]))
            return self._distinct([m for m in members if api.GetMetadataKind(m) == _TUPLE])

        for old, new in twins.items():
            if location := api.InstructionGetDebugLoc(old):
                api.InstructionSetDebugLoc(new, moved(location))
            api.SetMetadata(new, assignment, None)
            if node := api.GetMetadata(new, loop):
                api.SetMetadata(
                    new, loop, api.MetadataAsValue(native.context, without_locations(node))
                )

    def _distinct(self, members: Sequence[int]) -> int:
        """A node that starts with itself, as a loop, an alias scope and its domain do."""
        api, context = self._api, self._native.context
        itself = api.TemporaryMDNode(context, *counted([]))
        node: int = api.MDNodeInContext2(context, *counted([itself, *members]))
        api.MetadataReplaceAllUsesWith(itself, node)
        return node

    def _mark(self, copy: Copy, twins: dict[int, int]) -> None:
        domain = self._distinct([])
        scope = cache(lambda _: self._distinct([domain]))
        for kind, ops in (("enzyme_inactive", copy.inactive), ("enzyme_nocache", copy.reloadable)):
            for op in ops:
                self._attach(twins[self._handle(op)], kind, [])
        for op, scopes in copy.scopes.items():
            for kind, numbers in zip(("alias.scope", "noalias"), scopes, strict=True):
                if numbers:
                    self._attach(twins[self._handle(op)], kind, [*map(scope, numbers)])

    def _attach(self, access: int, name: str, members: list[int]) -> None:
        """Adds to a list of metadata, if this is a plain access to memory."""
        native, api = self._native, self._api
        transfers = native.opcode(access) in ("load", "store")
        if (
            transfers and not (api.GetVolatile(access) or api.GetOrdering(access))
        ) or api.IsAMemIntrinsic(access):
            old = api.GetMetadata(access, kind := native.metadata_kind(name))
            members = [*map(api.ValueAsMetadata, native.members(old) if old else ()), *members]
            node = api.MDNodeInContext2(native.context, *counted(members))
            api.SetMetadata(access, kind, api.MetadataAsValue(native.context, node))
