"""The addresses in a global's initial value: method tables, callbacks, links to other globals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from xdsl.ir import OpResult

from pydatalog_ir.ir import Module, Op, Value, details, layout_of
from pydatalog_ir.ir.symbols import initial_values

Entry = tuple[int, Op, int, int]
"""Where it is (-1: anywhere), the symbol, and the offset and stride of the address within it."""


def initial_addresses(op: Op, module: Module) -> Iterator[Entry]:
    stack: list[tuple[Value, int, int | None]] = [(value, 0, 0) for value in initial_values(op)]
    seen = set()
    while stack:
        value, offset, shift = stack.pop()
        if not isinstance(value, OpResult) or (id(value), offset, shift) in seen:
            continue
        seen.add((id(value), offset, shift))
        step = cast(Op, value.op)
        with module.blaming(step):
            if step.name == "llvm.mlir.addressof":
                target = module.lookup(step, step.form.symbol)
                if target and target.name == "llvm.mlir.alias":
                    stack += [(given, offset, shift) for given in initial_values(target)]
                elif target:
                    yield offset, target, shift or 0, int(shift is None)
            else:
                stack += _sources(step, offset, shift)


def _sources(step: Op, offset: int, shift: int | None) -> list[tuple[Value, int, int | None]]:
    operands = list(step.operands)
    if step.name == "llvm.insertvalue" and len(operands) == 2:
        inner = offset + details.member(layout_of(step.results[0]), step.form)[0]
        known = offset >= 0 and inner <= details.LARGEST_OFFSET
        return [(operands[0], offset, shift), (operands[1], inner if known else -1, shift)]
    if step.name == "llvm.getelementptr" and operands and shift is not None:
        total = details.constant_offset(step)
        near = total is not None and abs(total) < 4096
        return [(operands[0], offset, shift + (total or 0) if near else None)]
    whole = len(step.results) == 1 and not layout_of(step.results[0]).family
    return [(operand, offset if whole else -1, None) for operand in operands]
