"""The report that `analyze` returns. `to_json` is the stored format, version 1."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Verdict:
    """One argument or result of a site."""

    name: str
    before: str
    after: str
    reason: str
    """Why it is demoted; empty if it is not."""


@dataclass(frozen=True)
class SiteReport:
    callee: str
    mode: str
    line: int
    args: list[Verdict]
    rets: list[Verdict]


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    line: int


@dataclass(frozen=True)
class Report:
    file: str
    sites: list[SiteReport]
    warnings: list[Diagnostic]

    def to_json(self) -> dict[str, Any]:
        return {"version": 1, **asdict(self)}
