"""Sites written as calls of `__enzyme_autodiff` and `__enzyme_fwddiff`."""

from __future__ import annotations

from collections import deque
from typing import cast

from pydatalog_ir.reader import Module, TextOp, Value, layout_of, syntax
from pydatalog_ir.reader.symbols import signature
from pydatalog_ir.reader.syntax import Malformed, excerpt
from pydatalog_ir.reader.types import UNKNOWN, Layout
from pydatalog_ir.sites import origins
from pydatalog_ir.sites.model import Call, Mode, Site
from pydatalog_ir.sites.ops import make_slots
from pydatalog_ir.words import plural

_MODES: dict[str, Mode] = {"__enzyme_autodiff": "reverse", "__enzyme_fwddiff": "forward"}
_CALLS = ("llvm.call", "llvm.invoke", "func.call")

NO_FLOATS = "pointers_without_floats"
"""A function's list of parameters (-1: its result) that were typed pointers, such as `i32*`."""

_ACTIVITIES = {
    "enzyme_const": "const",
    "enzyme_out": "active",
    "enzyme_dup": "dup",
    "enzyme_dupv": "dup",
    "enzyme_dupnoneed": "dupnoneed",
    "enzyme_dupnoneedv": "dupnoneed",
}
_STRIDED = ("enzyme_dupv", "enzyme_dupnoneedv")
"""These take a distance in bytes, and then one shadow whatever the width."""
_RETURNS = {
    "enzyme_const_return": "const",
    "enzyme_active_return": "active",
    "enzyme_dup_return": "dup",
}
_SWITCHES = (
    "enzyme_nofree",
    "enzyme_noret",
    "enzyme_not_overwritten",
    "enzyme_primal_return",
    "enzyme_runtime_activity",
    "enzyme_strong_zero",
)
_WITH_NUMBER = ("enzyme_width", "enzyme_byref", "enzyme_allocated")


def call_sites(module: Module) -> list[Site]:
    """Every call that asks for a derivative."""
    sites = []
    for op in module.enzyme_ops:
        with module.blaming(op):
            name = "".join(op.form.symbol[-1:])
        mode = next((mode for stem, mode in _MODES.items() if stem in name), None)
        for call, operands in _calls_through(op) if mode else ():
            with module.blaming(call):
                sites.append(_site(call, operands, cast(Mode, mode), module))
    return sites


def _calls_through(op: TextOp) -> list[tuple[TextOp, list[Value]]]:
    """The calls of the function that `op` names. One with another signature goes by address."""
    if op.name in _CALLS:
        return [(op, _arguments(op))]
    uses = [use for result in op.results for use in result.uses if use.index == 0]
    users = [cast(TextOp, use.operation) for use in uses if use.operation.name in _CALLS]
    return [(call, _arguments(call)[1:]) for call in users if not call.form.symbol]


def _arguments(call: TextOp) -> list[Value]:
    forwarded = sum(len(target.args) for target in call.successors)
    return list(call.operands)[: len(call.operands) - forwarded]


def _site(op: TextOp, operands: list[Value], mode: Mode, module: Module) -> Site:
    returns_in_memory = "llvm.sret" in op.form.text
    callee = _callee(operands[returns_in_memory:][:1], module)
    owner = f"@{excerpt(callee.form.defines or '')}"
    parameters, results, _, attributes = signature(callee, module)
    sret = attributes[0].get("llvm.sret") if parameters else None
    first = 2 if returns_in_memory or sret else 1
    reader = _Operands(operands[first:], owner, module)
    inert = syntax.integers(callee.form.attributes.get(NO_FLOATS, ""))
    args = [
        reader.argument(n, layout, "const" if n in inert else _default(layout, mode))
        for n, layout in enumerate(parameters)
        if n or not sret
    ]
    reader.finish(len(args))
    if sret:
        stored = _default(module.types.parse(sret), "forward")
        args.insert(0, "dup" if (reader.returned or stored) != "const" else "const")
    rets = [reader.returned or ("const" if -1 in inert else _default(t, mode)) for t in results]
    written = operands[:returns_in_memory]
    plain = not (sret or reader.by_reference or reader.returns_primal)
    return Site(
        op,
        callee,
        mode,
        make_slots("activity", args, parameters, mode, owner),
        make_slots("ret_activity", rets, results, mode, owner),
        "call",
        Call(reader.primals, reader.shadows + written) if plain else None,
    )


def _callee(given: list[Value], module: Module) -> TextOp:
    callee = origins.function(given[0], module) if given else None
    if callee is None:
        raise Malformed(
            "cannot tell which function this call differentiates",
            "pass the function by name, or compile with -O1 so that wrappers are inlined",
        )
    return callee


def _default(layout: Layout, mode: Mode) -> str:
    """What Enzyme makes of a value with no marker."""
    if layout.kind == "pointer":
        return "dup"
    if layout.holds_float:
        return "active" if mode == "reverse" else "dup"
    return "const"


class _Operands:
    """Reads the markers, primals and shadows that follow the function."""

    def __init__(self, operands: list[Value], owner: str, module: Module) -> None:
        self.owner, self.module = owner, module
        marked = [(origins.marker(value, module), value) for value in operands]
        markers = [marker for marker, _ in marked]
        self.interleaved = "enzyme_interleave" in markers
        """All shadows come last, and a marker holds until the next one."""
        cut = markers.index("enzyme_interleave") if self.interleaved else len(marked)
        self.rest = deque(marked[:cut])
        self.rest_of_shadows = deque(marked[cut + 1 :]) if self.interleaved else self.rest
        self.returned = next((_RETURNS[m] for m in reversed(markers) if m in _RETURNS), None)
        self.returns_primal = "enzyme_primal_return" in markers
        self.by_reference = "enzyme_byref" in markers
        if markers.count("enzyme_width") > 1:
            raise Malformed("enzyme_width is given twice")
        self.width = 1
        if "enzyme_width" in markers:
            following = operands[markers.index("enzyme_width") + 1 :]
            self.width = self._number("enzyme_width", following[:1])
        self.last = "dup"
        self.primals: list[Value] = []
        self.shadows: list[Value] = []

    def argument(self, position: int, layout: Layout, default: str) -> str:
        """Take one argument's operands, and give its activity."""
        subject = f"argument {position} of {self.owner}"
        markers = self._markers()
        stated = [marker for marker in markers if marker in _ACTIVITIES]
        if stated:
            self.last = _ACTIVITIES[stated[-1]]
        elif not self.interleaved:
            self.last = default
        passed = UNKNOWN if "enzyme_byref" in markers else layout
        self.primals.append(self._take(self.rest, subject, passed))
        if self.last.startswith("dup"):
            for _ in range(1 if any(marker in _STRIDED for marker in stated) else self.width):
                shadow = self._take(self.rest_of_shadows, f"the shadow of {subject}", layout)
                self.shadows.append(shadow)
        return self.last

    def finish(self, count: int) -> None:
        dangling = any(marker in _ACTIVITIES for marker in self._markers())
        if dangling or self.rest or any(not marker for marker, _ in self.rest_of_shadows):
            raise Malformed(
                f"this call passes too much for the {plural(count, 'argument')} of {self.owner}",
                "only a dup argument takes a shadow; declare markers as `extern int enzyme_dup;`",
            )

    def _markers(self) -> list[str]:
        """Take the markers before the next value, with what belongs to them."""
        found = []
        while self.rest and (marker := self.rest[0][0]):
            self.rest.popleft()
            found.append(marker)
            if marker in _WITH_NUMBER or marker in _STRIDED:
                given = [self.rest.popleft()[1]] if self.rest else []
                if marker in _WITH_NUMBER:
                    self._number(marker, given)
                elif not given or layout_of(given[0]).kind != "int":
                    raise Malformed(f"expected the distance between shadows after {marker}")
            elif marker not in (*_ACTIVITIES, *_RETURNS, *_SWITCHES):
                help = "mark an argument enzyme_const, enzyme_out, enzyme_dup or enzyme_dupnoneed"
                raise Malformed(f"the marker {excerpt(marker)} is not supported", help)
        return found

    def _number(self, marker: str, given: list[Value]) -> int:
        number = origins.integer(given[0], self.module) if given else None
        if number is None or number < 1:
            raise Malformed(f"expected a positive integer constant after {marker}")
        return number

    def _take(self, rest: deque[tuple[str | None, Value]], subject: str, wanted: Layout) -> Value:
        help = "a dup argument, as a pointer is by default, needs its shadow after it"
        if not rest or rest[0][0]:
            raise Malformed(f"this call lacks {subject}", help)
        value = rest.popleft()[1]
        if not _fits(given := layout_of(value), wanted):
            promoted = given.kind == wanted.kind == "float" and given.size > wanted.size
            raise Malformed(
                f"{subject} has type {excerpt(given.text)}, but should be {excerpt(wanted.text)}",
                "C passes a float through `...` as a double: declare the parameter types"
                if promoted
                else help,
            )
        return value


def _fits(given: Layout, wanted: Layout) -> bool:
    if UNKNOWN in (given, wanted) or (given.kind, wanted.kind) == ("int", "bool"):
        return True
    pointers = given.kind == "pointer" and not given.family and not wanted.family
    return given.kind == wanted.kind and (pointers or given.size == wanted.size)
