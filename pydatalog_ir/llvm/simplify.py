"""Has LLVM shrink a large module that was never optimized, and is mostly stack traffic.

Variables are promoted, and C++'s inline functions are inlined. What Enzyme reads is left alone.
"""

from __future__ import annotations

from itertools import islice

from pydatalog_ir.llvm.library import FUNCTION, Kind, Linkage
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.reach import Reach

INSTRUCTIONS = 20_000
"""A module is large if its sites can reach more than this."""
_EACH = "sroa,early-cse,simplifycfg,loop(loop-rotate),instsimplify,simplifycfg"
_PASSES = f"function(mem2reg),cgscc(inline,function({_EACH}))"
"""Loops are rotated, since that is how the rules find their induction variables."""


def is_frozen(native: Native) -> bool:
    api, optnone = native.api, native.attribute_kind("optnone")
    return any(api.GetEnumAttributeAtIndex(each, FUNCTION, optnone) for each in native.functions())


def is_large(native: Native) -> bool:
    blocks = (block for function in native.functions() for block in native.blocks(function))
    instructions = (each for block in blocks for each in native.in_block(block))
    return any(islice(instructions, INSTRUCTIONS, None))


def simplify(reach: Reach) -> dict[int, str]:
    """Instructions are first numbered, as the lines of new debug info, which the passes carry on.

    Gives the function that starts at each number.
    """
    native, api = reach.native, reach.native.api
    bodies = [function for function in native.functions() if not api.IsDeclaration(function)]
    frozen = _enzymes_own(reach)
    for function in bodies:
        kept = function in frozen or function in reach.named or not _is_inline(native, function)
        native.set_attribute(function, "noinline", kept)
        native.set_attribute(function, "optnone", function in frozen)
    linkages = {function: api.GetLinkage(function) for function in bodies}
    for function in bodies:  # `debugify` passes over a function that the linker may replace.
        api.SetLinkage(function, Linkage.external)
    api.set_option("-debugify-level=locations")
    native.run("debugify")
    for function, linkage in linkages.items():
        api.SetLinkage(function, linkage)
    starts = {api.DISubprogramGetLine(api.GetSubprogram(f)): native.name(f) for f in bodies}
    native.run(_PASSES)
    return starts


def _is_inline(native: Native, function: int) -> bool:
    """A C function may have a rule in Enzyme, by its name."""
    odr = native.api.GetLinkage(function) == Linkage.linkonce_odr
    return odr and native.name(function).startswith("_Z")


def _enzymes_own(reach: Reach) -> set[int]:
    """What holds a site, has a mark, or is named by a registration or an annotation."""
    after, before = reach.uses.after, reach.uses.before
    likes = (symbol for name, symbol in reach.symbols.items() if "function_like" in name)
    naming = {each for each in reach.enzymes if reach.kinds[each] == Kind.VARIABLE}
    naming |= {user for symbol in likes for user in before[symbol]}
    named = {target for each in naming for target in after[each]}
    return reach.enzymes | reach.holders | reach.marked | named
