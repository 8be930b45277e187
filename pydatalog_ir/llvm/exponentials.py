"""A form of `exp` whose result Enzyme records, and does not compute again in the reverse pass.

    y = exp(x0)             x0 is x, but inactive, and y is marked to be recorded
    t = y * (x - x0)        this is zero, and its derivative by x is y
    return t == 0 ? y + t : exp(x)

If x or y is not finite, t is NaN, and the plain call then gives what it always did.
"""

from __future__ import annotations

from pydatalog_ir.llvm.library import FUNCTION, Linkage, counted
from pydatalog_ir.llvm.native import Native

_ORDERED_AND_EQUAL = 1
"""An `LLVMRealPredicate`."""
_INACTIVE, _WEIGHTS = b"enzyme_inactive", b"branch_weights"


def recording_exp(native: Native, exp: int, name: str) -> int:
    """Adds the function, which has the type of `exp` and is always inlined."""
    api, context, signature = native.api, native.context, native.api.GlobalGetValueType(exp)
    function: int = api.AddFunction(native.handle, name.encode(), signature)
    api.SetLinkage(function, Linkage.internal)
    for attribute in ("alwaysinline", "nounwind"):
        native.set_attribute(function, attribute, True)
    entry, finite, other = (api.AppendBasicBlockInContext(context, function, b"") for _ in range(3))
    builder, (x,) = api.CreateBuilderInContext(context), native.parameters(function)

    def call(callee: int, argument: int) -> int:
        return int(api.BuildCall2(builder, signature, callee, *counted([argument]), b""))

    def annotate(instruction: int, kind: str, *members: int) -> None:
        node = api.MetadataAsValue(context, api.MDNodeInContext2(context, *counted(members)))
        api.SetMetadata(instruction, native.metadata_kind(kind), node)

    # The optimizer does not see through a fence, and no instruction is emitted for one.
    bits = 8 * api.ABISizeOfType(api.GetModuleDataLayout(native.handle), api.TypeOf(x))
    fence = f"llvm.arithmetic.fence.f{bits}".encode()
    declared = api.GetNamedFunction(native.handle, fence)
    api.PositionBuilderAtEnd(builder, entry)
    x0 = call(declared or api.AddFunction(native.handle, fence, signature), x)
    inactive = api.CreateStringAttribute(context, _INACTIVE, len(_INACTIVE), b"", 0)
    api.AddCallSiteAttribute(x0, FUNCTION, inactive)
    y = call(exp, x0)
    annotate(y, "enzyme_mustcache")
    t = api.BuildFMul(builder, y, api.BuildFSub(builder, x, x0, b""), b"")
    is_zero = api.BuildFCmp(builder, _ORDERED_AND_EQUAL, t, api.ConstNull(api.TypeOf(x)), b"")
    # Unless it is told that one way is rare, LLVM makes both calls and selects a result.
    weights = (api.ConstInt(api.Int32TypeInContext(context), weight, 0) for weight in (2000, 1))
    title = api.MDStringInContext2(context, _WEIGHTS, len(_WEIGHTS))
    branch = api.BuildCondBr(builder, is_zero, finite, other)
    annotate(branch, "prof", title, *map(api.ValueAsMetadata, weights))
    api.PositionBuilderAtEnd(builder, finite)
    api.BuildRet(builder, api.BuildFAdd(builder, y, t, b""))
    api.PositionBuilderAtEnd(builder, other)
    api.BuildRet(builder, call(exp, x))
    return function
