"""The part of a module that the analysis reads. It is made in the child that parses the input."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydatalog_ir.ir.source import Cut, Focus
from pydatalog_ir.llvm import marks, simplify
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.reach import Reach

_LOCAL_UNNAMED_ADDR = 1


class View(NamedTuple):
    bitcode: bytes
    """It is valid, and has none of the module's debug info."""
    symbols: Sequence[str]
    """Those that it had before it was simplified, in the order of the assembly."""
    optimized: bool
    frozen: bool
    """It was compiled at -O0, so the optimizer will pass over its functions."""
    simplified: Mapping[int, str]
    """If it was simplified, the function whose first instruction has each debug line."""
    cut: Cut | None


def view_of(native: Native, focus: Focus | None) -> View:
    """With no focus, all of the module is kept as it is. This uses up `native`."""
    api = native.api
    api.StripModuleDebugInfo(native.handle)
    native.verify()
    symbols = native.symbols()
    for name, symbol in symbols.items():
        if name.isdecimal():  # Deleting one that has no name would renumber the others.
            native.rename(symbol, name)
    optimized = _LOCAL_UNNAMED_ADDR in map(api.GetUnnamedAddress, symbols.values())
    marks.move_to_symbols(native, symbols)
    if reach := focus and Reach(native, symbols, focus):
        reach.prune()
    names = [*native.symbols()]
    # `tune` puts its marks on the user's own instructions, and so needs them all.
    frozen = not optimized and simplify.is_frozen(native)
    large = reach and frozen and not reach.focus.callers and simplify.is_large(native)
    starts = simplify.simplify(reach) if reach and large else {}
    return View(native.bitcode(), names, optimized, frozen, starts, reach.cut if reach else None)
