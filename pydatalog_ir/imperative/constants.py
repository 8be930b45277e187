"""Integers that have one known value, or are known multiples."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pydatalog_ir.graphs import Graph
from pydatalog_ir.imperative.ir import Node, Op, lane_by_lane, paired
from pydatalog_ir.imperative.program import CASTS, SIGNED_CASTS, Program
from pydatalog_ir.imperative.variables import Variable, held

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
        "/": "llvm.sdiv llvm.udiv",
        "%": "arith.remui llvm.urem",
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
SMALL = 1 << 15
"""Arithmetic on numbers of less than this size does not overflow."""


class Binary(NamedTuple):
    node: str
    sign: str
    bits: int
    left: str
    right: str

    def evaluate(self, a: int, b: int) -> int | None:
        """The result, where neither overflow nor the sign can make it doubtful."""
        sign, natural = self.sign, min(a, b) >= 0
        if sign in _ARITHMETIC and self.bits >= 32 and max(abs(a), abs(b)) < SMALL:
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
        self.same = Graph[Node]()
        """From an integer to those that always hold the same number."""
        self._casts: defaultdict[Node, list[tuple[Node, int]]] = defaultdict(list)
        """The casts of an integer, each of which keeps the numbers from 0 up to a limit."""
        self.users: defaultdict[Node, list[Binary]] = defaultdict(list)
        self.binaries: dict[Node, Binary] = {}
        self.extended: dict[Node, Node] = {}
        """What each sign extension extends."""
        self.widened: dict[Node, Node] = {}
        """What each zero extension extends."""

        for source, target in self._same_values(variables):
            if source in program.bits and program.bits[source] == program.bits.get(target):
                self.same.add(source, target)
        for op in program.ops.values():
            if not op.stated("ragged"):
                self._note_cast(op)
                self._note_binary(op)
        self.values: dict[Node, int] = self._propagate()
        self.factors: dict[Node, int] = {
            same: factor for node, factor in self._multiples() for same in self.same.forward([node])
        }

    def stepped(self, node: Node) -> tuple[Node, int]:
        """The unknown integer that `node` is a constant step from, and that step; or else 0."""
        if (binary := self.binaries.get(node)) and binary.bits >= 32:
            _, sign, _, left, right = binary
            left, right = (right, left) if sign == "+" and left in self.values else (left, right)
            step = self.values.get(right, 0) * {"+": 1, "-": -1}.get(sign, 0)
            if abs(step) < SMALL and left not in self.values:
                return left, step
        return None, 0

    def _same_values(self, variables: dict[Node, Variable]) -> Iterator[tuple[str, str]]:
        """Through a variable with one store, and into a function that has one way in."""
        program = self._program
        yield from held(variables)
        for function in program.functions.values():
            if len(ops := program.only_ways_in(function)) == 1:
                yield from paired(ops[0].operands, function.parameters)

    def _note_cast(self, op: Op) -> None:
        signed, bits = op.name in SIGNED_CASTS, self._program.bits
        if op.name not in CASTS:
            return
        for source, target in lane_by_lane(op, 0, 0):
            if source not in bits or target not in bits:
                continue
            old, new = bits[source], bits[target]
            if not signed and old <= new:
                self.widened[target] = source
            if 1 < old <= new and (signed or "nneg" in self._program.attributes[target]):
                self.extended[target] = source
            if target in self.extended or (signed and (old, new) == (64, 32)):
                self.same.add(source, target)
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
                binary = Binary(node, sign, self._program.bits[left], left, rights[node])
                self.binaries[node] = binary
                self.users[left].append(binary)
                self.users[binary.right].append(binary)

    def _propagate(self) -> dict[Node, int]:
        values: dict[Node, int] = {}
        work: list[tuple[Node, int]] = list(self._program.rows("literal"))
        while work:
            node, value = work.pop()
            if node in values:
                continue
            values[node] = value
            work += ((same, value) for same in self.same.after[node])
            work += ((cast, value) for cast, limit in self._casts[node] if 0 <= value < limit)
            for binary in self.users[node]:
                if binary.left in values and binary.right in values:
                    result = binary.evaluate(values[binary.left], values[binary.right])
                    if result is not None:
                        work.append((binary.node, result))
        return values

    def _exact_divisions(self) -> Iterator[tuple[Node, int]]:
        """The differences that are divided by the size of a record, with no remainder."""
        for node, sign, _, left, right in self.binaries.values():
            difference, n = self.binaries.get(left), self.values.get(right, 0)
            if "exact" in self._program.attributes[node] and difference and difference.sign == "-":
                size = n if sign == "/" else 1 << n if 0 <= n < 64 else 0
                if 8 < size <= _LARGEST_FACTOR:
                    yield left, size

    def _multiples(self) -> Iterator[tuple[Node, int]]:
        """Products with a constant, and left shifts, which right shifts may partly undo."""
        values, shifted = self.values, []
        yield from sorted(self._exact_divisions(), key=lambda pair: pair[1])  # The largest wins.
        for binary in self.binaries.values():
            known = [values[side] for side in (binary.left, binary.right) if side in values]
            if binary.sign == "*" and len(known) == 1 and 1 < known[0] <= _LARGEST_FACTOR:
                yield binary.node, known[0]
            if binary.sign == "<<" and 0 < values.get(binary.right, 0) < 64:
                shifted.append((binary.node, values[binary.right]))
        while shifted:
            node, zeros = shifted.pop()
            if 1 << zeros <= _LARGEST_FACTOR:
                yield node, 1 << zeros
            for binary in self.users[node]:
                amount = values.get(binary.right, -1)
                if binary.sign == ">>" and binary.left == node and 0 <= amount < zeros:
                    shifted.append((binary.node, zeros - amount))
