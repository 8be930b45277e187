"""Optimizes a module as a build does before Enzyme runs."""

from __future__ import annotations

from collections.abc import Iterable

from pydatalog_ir.llvm.marks import registered
from pydatalog_ir.llvm.native import Native

_BEFORE_ENZYME = "function(gvn,sroa)"
"""What Enzyme's plug-in adds just before its own pass."""


def optimize(native: Native, level: str, kept: Iterable[int] = (), *, last: bool = False) -> None:
    """Enzyme runs when the module is simplified and not yet vectorized. ThinLTO stops there too.

    As the plug-in does, this keeps the registered functions from being inlined, and `kept` as well.
    `last` says that Enzyme comes next.
    """
    for function in (*kept, *registered(native)):
        native.set_attribute(function, "alwaysinline", False)
        native.set_attribute(function, "noinline", True)
    native.run(f"thinlto-pre-link<{level}>" + f",{_BEFORE_ENZYME}" * last)
