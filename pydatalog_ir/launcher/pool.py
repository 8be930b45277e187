"""Has the functions that Enzyme has made take their memory from the pool in pool.c."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from pydatalog_ir.llvm.library import FUNCTION
from pydatalog_ir.llvm.native import Native

SOURCE = Path(__file__).with_name("pool.c")
_BY_ENZYME = re.compile(r"(?:fwd)?diffe|(?:fake)?augmented_|__enzyme_exponentialallocation")
_TAGS = ("enzyme_cache_alloc", "enzyme_cache_free")
"""These tell a tape where Enzyme has inlined the derivative into its caller."""


def use_pool(native: Native, compiled: Callable[[str], bytes]) -> bool:
    """`compiled` gives the bitcode of pool.c for a target. Tells whether the pool is used."""
    api, symbols = native.api, native.symbols()
    names = [name for name in ("malloc", "realloc", "free") if name in symbols]
    if not all(api.IsDeclaration(symbols[name]) for name in names):  # The program has its own.
        return False
    tags = [*map(native.metadata_kind, _TAGS)]

    def is_enzymes(call: int) -> bool:
        tagged = any(api.GetMetadata(call, tag) for tag in tags)
        return tagged or bool(_BY_ENZYME.match(native.name(native.function_of(call))))

    def calls_of(function: int) -> list[int]:
        return [u for u in native.users(function) if native.calls(u, function) and is_enzymes(u)]

    calls = {name: calls_of(symbols[name]) for name in names}
    triple = api.GetTarget(native.handle).decode()
    if not any(calls.values()) or not triple.endswith("linux-gnu"):
        return False
    native.link(Native.parse(api, compiled(triple), native.context))
    native.run("inferattrs")
    symbols = native.symbols()
    for name, own in calls.items():
        # With the attributes of libc's function, LLVM optimizes around the pool's as well.
        old, new = symbols[name], symbols[f"__tape_{name}"]
        for index in range(FUNCTION, len(native.parameters(old)) + 1):
            for attribute in native.attributes(old, index):
                api.AddAttributeAtIndex(new, index, attribute)
        for call in own:
            api.SetOperand(call, api.GetNumOperands(call) - 1, new)
    return True
