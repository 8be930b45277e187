"""Has LLVM shrink a large module that was never optimized, and is mostly stack traffic.

Variables are promoted, and C++'s inline functions are inlined. What Enzyme reads is left alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from pydatalog_ir.edits import Edit
from pydatalog_ir.llvm.assembly import GLOBAL, Assembly, Definition, unquote
from pydatalog_ir.reader.source import Focus
from pydatalog_ir.spelling import matching

INSTRUCTIONS = 20_000
"""A module is large if its sites can reach more than this."""
_EACH = "sroa,early-cse,simplifycfg,loop(loop-rotate),instsimplify,simplifycfg"
OPTIONS = [
    f"-passes=function(mem2reg),cgscc(inline,function({_EACH}))",
    "-disable-verify",
    "-preserve-bc-uselistorder=false",
]
"""For `opt`. Loops are rotated, since that is how the rules find their induction variables."""

_BARRIER = re.compile(r"\b(?:noinline|optnone)\b")
_BEFORE_ATTRIBUTES = re.compile(r"\s*\)(?:\s*unnamed_addr|\s*addrspace\(\d+\))*")


def is_worthwhile(assembly: Assembly, focus: Focus) -> bool:
    """`tune` puts its marks on the user's own instructions, and so needs them all."""
    size = sum(len(each.instructions) for each in assembly.definitions.values())
    if focus.callers or size <= INSTRUCTIONS:
        return False
    return " optnone " in assembly.code and " local_unnamed_addr " not in assembly.code


def permissions(assembly: Assembly, focus: Focus) -> Iterator[Edit]:
    """Takes `noinline` and `optnone` from all functions, and gives them to those that need them."""
    code = assembly.code
    for span in assembly.groups.values():
        yield from (Edit(*word.span()) for word in _BARRIER.finditer(code, *span))
        end = code.rfind("}", *span)
        yield from [Edit(end, end, '"simplified" ')] * (end >= 0)  # No group may be empty.
    frozen = {*_enzymes_own(assembly, assembly.groups_with("enzyme"))}
    named = matching(focus.function, assembly.definitions) if focus.function is not None else []
    for each in assembly.definitions.values():
        kept = each.name in frozen or each.name in named or not _is_inline(assembly, each)
        if each.instructions and kept:
            found = _BEFORE_ATTRIBUTES.match(code, each.parameters[-1][1])
            end = found.end() if found else each.header_end
            yield Edit(end, end, " noinline" + " optnone" * (each.name in frozen))


def _is_inline(assembly: Assembly, function: Definition) -> bool:
    """A C function may have a rule in Enzyme, by its name."""
    odr = assembly.code.startswith("define linkonce_odr ", function.start)
    return odr and function.name.startswith("_Z")


def _enzymes_own(assembly: Assembly, marked_groups: set[str]) -> Iterator[str]:
    """What holds a site, has a mark, or is named by a registration or an annotation."""
    text, code = assembly.text, assembly.code
    for each in assembly.definitions.values():
        groups = re.findall(r"#\d+", code[each.start : each.end]) if marked_groups else ()
        speaks = text.find("enzyme", each.start, each.end) >= 0 or marked_groups.intersection(
            groups
        )
        if speaks or each.name == "llvm.global.annotations":
            yield each.name
            rules = not each.instructions or text.find("function_like", each.start, each.end) >= 0
            if rules or marked_groups.intersection(groups):
                uses = GLOBAL.finditer(code, each.start, each.end)
                yield from (unquote(assembly.written(use, 1)) for use in uses)
