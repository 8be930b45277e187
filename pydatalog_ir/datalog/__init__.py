"""A subset of Soufflé's Datalog, and three engines for it. See docs/datalog.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from pydatalog_ir.datalog.rules import ENGINES, Rules, solve
from pydatalog_ir.datalog.solution import ClauseProfile, Derivation, Facts, Origin, Row, Solution

# What a warm `solve` does not need is imported on first use.
if TYPE_CHECKING:
    from pydatalog_ir.datalog.factfiles import read_facts, write_facts
    from pydatalog_ir.datalog.pydatalog import load_into_pydatalog
else:
    _LAZY = {
        "load_into_pydatalog": "pydatalog",
        "read_facts": "factfiles",
        "write_facts": "factfiles",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


__all__ = [
    "ENGINES",
    "ClauseProfile",
    "Derivation",
    "Facts",
    "Origin",
    "Row",
    "Rules",
    "Solution",
    "load_into_pydatalog",
    "read_facts",
    "solve",
    "write_facts",
]
