"""A change to a site: its new activities, and the marked copies of functions that only it runs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from pydatalog_ir.ir import Op
from pydatalog_ir.sites import Site


class Scopes(NamedTuple):
    """An access's alias scopes, numbered within its function."""

    own: tuple[int, ...]
    apart: tuple[int, ...]


@dataclass(eq=False)
class Copy:
    function: Op
    noalias: set[int] = field(default_factory=set)
    """Positions of parameters."""
    inactive: set[Op] = field(default_factory=set)
    reloadable: set[Op] = field(default_factory=set)
    taped: set[Op] = field(default_factory=set)
    """The calls of `exp` whose results are to be recorded."""
    scopes: dict[Op, Scopes] = field(default_factory=dict)
    calls: dict[Op, Copy] = field(default_factory=dict)
    """The calls that go to other copies."""
    inlined: bool = False
    """The optimizer is to inline it into its callers."""

    def family(self) -> list[Copy]:
        """This copy and all that it leads to."""
        found = [self]
        for copy in found:
            found += [
                callee for callee in dict.fromkeys(copy.calls.values()) if callee not in found
            ]
        return found


class Change(NamedTuple):
    before: Site
    after: Site
    copy: Copy | None = None
    """What to differentiate in place of the site's own function."""
