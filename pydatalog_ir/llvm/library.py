"""The part of libLLVM's C API that is used here, in LLVM 15 to 22. A handle is an `int`."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

_TYPES: dict[str, Any] = {
    "p": ctypes.c_void_p,
    "i": ctypes.c_int,
    "l": ctypes.c_int64,
    "z": ctypes.c_size_t,
    "s": ctypes.c_char_p,
    "-": None,
}
_FUNCTIONS = {
    "p": "ContextCreate CreatePassBuilderOptions",
    "pp": """AliasGetAliasee BasicBlockAsValue CloneModule ConstNull CreateBuilderInContext
        CreateDIBuilder DILocationGetInlinedAt DILocationGetScope DIScopeGetFile
        GetBasicBlockParent GetBasicBlockTerminator GetBufferStart GetCalledFunctionType
        GetCalledValue GetElementType GetEntryBasicBlock GetErrorMessage GetFirstBasicBlock
        GetFirstFunction GetFirstGlobal GetFirstGlobalAlias GetFirstGlobalIFunc GetFirstInstruction
        GetFirstParam GetFirstUse GetGEPSourceElementType GetIndices GetInitializer
        GetInstructionParent GetModuleDataLayout GetNextBasicBlock GetNextFunction GetNextGlobal
        GetNextGlobalAlias GetNextGlobalIFunc GetNextInstruction GetNextParam GetNextUse
        GetNormalDest GetPersonalityFn GetPoison GetReturnType GetSubprogram GetTypeAttributeValue
        GetUnwindDest GetUser GlobalGetValueType InstructionClone InstructionGetDebugLoc
        Int1TypeInContext Int32TypeInContext Int8TypeInContext IsADbgInfoIntrinsic IsAGlobalValue
        IsAInstruction IsAMemIntrinsic IsAPHINode PrintModuleToString PrintTypeToString
        PrintValueToString TypeOf ValueAsMetadata VoidTypeInContext WriteBitcodeToMemoryBuffer
        BuildRetVoid GetAllocatedType""",
    "ip": """CountIncoming CountParamTypes CountStructElementTypes DILocationGetColumn
        DILocationGetLine DISubprogramGetLine GetArrayLength GetConstOpcode GetEnumAttributeKind
        GetExact GetFunctionCallConv GetICmpPredicate GetInstructionCallConv GetInstructionOpcode
        GetIntTypeWidth GetLinkage GetMDNodeNumOperands GetMetadataKind
        GetNNeg GetNumArgOperands GetNumIndices GetNumMaskElements
        GetNumOperands GetNumSuccessors GetOrdering GetPointerAddressSpace GetTypeKind
        GetUnnamedAddress GetValueKind GetVectorSize GetVolatile HasPersonalityFn IsConstantString
        IsDeclaration IsExternallyInitialized IsFunctionVarArg IsGlobalConstant IsNull
        IsOpaqueStruct IsPackedStruct IsStringAttribute PointerTypeIsOpaque
        StripModuleDebugInfo""",
    "-p": """ContextDispose DIBuilderFinalize DeleteFunction DeleteGlobal DeleteInstruction
        DisposeMemoryBuffer DisposeMessage DisposeValueMetadataEntries
        InstructionEraseFromParent""",
    "lp": "ConstIntGetSExtValue GetEnumAttributeValue",
    "zp": "GetBufferSize",
    "sp": "GetStructName GetTarget",
    "ppi": """GetAggregateElement GetIncomingBlock GetIncomingValue GetMetadata GetOperand
        GetSuccessor GetSwitchCaseValue PointerType ArrayType StructGetTypeAtIndex
        ValueMetadataEntriesGetMetadata""",
    "ipi": """GetAttributeCountAtIndex GetCallSiteAttributeCount GetMaskValue
        ValueMetadataEntriesGetKind""",
    "ipp": "ABIAlignmentOfType LinkModules2",
    "lpp": "ABISizeOfType",
    "ppp": """BuildRet ConstPointerCast GetAsString GetMDString GetStringAttributeKind
        GetValueName2 GlobalCopyAllMetadata MetadataAsValue""",
    "-pp": """GetMDNodeOperands GetParamTypes InsertIntoBuilder InstructionSetDebugLoc
        MetadataReplaceAllUsesWith PositionBuilderAtEnd PositionBuilderBefore ReplaceAllUsesWith
        SetComdat SetCurrentDebugLocation2 SetPersonalityFn SetSubprogram""",
    "-pi": """SetAlignment
        SetFunctionCallConv SetInstructionCallConv SetLinkage SetVisibility""",
    "-pip": """AddAttributeAtIndex AddCallSiteAttribute GetAttributesAtIndex GetCallSiteAttributes
        GlobalSetMetadata SetMetadata SetOperand""",
    "-pii": "RemoveEnumAttributeAtIndex",
    "ppii": "GetCallSiteEnumAttribute GetEnumAttributeAtIndex",
    "ppisi": "GetCallSiteStringAttribute",
    "ppil": "CreateEnumAttribute",
    "ppsisi": "CreateStringAttribute",
    "isz": "GetEnumAttributeKindForName",
    "ipsi": "GetMDKindIDInContext",
    "ipip": "VerifyModule",
    "ipppp": "ParseIRInContext",
    "ispp": "GetTargetFromTriple",
    "ppsssiii": "CreateTargetMachine",
    "ppspp": "RunPasses",
    "-ipp": "ParseCommandLineOptions",
    "pszs": "CreateMemoryBufferWithMemoryRangeCopy",
    "-psz": "SetValueName2",
    "-pppi": "AddIncoming",
    "ppsp": "AddFunction",
    "pps": "GetNamedFunction",
    "ppps": "AddGlobal AppendBasicBlockInContext BuildAlloca BuildPhi",
    "pppps": "BuildFAdd BuildFMul BuildFSub BuildLoad2 BuildPointerCast",
    "ppli": "ConstInt",
    "ppsz": "MDStringInContext2",
    "ppipps": "BuildFCmp",
    "ppppp": "BuildCondBr",
    "pppp": "BuildStore",
    "pppis": "BuildExtractValue",
    "ppppis": "BuildInsertValue",
    "pppppis": "BuildCall2",
    "pppppipps": "BuildInvoke2",
    "pppii": "FunctionType StructTypeInContext",
    "pppz": "MDNodeInContext2 TemporaryMDNode",
    "ppiipp": "DIBuilderCreateDebugLocation",
    "ppppii": "DIBuilderCreateSubroutineType",
    "ppipsziszisziiiiszsz": "DIBuilderCreateCompileUnit",
    "pppszszpipiiiii": "DIBuilderCreateFunction",
    "pppszipipii": "DIBuilderCreateParameterVariable",
}
"""The functions, without `LLVM` before their names, by the types of their result and arguments."""
_SIGNATURES = {name: types for types, names in _FUNCTIONS.items() for name in names.split()}

FUNCTION = -1
"""The index of a function's own attributes. Its result has 0, and its parameters follow."""


class Kind(IntEnum):
    """`LLVMValueKind`."""

    FUNCTION = 5
    ALIAS = 6
    IFUNC = 7
    VARIABLE = 8
    BLOCK_ADDRESS = 9
    EXPRESSION = 10
    ARRAY = 11
    STRUCT = 12
    VECTOR = 13
    UNDEF = 14
    ZERO = 15
    DATA_ARRAY = 16
    DATA_VECTOR = 17
    INTEGER = 18
    FLOAT = 19
    NULL = 20
    METADATA = 22
    INLINE_ASM = 23
    POISON = 25


class Linkage(IntEnum):
    """`LLVMLinkage`. The names are those of the assembly."""

    external = 0
    available_externally = 1
    linkonce = 2
    linkonce_odr = 3
    weak = 5
    weak_odr = 6
    appending = 7
    internal = 8
    private = 9
    extern_weak = 12
    common = 14


OPCODES = dict(
    enumerate(
        """- return br switch indirectbr invoke - unreachable add fadd sub fsub mul fmul udiv sdiv
        fdiv urem srem frem shl lshr ashr and or xor alloca load store getelementptr trunc zext
        sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast icmp fcmp phi call
        select - - va_arg extractelement insertelement shufflevector extractvalue insertvalue fence
        cmpxchg atomicrmw resume landingpad addrspacecast cleanupret catchret catchpad cleanuppad
        catchswitch fneg callbr freeze ptrtoint""".split()  # noqa: SIM905
    )
)
"""`LLVMOpcode`, with the names of MLIR's llvm dialect. The last one is `ptrtoaddr`."""


class Library:
    """One libLLVM. Its functions are attributes, which are bound when they are first used."""

    _loaded_any = False

    def __init__(self, file: str, version: int) -> None:
        # Unlike a CDLL, this does not give up the interpreter's lock in each of millions of calls.
        self._library = ctypes.PyDLL(file, handle=_apart(file) if Library._loaded_any else None)
        self.version, Library._loaded_any = version, True

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = self._library[f"LLVM{name}"]
        function.restype, *arguments = (_TYPES[letter] for letter in _SIGNATURES.get(name, "-"))
        function.argtypes = arguments
        setattr(self, name, function)
        return function

    def has(self, name: str) -> bool:
        return hasattr(self._library, f"LLVM{name}")

    def set_option(self, option: str) -> None:
        """One of `opt`'s. It holds for the rest of the process, so set it only in a child."""
        self.ParseCommandLineOptions(2, (ctypes.c_char_p * 2)(b"analyze", option.encode()), None)

    def message(self, pointer: int | None) -> str:
        """A string that the caller owns."""
        text = str(ctypes.string_at(pointer), "utf-8", "backslashreplace") if pointer else ""
        self.DisposeMessage(pointer)
        return text


def _apart(file: str) -> int | None:
    """Loads a library in a namespace of its own, where glibc allows that.

    Two versions that GCC has built would otherwise share the static variables of their templates.
    """
    if not (load := getattr(ctypes.CDLL(None), "dlmopen", None)):
        return None
    load.restype, load.argtypes = ctypes.c_void_p, [ctypes.c_long, ctypes.c_char_p, ctypes.c_int]
    handle: int | None = load(-1, os.fsencode(file), os.RTLD_NOW)
    return handle


def sized(getter: Callable[..., int | None], handle: int) -> bytes:
    """The string of a function that gives its length through a pointer."""
    size = ctypes.c_size_t()
    pointer = getter(handle, ctypes.byref(size))
    return ctypes.string_at(pointer, size.value) if pointer else b""


def counted(handles: Sequence[int | None]) -> tuple[ctypes.Array[ctypes.c_void_p], int]:
    """The two arguments that pass a list."""
    return (ctypes.c_void_p * len(handles))(*handles), len(handles)


def filled(count: int, fill: Callable[..., None], *arguments: int) -> list[int]:
    """The handles that `fill` writes to the array that is its last argument."""
    handles = (ctypes.c_void_p * count)()
    fill(*arguments, handles)
    return handles[:]  # type: ignore[return-value]


def chain(first: int | None, following: Callable[[int], int | None]) -> list[int]:
    """The members of one of LLVM's linked lists."""
    found = []
    while first:
        found.append(first)
        first = following(first)
    return found
