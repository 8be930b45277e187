"""Pointers that are always a known distance from another, and the functions that return one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydatalog_ir.graphs import Graph
from pydatalog_ir.imperative.addresses import LARGEST_TERM
from pydatalog_ir.imperative.constants import Binary, Constants
from pydatalog_ir.imperative.ir import Function, Node
from pydatalog_ir.imperative.program import Program
from pydatalog_ir.imperative.variables import Variable, fresh_address, held

Terms = tuple[tuple[Node, int], ...]
_LONGEST_ROW = 64


class Advance(NamedTuple):
    """`base + offset`, plus each index times its scale. An index of None is anything."""

    base: Node
    offset: int
    terms: Terms = ()


class Linear(NamedTuple):
    """An integer that is a sum of multiples of one or two unknown parameters, and a constant."""

    terms: Terms
    addend: int


class Anchors:
    def __init__(
        self, program: Program, constants: Constants, variables: dict[Node, Variable]
    ) -> None:
        self._program, self._values = program, constants.values
        self.elements = {n: Advance(base, offset) for n, base, offset in program.rows("offset_of")}
        """The address arithmetic that ops do."""
        for node, scale in program.rows("unknown_index"):
            self.elements[node] = self._indexed(self.elements[node], None, scale)
        for node, _, index, scale in program.rows("index"):
            self.elements[node] = self._indexed(self.elements[node], index, scale)
        self.by_call: dict[Node, Advance] = {}
        """The results of the calls of accessors."""
        self.anchored: dict[Node, Advance] = {}
        """From a root that has one value in each call. The indices are parameters."""
        self.linear: dict[Node, Linear] = {}
        self._find_linear(constants, variables)

        self._onward: defaultdict[Node, list[tuple[Node, Advance]]] = defaultdict(list)
        for node, step in [
            *self.elements.items(),
            *((b, Advance(a, 0)) for a, b in held(variables)),
        ]:
            if node in program.pointers:
                self._onward[step.base].append((node, step))
        self._follow([(root, Advance(root, 0)) for root in self._roots(variables)])

    def step(self, node: Node) -> Advance | None:
        """The arithmetic or the accessor that gives the pointer `node`."""
        element = self.elements.get(node) if node in self._program.pointers else None
        return element or self.by_call.get(node)

    def _indexed(self, advance: Advance, index: Node | None, scale: int) -> Advance:
        if index in self._values and abs(self._values[index]) * scale <= LARGEST_TERM:
            return advance._replace(offset=advance.offset + self._values[index] * scale)
        return advance._replace(terms=(*advance.terms, (index, scale)))

    def _find_linear(self, constants: Constants, variables: dict[Node, Variable]) -> None:
        bits, equal, linear = self._program.bits, Graph[Node](), self.linear
        for stored, loaded in held(variables):
            if bits.get(stored) == bits.get(loaded):
                equal.add(stored, loaded)
        for wide, narrow in constants.extended.items():
            equal.add(narrow, wide)
        work = [
            (node, Linear(((node, 1),), 0))
            for _, _, lane, node in self._program.rows("parameter")
            if lane == 0 and node in bits and node not in self._values
        ]
        while work:
            node, linear[node] = work.pop()
            work += ((other, linear[node]) for other in equal.after[node])
            for binary in constants.users[node] if not linear[node].addend else ():
                source, step = constants.stepped(binary.node)
                if source == node and 0 < abs(step) <= _LONGEST_ROW:
                    work.append((binary.node, linear[node]._replace(addend=step)))
                elif terms := self._combined(binary):
                    work.append((binary.node, Linear(terms, 0)))

    def _combined(self, binary: Binary) -> Terms:
        """A multiple of one parameter, or a sum of two such."""
        left, right = (self.linear.get(side) for side in (binary.left, binary.right))
        if binary.bits < 32 or left is None or left.addend or len(left.terms) != 1:
            return ()
        if binary.sign == "+" and right and not right.addend and len(right.terms) == 1:
            return left.terms + right.terms
        ((parameter, n),), value = left.terms, self._values.get(binary.right, 0)
        factor = {"*": value, "<<": 1 << value if 0 <= value < 32 else 0}.get(binary.sign, 0)
        return ((parameter, factor),) if n == 1 < factor <= _LONGEST_ROW else ()

    def _roots(self, variables: dict[Node, Variable]) -> set[Node]:
        program = self._program
        roots = {node for _, _, lane, node in program.rows("parameter") if lane == 0}
        roots.update(program.symbols)
        for op in program.ops.values():
            if not op.block.repeated:
                roots.add(fresh_address(program, op))
                roots.update(load.node for load in op.loads if load.address not in variables)
        return (roots & program.pointers) - program.aggregates - variables.keys()

    def _follow(self, work: list[tuple[Node, Advance]]) -> None:
        returning: defaultdict[Node, list[Function]] = defaultdict(list)
        for function in self._program.functions.values():
            if len(function.exits) == 1 and self._program.has_plain_results(function):
                for position, lane, value in function.exits[0].returned:
                    if position == lane == 0:
                        returning[value].append(function)
        while work:
            node, anchor = work.pop()
            self.anchored[node] = anchor
            steps = list(self._onward[node])
            for function in returning[node]:
                for result, step in self._calls_of_accessor(function, anchor):
                    self.by_call[result] = step
                    self._onward[step.base].append((result, step))
                    steps += [(result, step)] if step.base in self.anchored else []
            work += ((later, total) for later, step in steps if (total := self._after(step)))

    def _after(self, step: Advance) -> Advance | None:
        root, offset, terms = self.anchored[step.base]
        for index, scale in step.terms:
            if terms or index not in self.linear or scale * _LONGEST_ROW > LARGEST_TERM:
                return None
            terms = tuple((parameter, n * scale) for parameter, n in self.linear[index].terms)
            offset += self.linear[index].addend * scale
        offset += step.offset
        return Advance(root, offset, terms) if abs(offset) <= LARGEST_TERM else None

    def _calls_of_accessor(
        self, function: Function, anchor: Advance
    ) -> Iterator[tuple[Node, Advance]]:
        positions: dict[Node, int] = {n: i for i, lane, n in function.parameters if lane == 0}
        for op in self._program.direct_calls[function.name] if anchor.base in positions else ():
            step = Advance(op.scalar(positions[anchor.base]), anchor.offset)
            for parameter, scale in anchor.terms:
                step = self._indexed(step, op.scalar(positions[parameter]), scale)
            too_far = any(index in self._values for index, _ in step.terms)
            if op.outputs(0) and not op.stated("repeats") and not too_far:
                yield op.outputs(0)[0], step
