"""The report that `analyze` returns. `to_json` is the stored format, version 1."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Place:
    """A place in the program that the module was compiled from. Column 0 is the whole line."""

    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Verdict:
    """One argument or result of a site."""

    name: str
    before: str
    after: str
    reason: str
    """Why it is demoted; empty if it is not."""
    bounds: list[str]
    """If it is kept: the bounds past which the site's code was analyzed less precisely."""


@dataclass(frozen=True)
class SiteReport:
    callee: str
    mode: str
    line: int
    column: int
    origin: Place | None
    args: list[Verdict]
    rets: list[Verdict]
    runtime_activity: bool
    """Enzyme has to decide at run time whether some pointer has a shadow."""


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    line: int
    column: int
    origin: Place | None
    notes: list[str]
    help: str


@dataclass(frozen=True)
class Report:
    file: str
    sites: list[SiteReport]
    warnings: list[Diagnostic]

    def to_json(self) -> dict[str, Any]:
        return {"version": 1, **asdict(self)}
