"""The report that `analyze` returns. `to_json` is the stored format, version 1."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Place:
    """A place in the program that the module was compiled from. Column 0 is the whole line."""

    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Part:
    """A float of a kept argument whose derivative is always zero."""

    name: str
    offset: int
    size: int
    reason: str


@dataclass(frozen=True)
class Verdict:
    """One argument or result of a site."""

    name: str
    before: str
    after: str
    reason: str
    """Why it is demoted; empty if it is not."""
    bounds: list[str]
    """If it is kept: the bounds that may be the only cause."""
    inactive_parts: list[Part] = field(default_factory=list)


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
    runtime_activity_known: bool = True
    """If not, unknown code may need runtime activity although nothing else does."""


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


@dataclass(frozen=True)
class Item:
    """One thing that `tune` has proved, or a load that stays on the tape."""

    kind: str
    """One of "const", "noneed", "apart", "unrolled", "inactive", "reloaded" or "recorded"."""
    message: str
    line: int
    column: int
    origin: Place | None
    depth: int
    """How many loops are around a load, those of its callers within the site included."""
    help: str


@dataclass(frozen=True)
class TunedSite:
    callee: str
    mode: str
    line: int
    column: int
    origin: Place | None
    args: list[Verdict]
    rets: list[Verdict]
    items: list[Item]
    notes: list[str]
    """Why no more is proved."""


@dataclass(frozen=True)
class Tuning:
    file: str
    sites: list[TunedSite]
    text: str | None
    """The tuned module. A function that is named in place of the sites has none."""

    def to_json(self) -> dict[str, Any]:
        return {"version": 1, "file": self.file, "sites": [*map(asdict, self.sites)]}
