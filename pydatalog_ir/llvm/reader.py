"""Builds the xdsl IR from LLVM's values, with the ops of MLIR's llvm dialect."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from xdsl.ir import Region

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Module, Op, OpBlock
from pydatalog_ir.llvm.bodies import Bodies
from pydatalog_ir.llvm.forms import Forms, NativeForm
from pydatalog_ir.llvm.headers import Headers
from pydatalog_ir.llvm.library import Kind
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.types import NativeTypes
from pydatalog_ir.llvm.values import Shared, Values
from pydatalog_ir.llvm.view import View

SPAN = 1 << 32
"""The n-th symbol, from 1, has the position n times this. Its instructions have the next ones."""
_START_UP = {f"llvm.global_{kind}": f"llvm.mlir.global_{kind}" for kind in ("ctors", "dtors")}
_DATA = (Kind.INTEGER, Kind.FLOAT, Kind.DATA_ARRAY, Kind.DATA_VECTOR, Kind.ZERO)
"""An initial value of these kinds holds no address."""


def new_top() -> Op:
    form = NativeForm("builtin.module")
    return OpBlock().append(form.kind, form, [], 0)


class Reader:
    def __init__(self, native: Native, view: View, module: Module, types: NativeTypes) -> None:
        self._api, self._module = native.api, module
        self._symbols = native.symbols()
        names = {symbol: name for name, symbol in self._symbols.items()}
        self._shared = Shared(native, module, types, Forms(native, types), names)
        self._positions = {name: n * SPAN for n, name in enumerate(view.symbols, 1)}
        self._starts = sorted(view.simplified)
        self._functions = [self._positions[view.simplified[line]] for line in self._starts]
        self._headers = Headers(self._shared)
        self._bodies = Bodies(self._shared, self._traced if view.simplified else _counted)
        self.callers: dict[tuple[int, int], list[int]] = {}
        """For an inlined instruction, by its new function and its position: those of the calls."""

    @property
    def phis(self) -> Mapping[OpBlock, Sequence[int]]:
        return self._bodies.phis

    def read(self) -> None:
        module, block = self._module, OpBlock()
        for name, symbol in self._symbols.items():
            position = self._positions.get(name, 0)
            try:
                form, region = self._definition(name, symbol, position)
            except Malformed as fault:
                raise module.source.error(position, fault.message, fault.help) from None
            except RecursionError:
                raise module.source.error(
                    position, "a type or a constant nests too deeply"
                ) from None
            op = block.append(form.kind, form, [], position)
            if region:
                op.add_region(region)
            if form.defines is None:
                module.references.append(op)
            else:
                module.symbols[module.top, name] = op
        module.top.add_region(Region(block))
        module.enzyme_ops.sort(key=lambda op: op.start)

    def _definition(
        self, name: str, symbol: int, position: int
    ) -> tuple[NativeForm, Region | None]:
        api, headers, kind = self._api, self._headers, self._api.GetValueKind(symbol)
        if kind == Kind.FUNCTION:
            body = None if api.IsDeclaration(symbol) else self._bodies.region(symbol, position)
            return headers.function(symbol), body
        if kind == Kind.ALIAS:
            target = self._initializer(api.AliasGetAliasee(symbol), position)
            return headers.form("llvm.mlir.alias", symbol), target
        if kind == Kind.IFUNC:
            return headers.form("llvm.mlir.ifunc", symbol), None
        value = api.GetInitializer(symbol)
        if name in _START_UP:
            native = self._shared.native
            entries = map(native.operands, native.operands(value) if value else ())
            named = (
                self._shared.names.get(native.uncast(each)) for e in entries for each in e[1:2]
            )
            return NativeForm(_START_UP[name], mentions=[(each,) for each in named if each]), None
        form = headers.variable(symbol)
        plain = not value or api.GetValueKind(value) in _DATA or form.held.kind == "float"
        return form, None if plain else self._initializer(value, position)

    def _initializer(self, value: int, position: int) -> Region:
        values = Values(self._shared, position)
        values.add(values.constants, self._shared.forms.get("return"), [values[value]], position)
        return Region(values.constants)

    def _traced(self, function: int, instructions: list[int], _: int) -> list[int]:
        """In a simplified module, the debug line of an instruction says what it came from."""
        api, found = self._api, []
        for location in map(api.InstructionGetDebugLoc, instructions):
            found.append(own := self._position(location) or function)
            if not function <= own < function + SPAN and (function, own) not in self.callers:
                calls = self.callers[function, own] = []
                while location := api.DILocationGetInlinedAt(location):
                    calls.append(self._position(location))
        return found

    def _position(self, location: int | None) -> int:
        if not (line := location and self._api.DILocationGetLine(location)):
            return 0
        index = bisect_right(self._starts, line) - 1
        position: int = self._functions[index] + 1 + line - self._starts[index]
        return position


def _counted(function: int, instructions: list[int], before: int) -> range:
    return range(function + before + 1, function + before + 1 + len(instructions))
