"""A subset of Soufflé's Datalog, and three engines for it. See docs/datalog.md."""

from pydatalog_ir.datalog.rules import ENGINES, Rules, solve
from pydatalog_ir.datalog.solution import ClauseProfile, Derivation, Facts, Origin, Row, Solution

__all__ = [
    "ENGINES",
    "ClauseProfile",
    "Derivation",
    "Facts",
    "Origin",
    "Row",
    "Rules",
    "Solution",
    "solve",
]
