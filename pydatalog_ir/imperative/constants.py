"""Integers that have one known value, or are known multiples."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pydatalog_ir.imperative.graph import Graph
from pydatalog_ir.imperative.ir import Node, Op, lane_by_lane, paired
from pydatalog_ir.imperative.program import CASTS, SIGNED_CASTS, Program
from pydatalog_ir.imperative.variables import Variable

OPERATORS = {
    name: sign
    for sign, names in {
        "+": "arith.addi llvm.add",
        "-": "arith.subi llvm.sub",
        "*": "arith.muli llvm.mul",
        "&": "arith.andi llvm.and",
        "|": "arith.ori llvm.or",
        "^": "arith.xori llvm.xor",
        "<<": "arith.shli llvm.shl",
        ">>": "arith.shrsi arith.shrui llvm.ashr llvm.lshr",
    }.items()
    for name in names.split()
}
_Operations = dict[str, Callable[[int, int], int]]
_ARITHMETIC: _Operations = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE: _Operations = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_EQUALITY: _Operations = {"eq": operator.eq, "ne": operator.ne}
_ORDER: _Operations = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_LARGEST_FACTOR = 2048


class _Binary(NamedTuple):
    node: str
    sign: str
    bits: int
    left: str
    right: str

    def evaluate(self, a: int, b: int) -> int | None:
        """The result, where neither overflow nor the sign can make it doubtful."""
        sign, natural = self.sign, min(a, b) >= 0
        if sign in _ARITHMETIC and self.bits >= 32 and max(abs(a), abs(b)) < 1 << 15:
            return _ARITHMETIC[sign](a, b)
        if sign in _BITWISE and natural:
            return _BITWISE[sign](a, b)
        if sign in _EQUALITY:
            return int(_EQUALITY[sign](a, b))
        if sign[1:] in _ORDER and (self.bits > 1 if sign[0] == "s" else natural):
            return int(_ORDER[sign[1:]](a, b))
        return None


class Constants:
    def __init__(self, program: Program, variables: dict[Node, Variable]) -> None:
        self._program = program
        self._same = Graph[Node]()
        """From an integer to those that always hold the same number."""
        self._casts: defaultdict[Node, list[tuple[Node, int]]] = defaultdict(list)
        """The casts of an integer, each of which keeps the numbers from 0 up to a limit."""
        self._users: defaultdict[Node, list[_Binary]] = defaultdict(list)

        for source, target in self._same_values(variables):
            if source in program.bits and program.bits[source] == program.bits.get(target):
                self._same.add(source, target)
        for op in program.ops.values():
            if not op.stated("ragged"):
                self._note_cast(op)
                self._note_binary(op)
        self.values: dict[Node, int] = self._propagate()
        self.factors: dict[Node, int] = {
            same: factor
            for node, factor in self._multiples()
            for same in self._same.forward([node])
        }

    def _same_values(self, variables: dict[Node, Variable]) -> Iterator[tuple[str, str]]:
        """Through a variable with one store, and into a function that has one way in."""
        program = self._program
        for variable in variables.values():
            if variable.assigned_once:
                yield from ((variable.stores[0][1].node, load.node) for _, load in variable.loads)
        calls = defaultdict(list)
        for op in program.ops.values():
            if program.is_entered(op.name):
                calls[op.name].append(op)
        named = {name for _, _, name in program.rows("address_of")}
        named.update(name for _, name in program.rows("mentions"))
        named.update(name for _, _, name, _, _ in program.rows("initial_address"))
        for name, ops in calls.items():
            if len(ops) == 1 and name not in named and not program.functions[name].root:
                yield from paired(ops[0].operands, program.functions[name].parameters)

    def _note_cast(self, op: Op) -> None:
        signed, bits = op.name in SIGNED_CASTS, self._program.bits
        if op.name not in CASTS:
            return
        for source, target in lane_by_lane(op, 0, 0):
            if source not in bits or target not in bits:
                continue
            old, new = bits[source], bits[target]
            if signed and (1 < old <= new or (old, new) == (64, 32)):
                self._same.add(source, target)
            elif not signed and old <= new:
                self._casts[source].append((target, 1 << 30))
            elif new == 1 or 8 <= new < old:
                self._casts[source].append((target, 2 if new == 1 else 128))

    def _note_binary(self, op: Op) -> None:
        compares = op.stated("comparison")
        sign = compares[0][0] if compares else OPERATORS.get(op.name)
        if sign is None:
            return
        rights = {node: right for right, node in lane_by_lane(op, 1, 0)}
        for left, node in lane_by_lane(op, 0, 0):
            if left in self._program.bits and node in rights:
                binary = _Binary(node, sign, self._program.bits[left], left, rights[node])
                self._users[left].append(binary)
                self._users[binary.right].append(binary)

    def _propagate(self) -> dict[Node, int]:
        values: dict[Node, int] = {}
        work: list[tuple[Node, int]] = list(self._program.rows("literal"))
        while work:
            node, value = work.pop()
            if node in values:
                continue
            values[node] = value
            work += ((same, value) for same in self._same.after[node])
            work += ((cast, value) for cast, limit in self._casts[node] if 0 <= value < limit)
            for binary in self._users[node]:
                if binary.left in values and binary.right in values:
                    result = binary.evaluate(values[binary.left], values[binary.right])
                    if result is not None:
                        work.append((binary.node, result))
        return values

    def _multiples(self) -> Iterator[tuple[Node, int]]:
        """Products with a constant, and left shifts, which right shifts may partly undo."""
        values, shifted = self.values, []
        for binary in {binary for users in self._users.values() for binary in users}:
            known = [values[side] for side in (binary.left, binary.right) if side in values]
            if binary.sign == "*" and len(known) == 1 and 1 < known[0] <= _LARGEST_FACTOR:
                yield binary.node, known[0]
            if binary.sign == "<<" and 0 < values.get(binary.right, 0) < 64:
                shifted.append((binary.node, values[binary.right]))
        while shifted:
            node, zeros = shifted.pop()
            if 1 << zeros <= _LARGEST_FACTOR:
                yield node, 1 << zeros
            for binary in self._users[node]:
                amount = values.get(binary.right, -1)
                if binary.sign == ">>" and binary.left == node and 0 <= amount < zeros:
                    shifted.append((binary.node, zeros - amount))
