"""A site, its slots, and where each slot's values lie among the site's operands and results."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Literal, NamedTuple

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Op, Value
from pydatalog_ir.ir.source import Asked
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.words import excerpt, plural

Mode = Literal["forward", "reverse"]

MODES: dict[str, Mode] = {
    "enzyme.autodiff": "reverse",
    "enzyme.autodiff_region": "reverse",
    "enzyme.fwddiff": "forward",
    "enzyme.fwddiff_region": "forward",
}
"""The ops that are sites."""

DEMOTED = {
    "active": "const",
    "dup": "const",
    "const": "const",
    "activenoneed": "constnoneed",
    "dupnoneed": "constnoneed",
    "constnoneed": "constnoneed",
}
"""Every activity, and what demoting a result makes of it. An argument always becomes const."""

ANNOTATIONS = {
    "const": "Const",
    "active": "Active",
    "dup": "Duplicated",
    "dupnoneed": "DuplicatedNoNeed",
}
"""What Enzyme.jl calls them."""
RUST_ACTIVITIES = {
    **{"Const": "const", "Active": "active", "ActiveOnly": "activenoneed"},
    **dict.fromkeys(("Duplicated", "Dual", "Dualv"), "dup"),
    **dict.fromkeys(("DuplicatedOnly", "DualOnly", "DualvOnly"), "dupnoneed"),
}


class Slot(NamedTuple):
    """An argument or a result of the differentiated function."""

    activity: str
    type: Layout


def make_slots(
    key: str, activities: Sequence[str], types: Sequence[Layout], mode: Mode, owner: str
) -> tuple[Slot, ...]:
    """Pair activities with types, refusing what Enzyme cannot differentiate."""
    noun = "result" if "ret" in key else "argument"
    if len(activities) != len(types):
        raise Malformed(
            f"{key} lists {plural(len(activities), 'activity')}, "
            f"but {owner} has {plural(len(types), noun)}",
            f"list one for each {noun}",
        )
    allowed = [a for a in DEMOTED if noun == "result" or a not in ("activenoneed", "constnoneed")]
    for index, (activity, layout) in enumerate(zip(activities, types, strict=True)):
        subject = f"{noun} {index} of {owner}"
        if activity not in allowed:
            help = f"use one of {', '.join(allowed)}"
            raise Malformed(f"{subject} cannot be {excerpt(activity)}", help)
        if activity.startswith("active") and mode == "forward":
            help = "forward mode passes tangents: mark it dup"
            raise Malformed(f"{subject} cannot be active in forward mode", help)
        if activity.startswith("active") and layout.kind == "pointer":
            raise Malformed(
                f"{subject} is {excerpt(layout.text, 40)}, which holds a pointer, "
                "so it must be dup or const, not active",
                "mark it dup: its derivative lives in shadow memory",
            )
    return tuple(map(Slot, activities, types))


class Argument(NamedTuple):
    """Which operands of a call stand for one argument of the function."""

    markers: list[int]
    distances: list[int]
    """What follows each of those markers that is strided."""
    primal: int
    shadows: list[int]


class Call(NamedTuple):
    """A call of `__enzyme_*`. Numbers count its `operands`."""

    entry: str
    """The function that it calls."""
    operands: list[Value]
    half: str
    """Of a split pass, "first" or "second"; else empty."""
    returns_in_memory: bool = False
    """Operand 0 is where its result goes."""
    chooses: bool = False
    """It chooses among functions at run time."""
    first: int = 1
    """The first operand after the function."""
    markers: Mapping[int, str] = {}
    arguments: Mapping[int, Argument] = {}
    """By position. The function's own result, if that is in memory, has no operands."""
    seed: int | None = None
    width: int = 1
    sized_elsewhere: bool = False
    """The size of its tape is no constant, so it comes from a call that is not rewritten."""

    def has(self, marker: str) -> bool:
        return marker in self.markers.values()


class Site(NamedTuple):
    op: Op
    """The op that asks for the derivative, or the function itself if the user named it."""
    callee: Op
    """The function, or the op itself if its region is the body."""
    mode: Mode
    args: tuple[Slot, ...]
    rets: tuple[Slot, ...]
    kind: Literal["op", "call", "function"] = "op"
    """An op of the enzyme dialect, a call of `__enzyme_*`, or a request that is never edited."""
    call: Call | None = None
    julia: Asked | None = None
    """What the user asks of Enzyme.jl, if that is the way that they take."""
    rust: Asked | None = None
    """The attribute, if the site is one."""
    copy_of: int | None = None
    """The number of the site that stands for this one, if both are one call in the source."""

    @property
    def callee_name(self) -> str:
        return self.callee.form.defines or ""

    @property
    def has_runtime_activity(self) -> bool:
        by_marker = self.call and self.call.has("enzyme_runtime_activity")
        return bool(by_marker or (self.julia and self.julia.runtime_activity))

    def slots(self) -> Iterator[tuple[str, Slot]]:
        """Each slot, under the name that the rules give it."""
        for side, listed in (("arg", self.args), ("ret", self.rets)):
            for position, slot in enumerate(listed):
                yield f"{side}{position}", slot

    def operands(self) -> list[list[Value]]:
        """For each argument that has operands, its primal and then its shadows."""
        if call := self.call:
            places = ([each.primal, *each.shadows] for each in call.arguments.values())
            return [[call.operands[n] for n in numbers] for numbers in places]
        found: list[list[Value]] = [[] for _ in self.args]
        for role, value in zip(self.positions().operands, self.op.operands, strict=True):
            if role.side == "arg":
                found[role.position].append(value)
        return found

    def positions(self) -> Positions:
        args, rets = (tuple([slot.activity for slot in side]) for side in (self.args, self.rets))
        return positions(self.mode, args, rets)


class Role(NamedTuple):
    """What one operand or result of a site op is."""

    side: Literal["arg", "ret"]
    position: int
    derivative: bool

    @property
    def slot(self) -> str:
        return f"{self.side}{self.position}"


class Positions(NamedTuple):
    operands: list[Role]
    results: list[Role]


@lru_cache(maxsize=64)
def positions(mode: Mode, args: tuple[str, ...], rets: tuple[str, ...]) -> Positions:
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
