"""What the source calls a function's parameters."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise

from pydatalog_ir.llvm.assembly import NAME, Assembly, Definition, unquote
from pydatalog_ir.llvm.debug import RECORD

_VARIABLE = re.compile(r'!DILocalVariable\(name: ("[^"]*"), arg: (\d+), scope: (!\d+)')
_STORE = re.compile(rf"store (?<!\wstore )[^,\n]*%({NAME}), [^,\n]*%({NAME})")
_STEP = re.compile(rf"%({NAME}) = getelementptr [^\n]*?, ptr %({NAME}),")


class Parameters:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly

    @cached_property
    def _variables(self) -> dict[str, dict[str, tuple[int, str]]]:
        """By subprogram and variable, the number and the name of each parameter."""
        found: dict[str, dict[str, tuple[int, str]]] = {}
        for number, text in self._assembly.nodes.items():
            if ", arg: " in text and (match := _VARIABLE.search(text)):
                found.setdefault(match[3], {})[f"!{number}"] = int(match[2]), unquote(match[1])
        return found

    def names(self, function: Definition) -> list[str]:
        """One for each parameter of the IR; empty where it is not known."""
        return [name for _, name in self.sources(function)]

    def sources(self, function: Definition) -> list[tuple[int, str]]:
        """For each parameter of the IR, the number and the name of the source's; or 0."""
        code = self._assembly.code
        scope = re.search(r"!dbg (!\d+)", code[function.start : function.header_end])
        variables = self._variables.get(scope[1], {}) if scope and function.instructions else {}
        listed = dict(variables.values())
        numbers = self._numbers(function, variables) if variables else {}
        # A parameter that nothing uses has no record, but may have only one place to be in.
        first = int("sret(" in code[slice(*function.parameters[0])]) if function.parameters else 0
        ends = {first - 1: 0, len(function.parameters): max(listed, default=0) + 1}
        for (start, low), (end, high) in pairwise(sorted((numbers | ends).items())):
            if end - start == high - low:
                numbers |= {start + n: low + n for n in range(1, end - start)}
        found = (numbers.get(n, 0) for n in range(len(function.parameters)))
        return [(number, listed.get(number, "")) for number in found]

    def _numbers(
        self, function: Definition, variables: dict[str, tuple[int, str]]
    ) -> dict[int, int]:
        """The source's parameter that each of the IR's is first recorded as, or stored in."""
        assembly, span = self._assembly, (function.header_end, function.end)
        held: dict[str, int] = {}
        for record in RECORD.finditer(assembly.code, *span):
            if record[2] in variables:
                held.setdefault(assembly.written(record, 1), variables[record[2]][0])
        homes = {
            assembly.written(store, 1): assembly.written(store, 2)
            for store in reversed(list(_STORE.finditer(assembly.code, *span)))
        }
        for step in _STEP.finditer(assembly.code, *span):
            if number := held.get(assembly.written(step, 2)):
                held.setdefault(assembly.written(step, 1), number)
        numbers = {}
        for position, name in enumerate(assembly.parameter_names(function)):
            if number := held.get(name) or held.get(homes.get(name, "")):
                numbers[position] = number
        return numbers
