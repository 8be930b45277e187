"""Offsets and strides, and chains of address arithmetic."""

from __future__ import annotations

from collections import defaultdict
from math import inf
from typing import NamedTuple

from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.program import Program

REST = 1 << 28
"""The size of an access that may run to the end of its object."""
LARGEST_TERM = 1 << 24


class Address(NamedTuple):
    """The bytes `offset + k * stride`, for any k, from some base."""

    offset: int
    stride: int

    def plus(self, other: Address) -> Address:
        stride = common_stride(self.stride, other.stride)
        return strided(self.offset + other.offset, stride)


EXACT = Address(0, 0)
ANYWHERE = Address(0, 1)


def common_stride(a: int, b: int) -> int:
    """The finer stride if it divides the other, and 1 if not."""
    fine, coarse = sorted((a, b))
    if fine == 0:
        return coarse
    return fine if coarse % fine == 0 else 1


def strided(offset: int, stride: int) -> Address:
    """The offset is reduced towards zero."""
    if stride:
        offset = offset % stride if offset >= 0 else -(-offset % stride)
    return Address(offset, stride)


class Window(NamedTuple):
    """The least and the greatest of some offsets. An end that is not known is infinite."""

    low: float
    high: float

    def plus(self, low: float, high: float) -> Window:
        return Window(self.low + low, self.high + high)


UNBOUNDED = Window(-inf, inf)


class Sum(NamedTuple):
    """`base + displacement`, plus an unknown multiple of each scale, in all within `reach`."""

    base: Node
    displacement: int
    scales: list[int]
    reach: Window = UNBOUNDED

    @property
    def window(self) -> Window:
        reach = self.reach if self.scales else Window(0, 0)
        return reach.plus(self.displacement, self.displacement)


class Arithmetic:
    """The address arithmetic of a module, each chain folded to one step from its base."""

    def __init__(self, program: Program, sums: dict[Node, Sum]) -> None:
        bounds = program.bounds
        scales = {n for term in sums.values() for n in term.scales if n <= bounds["offset"]}
        steps = {
            n for term in sums.values() if 0 < (n := abs(term.displacement)) <= bounds["getter"]
        }
        self.strides = {1} | {n for n in scales | steps if n % 4 == 0}
        """The strides that are told apart."""

        self.folded: dict[Node, set[tuple[Node, Address, Window]]] = {node: set() for node in sums}
        further = defaultdict(list)
        work: list[tuple[Node, Node, Address, Window]] = []
        for node, term in sums.items():
            if term.base in sums:
                further[term.base].append(node)
            else:
                work.append((node, term.base, self._step(term), term.window))
        for node, _, index, scale in program.rows("index"):
            if scale == 1 and program.bases[node] in program.nulls:
                work.append((node, index, ANYWHERE, UNBOUNDED))
        while work:
            node, base, address, window = work.pop()
            self.folded[node].add((base, address, window))
            for later in further[node]:
                total = address.plus(self._step(sums[later]))
                if abs(total.offset) <= REST:
                    work.append((later, base, total, window.plus(*sums[later].window)))
                else:
                    work.append((later, base, ANYWHERE, UNBOUNDED))

    def stepping(self, offset: int, step: int) -> Address:
        """`offset`, and any number of such steps from it."""
        return strided(offset, abs(step) if abs(step) in self.strides else 1)

    def _step(self, term: Sum) -> Address:
        if not term.scales:
            return Address(term.displacement, 0)
        finest = min(term.scales)
        if finest in self.strides and all(scale % finest == 0 for scale in term.scales):
            return strided(term.displacement, finest)
        return ANYWHERE
