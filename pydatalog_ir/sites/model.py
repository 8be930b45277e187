"""A site, its slots, and where each slot's values lie among the site's operands and results."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple

from pydatalog_ir.reader import TextOp, Value
from pydatalog_ir.reader.types import Layout

Mode = Literal["forward", "reverse"]

DEMOTED = {
    "active": "const",
    "dup": "const",
    "const": "const",
    "activenoneed": "constnoneed",
    "dupnoneed": "constnoneed",
    "constnoneed": "constnoneed",
}
"""Every activity, and what demoting a result makes of it. An argument always becomes const."""


class Slot(NamedTuple):
    """An argument or a result of the differentiated function."""

    activity: str
    type: Layout


class Call(NamedTuple):
    """The operands of a call of `__enzyme_*`, without its markers."""

    primals: list[Value]
    shadows: list[Value]
    """With the memory that it returns its derivatives in, if any."""


class Site(NamedTuple):
    op: TextOp
    """The op that asks for the derivative, or the function itself if the user named it."""
    callee: TextOp
    """The function, or the op itself if its region is the body."""
    mode: Mode
    args: tuple[Slot, ...]
    rets: tuple[Slot, ...]
    kind: Literal["op", "call", "function"] = "op"
    """An op of the enzyme dialect, a call of `__enzyme_*`, or a request by name."""
    call: Call | None = None
    """Set for a call that passes each argument as the function takes it, and returns no primal."""

    @property
    def callee_name(self) -> str:
        return self.callee.form.defines or ""

    def positions(self) -> Positions:
        return positions(
            self.mode, [s.activity for s in self.args], [s.activity for s in self.rets]
        )


class Role(NamedTuple):
    """What one operand or result of a site op is."""

    side: Literal["arg", "ret"]
    position: int
    derivative: bool


class Positions(NamedTuple):
    operands: list[Role]
    results: list[Role]


def positions(mode: Mode, args: Sequence[str], rets: Sequence[str]) -> Positions:
    """The layout of a site op with these activities."""
    operands, results = [], []
    for index, activity in enumerate(args):
        operands.append(Role("arg", index, False))
        if activity.startswith("dup"):
            operands.append(Role("arg", index, True))
    for index, activity in enumerate(rets):
        if not activity.endswith("noneed"):
            results.append(Role("ret", index, False))
        if mode == "forward" and activity.startswith("dup"):
            results.append(Role("ret", index, True))
        if mode == "reverse" and activity.startswith("active"):
            operands.append(Role("ret", index, True))
    results += [Role("arg", i, True) for i, activity in zip(count(), args) if activity == "active"]
    return Positions(operands, results)
