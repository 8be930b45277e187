"""A module in LLVM's own memory."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from functools import cached_property
from itertools import count, repeat

from pydatalog_ir.llvm.library import (
    FUNCTION,
    OPCODES,
    Kind,
    Library,
    chain,
    filled,
    sized,
)

ATTACHMENTS = (
    *("enzyme_shadow", "enzyme_inactive", "enzyme_gradient", "enzyme_augment"),
    *("enzyme_derivative", "enzyme_splitderivative", "enzyme_deallocator_fn"),
)
"""The metadata that Enzyme reads on a function or a global."""
_TARGETS = ("X86", "AArch64", "ARM", "PowerPC", "RISCV", "SystemZ", "NVPTX", "AMDGPU")
_RETURN_STATUS = 2


class RefusedError(Exception):
    """What LLVM says of IR that it does not accept."""


class Native:
    def __init__(self, api: Library, context: int, handle: int) -> None:
        self.api, self.context, self.handle = api, context, handle

    @classmethod
    def parse(cls, api: Library, data: bytes, context: int | None = None) -> Native:
        """Assembly or bitcode. Invalid IR can abort the process, so see `guard.py`."""
        context = context or api.ContextCreate()
        buffer = api.CreateMemoryBufferWithMemoryRangeCopy(data, len(data), b"<input>")
        module, said = ctypes.c_void_p(), ctypes.c_void_p()
        if api.ParseIRInContext(context, buffer, ctypes.byref(module), ctypes.byref(said)):
            raise RefusedError(api.message(said.value))
        assert context and module.value
        return cls(api, context, module.value)

    def verify(self) -> None:
        said = ctypes.c_void_p()
        if self.api.VerifyModule(self.handle, _RETURN_STATUS, ctypes.byref(said)):
            raise RefusedError(self.api.message(said.value))

    def text(self) -> str:
        return self.api.message(self.api.PrintModuleToString(self.handle))

    def bitcode(self) -> bytes:
        buffer = self.api.WriteBitcodeToMemoryBuffer(self.handle)
        data = ctypes.string_at(self.api.GetBufferStart(buffer), self.api.GetBufferSize(buffer))
        self.api.DisposeMemoryBuffer(buffer)
        return data

    def link(self, other: Native) -> None:
        """Uses up `other`, which has the same context. On an error, LLVM ends the process."""
        self.api.LinkModules2(self.handle, other.handle)

    def run(self, passes: str) -> None:
        """As `opt -passes=`."""
        api = self.api
        options = api.CreatePassBuilderOptions()
        if error := api.RunPasses(self.handle, passes.encode(), self._machine, options):
            raise RefusedError(ctypes.string_at(api.GetErrorMessage(error)).decode())

    @cached_property
    def _machine(self) -> int | None:
        """The passes ask it what instructions cost."""
        api, target = self.api, ctypes.c_void_p()
        for name in _TARGETS:
            for part in ("Info", "", "MC") if api.has(f"Initialize{name}Target") else ():
                getattr(api, f"Initialize{name}Target{part}")()
        triple = api.GetTarget(self.handle)
        if api.GetTargetFromTriple(triple, ctypes.byref(target), None):
            return None
        machine: int = api.CreateTargetMachine(target, triple, b"", b"", 2, 0, 0)
        return machine

    def functions(self) -> list[int]:
        return chain(self.api.GetFirstFunction(self.handle), self.api.GetNextFunction)

    def variables(self) -> list[int]:
        return chain(self.api.GetFirstGlobal(self.handle), self.api.GetNextGlobal)

    def symbols(self) -> dict[str, int]:
        """By name, in the order of the assembly. One that has no name goes by its number there."""
        api, numbers = self.api, count()
        aliases = chain(api.GetFirstGlobalAlias(self.handle), api.GetNextGlobalAlias)
        indirect = chain(api.GetFirstGlobalIFunc(self.handle), api.GetNextGlobalIFunc)
        every = (*self.variables(), *aliases, *indirect, *self.functions())
        return {self.name(symbol) or str(next(numbers)): symbol for symbol in every}

    def name(self, value: int) -> str:
        return sized(self.api.GetValueName2, value).decode(errors="backslashreplace")

    def rename(self, value: int, name: str) -> None:
        self.api.SetValueName2(value, data := name.encode(), len(data))

    def parameters(self, function: int) -> list[int]:
        return chain(self.api.GetFirstParam(function), self.api.GetNextParam)

    def blocks(self, function: int) -> list[int]:
        return chain(self.api.GetFirstBasicBlock(function), self.api.GetNextBasicBlock)

    def in_block(self, block: int) -> list[int]:
        return chain(self.api.GetFirstInstruction(block), self.api.GetNextInstruction)

    def instructions(self, function: int) -> list[int]:
        """Without those that only carry debug info, which newer versions have as records."""
        every = (each for block in self.blocks(function) for each in self.in_block(block))
        return [each for each in every if not self.api.IsADbgInfoIntrinsic(each)]

    def opcode(self, instruction: int) -> str:
        return OPCODES[self.api.GetInstructionOpcode(instruction)]

    def operands(self, user: int) -> list[int]:
        return [*map(self.api.GetOperand, repeat(user), range(self.api.GetNumOperands(user)))]

    def users(self, value: int) -> Iterator[int]:
        """The instructions and symbols that use a value, also by way of constants."""
        api, pending, seen = self.api, [value], set()
        while pending:
            for user in map(api.GetUser, chain(api.GetFirstUse(pending.pop()), api.GetNextUse)):
                if api.IsAInstruction(user) or api.IsAGlobalValue(user):
                    yield user
                elif user not in seen:
                    seen.add(user)
                    pending.append(user)

    def function_of(self, instruction: int) -> int:
        function: int = self.api.GetBasicBlockParent(self.api.GetInstructionParent(instruction))
        return function

    def calls(self, user: int, function: int) -> bool:
        is_call = self.api.IsAInstruction(user) and self.opcode(user) in ("call", "invoke")
        return bool(is_call) and self.uncast(self.api.GetCalledValue(user)) == function

    def uncast(self, value: int) -> int:
        """A constant pointer without the casts that only typed pointers need."""
        api = self.api
        while api.GetValueKind(value) == Kind.EXPRESSION:
            opcode, (base, *indices) = OPCODES[api.GetConstOpcode(value)], self.operands(value)
            same = opcode in ("bitcast", "getelementptr") and all(map(api.IsNull, indices))
            if not same or api.GetTypeKind(api.TypeOf(base)) != api.GetTypeKind(api.TypeOf(value)):
                break
            value = base
        return value

    def attribute_kind(self, name: str) -> int:
        """It is 0 if this version has no such attribute."""
        kind: int = self.api.GetEnumAttributeKindForName(name.encode(), len(name))
        return kind

    def attributes(self, function: int, index: int = FUNCTION) -> list[int]:
        count = self.api.GetAttributeCountAtIndex(function, index)
        return filled(count, self.api.GetAttributesAtIndex, function, index) if count else []

    def set_attribute(self, function: int, name: str, on: bool, index: int = FUNCTION) -> None:
        """For an attribute of LLVM's own that has no value."""
        api, kind = self.api, self.attribute_kind(name)
        if on:
            api.AddAttributeAtIndex(function, index, api.CreateEnumAttribute(self.context, kind, 0))
        else:
            api.RemoveEnumAttributeAtIndex(function, index, kind)

    def metadata_kind(self, name: str) -> int:
        kind: int = self.api.GetMDKindIDInContext(self.context, name.encode(), len(name))
        return kind

    def members(self, node: int) -> list[int]:
        """The operands of a metadata node. It and they are wrapped as values."""
        return filled(self.api.GetMDNodeNumOperands(node), self.api.GetMDNodeOperands, node)

    def attachments(self, symbol: int) -> dict[str, list[int]]:
        """The members of each of the `ATTACHMENTS` that a function or a variable has."""
        api, size = self.api, ctypes.c_size_t()
        entries = api.GlobalCopyAllMetadata(symbol, ctypes.byref(size))
        found = {}
        for n in range(size.value):
            if name := self._attachment_names.get(api.ValueMetadataEntriesGetKind(entries, n)):
                node = api.ValueMetadataEntriesGetMetadata(entries, n)
                found[name] = self.members(api.MetadataAsValue(self.context, node))
        api.DisposeValueMetadataEntries(entries)
        return found

    @cached_property
    def _attachment_names(self) -> dict[int, str]:
        return {self.metadata_kind(name): name for name in ATTACHMENTS}
