"""The least and the greatest value of an index, and so of an address."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import inf

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative.addresses import LARGEST_TERM, Sum, Window
from pydatalog_ir.imperative.anchors import Anchors
from pydatalog_ir.imperative.choices import Choices
from pydatalog_ir.imperative.constants import SMALL, Binary, Constants
from pydatalog_ir.imperative.counters import Count
from pydatalog_ir.imperative.ir import Node, lane_by_lane, paired
from pydatalog_ir.imperative.program import Program

Range = tuple[int, int]


class Ranges:
    def __init__(
        self, program: Program, constants: Constants, choices: Choices, counts: dict[Node, Count]
    ) -> None:
        self._program, self._constants = program, constants
        self._natural: set[Node] = set()
        """They are not negative, whatever they are made from."""
        self.bounded: dict[Node, Range] = {}
        self._bound(list(self._known(counts)))

        bits = program.bits
        self._natural.update(n for n, binary in constants.binaries.items() if binary.sign == "%")
        self._natural.update(n for n, narrow in constants.widened.items() if bits[narrow] < bits[n])
        self._signs = signs = Graph[Node]()
        for source, target in self._sign_sources(choices):
            signs.add(source, target)
        unknown = signs.after.keys() - signs.before.keys() - self._natural
        self._negative = closure(unknown, lambda node: signs.after[node] - self._natural)

    def window(self, index: Node, scale: int) -> Window:
        """What `index` times `scale` may be."""
        if index in self.bounded:
            low, high = (value * scale for value in self.bounded[index])
            return Window(
                low if abs(low) <= LARGEST_TERM else -inf,
                high if abs(high) <= LARGEST_TERM else inf,
            )
        derived = bool(self._signs.before.get(index)) and index not in self._negative
        return Window(0 if derived or index in self._natural else -inf, inf)

    def _known(self, counts: dict[Node, Count]) -> Iterator[tuple[Node, Range]]:
        values = self._constants.values
        yield from ((node, (value, value)) for node, value in values.items())
        for node, (start, _, low, high) in counts.items():
            if start in values and node in self._program.bits:
                yield node, (values[start] + low, values[start] + high)
        for node, sign, _, _, right in self._constants.binaries.values():
            if sign in ("&", "%") and values.get(right, 0) > 0 and node not in values:
                yield node, (0, values[right] - (sign == "%"))

    def _bound(self, work: list[tuple[Node, Range]]) -> None:
        constants, widenings = self._constants, defaultdict(list)
        for wide, narrow in constants.widened.items():
            widenings[narrow].append(wide)
        while work:
            node, (low, high) = work.pop()
            if low >= 0:
                self._natural.add(node)
            if node in self.bounded or low <= -SMALL or high >= SMALL:
                continue
            self.bounded[node] = low, high
            equal = [*constants.same.after[node], *(widenings[node] if low >= 0 else ())]
            work += ((other, (low, high)) for other in equal)
            for binary in constants.users[node]:
                if results := self._results(binary):
                    work.append((binary.node, (min(results), max(results))))

    def _results(self, binary: Binary) -> list[int]:
        """What `binary` gives at the ends of its operands' ranges."""
        left, right = self.bounded.get(binary.left), self.bounded.get(binary.right)
        if left is None or right is None or binary.bits < 32:
            return []
        if binary.sign == "<<" and 0 <= right[0] == right[1] <= 11:
            return [value << right[0] for value in left]
        if binary.sign in ("+", "-", "*"):
            return [binary.evaluate(a, b) or 0 for a, b in product(left, right)]
        return []

    def _sign_sources(self, choices: Choices) -> Iterator[tuple[Node, Node]]:
        """The second of a pair is not negative if none of its firsts is."""
        program = self._program
        for target, sources in choices.graph.before.items():
            yield from ((source, target) for source in sources)
        yield from ((narrow, wide) for wide, narrow in self._constants.extended.items())
        for node, sign, bits, left, right in self._constants.binaries.values():
            if sign in ("+", "*") and bits >= 32:
                yield from ((left, node), (right, node))
        for op in program.ops.values():
            if program.models.lists(op.name, "selects"):
                yield from (*lane_by_lane(op, 1, 0), *lane_by_lane(op, 2, 0))
        for function in program.functions.values():
            for op in program.only_ways_in(function):
                yield from paired(op.operands, function.parameters)
            exits = function.exits if program.has_plain_results(function) else []
            for op, last in product(program.direct_calls[function.name], exits):
                yield from paired(last.returned, op.results)


def find_sums(
    program: Program,
    constants: Constants,
    anchors: Anchors,
    ranges: Ranges,
    counts: dict[Node, Count],
) -> dict[Node, Sum]:
    """The address arithmetic of ops and of accessors, and the pointers that loops step."""
    sums = {}
    for node, (base, offset, terms) in (anchors.elements | anchors.by_call).items():
        reach = Window(0, 0)
        for index, scale in terms:
            reach = reach.plus(*ranges.window(index, scale))
        scales = [
            constants.factors.get(index, 1) if scale == 1 else scale for index, scale in terms
        ]
        sums[node] = Sum(base, offset, scales, reach)
    for node, (start, step, low, high) in counts.items():
        anchor = anchors.anchored.get(start)
        if anchor and not anchor.terms and node in program.pointers:
            sums[node] = Sum(anchor.base, anchor.offset, [abs(step)], Window(low, high))
    return sums
