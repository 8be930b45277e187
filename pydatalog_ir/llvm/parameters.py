"""What the source calls a function's parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from pydatalog_ir.llvm.debug import Debug
from pydatalog_ir.llvm.listing import NAME, Definition, unquote

_VARIABLE = re.compile(r'!DILocalVariable\(name: ("[^"]*"), arg: (\d+), scope: (!\d+)')
_STORE = re.compile(rf"store (?<!\wstore )[^,\n]*(%{NAME}), [^,\n]*(%{NAME})")
_STEP = re.compile(rf"(%{NAME}) = getelementptr [^\n]*?, ptr (%{NAME}),")


class Parameters:
    def __init__(self, debug: Debug) -> None:
        self._debug = debug

    @cached_property
    def _variables(self) -> dict[str, dict[str, tuple[int, str]]]:
        """By subprogram and variable, the number and the name of each parameter."""
        found: dict[str, dict[str, tuple[int, str]]] = {}
        for node, text in self._debug.nodes.items():
            if ", arg: " in text and (match := _VARIABLE.search(text)):
                found.setdefault(match[3], {})[node] = int(match[2]), unquote(match[1])
        return found

    def sources(self, symbol: str, given: Sequence[str], sret: bool) -> list[tuple[int, str]]:
        """For each parameter of the IR, the number and the name of the source's; or 0.

        `given` has their names in the assembly. With `sret`, the first one stands for the result.
        """
        variables = self._variables.get(self._debug.locations(symbol)[0], {})
        listed = dict(variables.values())
        held = self._held(self._debug.listing.definition(symbol), variables) if variables else {}
        numbers = {position: held[name] for position, name in enumerate(given) if name in held}
        # A parameter that nothing uses has no record, but may have only one place to be in.
        ends = {sret - 1: 0, len(given): max(listed, default=0) + 1}
        for (start, low), (end, high) in pairwise(sorted((numbers | ends).items())):
            if end - start == high - low:
                numbers |= {start + n: low + n for n in range(1, end - start)}
        found = (numbers.get(n, 0) for n in range(len(given)))
        return [(number, listed.get(number, "")) for number in found]

    def type_of(self, symbol: str, name: str) -> str:
        """The debug node of the type of the parameter that the source calls `name`."""
        variables = self._variables.get(self._debug.locations(symbol)[0], {})
        own = (node for node, (_, each) in variables.items() if each == name)
        return self._debug.fields(next(own, "")).get("type", "")

    def _held(self, function: Definition, variables: dict[str, tuple[int, str]]) -> dict[str, int]:
        """The source's parameter that each value is first recorded as, or stored in."""
        span = self._debug.listing.text, function.start, function.end
        held: dict[str, int] = {}
        for record in self._debug.records(function):
            if record[2] in variables:
                held.setdefault(record[1], variables[record[2]][0])
        for member, whole in _STEP.findall(*span):
            if whole in held:
                held.setdefault(member, held[whole])
        homes = dict(reversed(_STORE.findall(*span)))
        return {value: held[home] for value, home in homes.items() if home in held} | held
