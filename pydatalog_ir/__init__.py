"""Activity analysis for Enzyme's automatic differentiation.

The names exported here are the public interface. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pydatalog_ir.errors import InputError

if TYPE_CHECKING:
    from pydatalog_ir.api import analyze, optimize, relations, tune
    from pydatalog_ir.report.model import (
        Diagnostic,
        Item,
        Part,
        Place,
        Report,
        SiteReport,
        TunedSite,
        Tuning,
        Verdict,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "api" if name.islower() else "report.model"
        return getattr(import_module(f"pydatalog_ir.{home}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Diagnostic",
    "InputError",
    "Item",
    "Part",
    "Place",
    "Report",
    "SiteReport",
    "TunedSite",
    "Tuning",
    "Verdict",
    "analyze",
    "optimize",
    "relations",
    "tune",
]
