"""The markers, primals and shadows that follow the function in a call of `__enzyme_*`."""

from __future__ import annotations

from collections import deque
from difflib import get_close_matches

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Value, layout_of
from pydatalog_ir.ir.types import UNKNOWN, Layout
from pydatalog_ir.sites.model import Argument, Call
from pydatalog_ir.sites.origins import Origins
from pydatalog_ir.sites.words import Words
from pydatalog_ir.spelling import demangled
from pydatalog_ir.words import excerpt, plural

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
RETURNS = {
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
_WITH_NUMBER = ("enzyme_width", "enzyme_byref")
_WITH_TAPE = {"enzyme_tape": "the tape", "enzyme_allocated": "the size of the tape"}


def marker_for(activity: str) -> str:
    return "enzyme_out" if activity == "active" else f"enzyme_{activity}"


class Operands:
    """Reads a call's operands from number `first` on, one argument of the function at a time."""

    def __init__(self, operands: list[Value], first: int, words: Words, origins: Origins) -> None:
        self.operands, self.first, self.words, self.origins = operands, first, words, origins
        self.markers = {
            n: marker
            for n in range(first, len(operands))
            if (marker := origins.marker(operands[n]))
        }
        cuts = self._places("enzyme_interleave")
        self.interleaved = bool(cuts)
        """All shadows come last, and a marker holds until the next one."""
        cut = cuts[0] if cuts else len(operands)
        self.rest = deque(range(first, cut))
        self.rest_of_shadows = deque(range(cut + 1, len(operands))) if cuts else self.rest
        returned = [RETURNS[marker] for marker in self.markers.values() if marker in RETURNS]
        self.returned = returned[-1] if returned else None
        widths = self._places("enzyme_width")
        if len(widths) > 1:
            raise Malformed("enzyme_width is given twice")
        self.width = self._number("enzyme_width", widths[0] + 1) if widths else 1
        self.last = "dup"
        self.arguments: dict[int, Argument] = {}

    def argument(self, position: int, layout: Layout, default: str) -> str:
        """Take one argument's operands, and give its activity."""
        found = self._markers()
        stated = [n for n in found if self.markers[n] in _ACTIVITIES]
        if stated:
            self.last = _ACTIVITIES[self.markers[stated[-1]]]
        elif not self.interleaved:
            self.last = default
        by_reference = any(self.markers[n] == "enzyme_byref" for n in found)
        primal = self._take(self.rest, position, "", UNKNOWN if by_reference else layout)
        distances = [n + 1 for n in stated if self.markers[n] in _STRIDED]
        count = (1 if distances else self.width) if self.last.startswith("dup") else 0
        shadows = [
            self._take(self.rest_of_shadows, position, "the shadow of ", layout)
            for _ in range(count)
        ]
        self.arguments[position] = Argument(stated, distances, primal, shadows)
        return self.last

    def finish(self, call: Call, *, takes_seed: bool, takes_tape: bool) -> Call:
        """`call` with all that was read. The second half of a split pass has more operands."""
        extras, dangling = [], False
        while self.rest:
            dangling |= any(self.markers[n] in _ACTIVITIES for n in self._markers())
            extras += [self.rest.popleft()] if self.rest else []
        unused = any(n not in self.markers for n in self.rest_of_shadows)
        if dangling or unused or len(extras) > takes_seed + takes_tape:
            arguments = plural(len(self.arguments), "argument")
            raise Malformed(
                f"this call passes too much for the {arguments} of {self.words.function}",
                "only a dup argument takes a shadow; declare markers as `extern int enzyme_dup;`",
            )
        return call._replace(
            first=self.first,
            markers=self.markers,
            arguments=self.arguments,
            seed=extras[0] if takes_seed and extras else None,
            width=self.width,
            sized_elsewhere=any(
                self.origins.integer(self.operands[n + 1]) is None
                for n in self._places("enzyme_allocated")
            ),
        )

    def _places(self, marker: str) -> list[int]:
        return [n for n, name in self.markers.items() if name == marker]

    def _markers(self) -> list[int]:
        """Take the markers before the next value, with what belongs to them."""
        found = []
        while self.rest and (marker := self.markers.get(self.rest[0])):
            found.append(self.rest.popleft())
            if marker in (*_WITH_NUMBER, *_STRIDED, *_WITH_TAPE):
                given = self.rest.popleft() if self.rest else len(self.operands)
                kinds = [layout_of(value).kind for value in self.operands[given : given + 1]]
                if marker in _WITH_NUMBER:
                    self._number(marker, given)
                elif marker in _STRIDED and kinds != ["int"]:
                    raise Malformed(f"expected the distance between shadows after {marker}")
                elif not kinds:
                    raise Malformed(f"expected {_WITH_TAPE[marker]} after {marker}")
            elif marker not in (*_ACTIVITIES, *RETURNS, *_SWITCHES):
                help = "mark an argument enzyme_const, enzyme_out, enzyme_dup or enzyme_dupnoneed"
                raise Malformed(f"the marker {excerpt(marker)} is not supported", help)
        return found

    def _number(self, marker: str, place: int) -> int:
        number = self.origins.integer(self.operands[place]) if self.operands[place:] else None
        if number is None or number < 1:
            raise Malformed(f"expected a positive integer constant after {marker}")
        return number

    def _take(self, rest: deque[int], position: int, role: str, wanted: Layout) -> int:
        help = "a dup argument, as a pointer is by default, needs its shadow after it"
        if not rest or rest[0] in self.markers:
            raise Malformed(f"this call lacks {role}{self.words.argument(position)}", help)
        if not _fits(given := layout_of(self.operands[rest[0]]), wanted):
            if given.kind == wanted.kind == "float" and given.size > wanted.size:
                help = "C passes a float through `...` as a double: declare the parameter types"
            elif wanted.kind == "pointer" and not role:
                help = "put & before it and its shadow: `...` passes a copy, even for a reference"
            subject, types = self.words.argument(position), [*map(self.words.type, (given, wanted))]
            raise Malformed(f"{role}{subject} has type {types[0]}, but should be {types[1]}", help)
        return rest.popleft()


def misspelt_marker(operands: list[Value], origins: Origins) -> Malformed | None:
    """The likely cause if the operands do not fit. Enzyme takes such a word for an argument."""
    symbols = [*filter(None, map(origins.global_name, operands))]
    spelled = demangled(symbols)
    for name in (spelled.get(symbol, symbol) for symbol in symbols):
        meant = get_close_matches(
            name, [*_ACTIVITIES, *RETURNS, *_SWITCHES, *_WITH_NUMBER], 1, 0.75
        )
        if meant and not name.startswith("enzyme_"):
            help = f"write {meant[0]}, and declare it as `extern int {meant[0]};`"
            return Malformed(f"{excerpt(name)} is not one of Enzyme's markers", help)
    return None


def _fits(given: Layout, wanted: Layout) -> bool:
    if UNKNOWN in (given, wanted) or (given.kind, wanted.kind) == ("int", "bool"):
        return True
    pointers = given.kind == "pointer" and not given.family and not wanted.family
    return given.kind == wanted.kind and (pointers or given.size == wanted.size)
