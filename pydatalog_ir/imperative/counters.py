"""Loops that step an integer or a pointer by a constant, up to a known distance from its start."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.anchors import Anchors
from pydatalog_ir.imperative.choices import After, Choices, Top
from pydatalog_ir.imperative.constants import SMALL, Constants
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.program import Program

ZERO: Node = ("zero",)
"""The root of the constants."""


class Loop(NamedTuple):
    """In the body, `head` is `start` or `following`. `branch` goes on by successor `onward`."""

    head: Node
    start: Node
    following: Node
    branch: Op
    onward: int
    tested: dict[Node, int]
    """What the branch may test, and by how many steps that lags behind the next `head`."""


class Count(NamedTuple):
    """`start` plus a multiple of `step`, which is from `low` to `high`."""

    start: Node
    step: int
    low: int
    high: int


class Counters:
    def __init__(
        self, program: Program, constants: Constants, anchors: Anchors, choices: Choices
    ) -> None:
        self._program, self._constants = program, constants
        self._anchors, self._choices = anchors, choices
        self._tests = {
            op.outputs(0)[0]: op for op in program.ops.values() if op.stated("comparison")
        }
        self._parameters = {
            node: (program.functions[name], position)
            for name, position, lane, node in program.rows("parameter")
            if lane == 0
        }

    def counts(self) -> dict[Node, Count]:
        found: dict[Node, Count] = {}
        for loop in (*self._argument_loops(), *self._variable_loops()):
            previous, step = self._stepped(loop.following)
            if step and previous in (copies := self._copies(loop.head)):
                for length in self._lengths(loop, step):
                    end = length if step > 0 else -length
                    found |= dict.fromkeys(
                        copies, Count(loop.start, step, min(end, 0), max(end, 0))
                    )
        return found

    def _stepped(self, node: Node) -> tuple[Node, int]:
        """What `node` is a constant step from, and that step; 0 if there is none."""
        advance = self._anchors.step(node)
        if advance and not advance.terms:
            return advance.base, advance.offset
        return self._constants.stepped(node)

    def _argument_loops(self) -> Iterator[Loop]:
        """A block argument is tested at the end of the body."""
        edges = Counter((source, target) for _, _, source, target in self._program.rows("passed"))
        for op, index, following, head in self._program.rows("passed"):
            others = self._choices.graph.before[head] - {following}
            if len(others) == edges[following, head] == 1 and self._stepped(following)[0] == head:
                tested = {following: 0, head: 1}
                yield Loop(head, others.pop(), following, self._program.ops[op], index, tested)

    def _variable_loops(self) -> Iterator[Loop]:
        """A variable is tested before the body, in a block that does not assign it."""
        program, choices = self._program, self._choices
        entries = Counter(block for _, _, block in program.rows("successor"))
        for top, states in list(choices.graph.before.items()):
            if not isinstance(top, Top) or choices.changes(top) or len(states) != 2:
                continue
            variable, branch = choices.variables[top.variable], top.block.ops[-1:]
            stores = {After(top.variable, op): store.node for op, store in variable.stores}
            values = {stores[s] for s in stores.keys() & states if variable.is_replaced_by(s.op)}
            tested: dict[Node, int] = {
                n.node: 0 for op, n in variable.loads if op.block is top.block
            }
            for index, body in branch[0].stated("successor") if branch and len(values) == 2 else ():
                head = Top(top.variable, program.blocks[body])
                for start in values if entries[body] == 1 else ():
                    yield Loop(head, start, min(values - {start}), branch[0], index, tested)

    def _copies(self, head: Node) -> set[Node]:
        """The nodes that hold a value of `head`, and never anything else."""
        graph = self._choices.graph
        taking = graph.forward([head])
        mixed = (node for node in taking - {head} if graph.before[node] - taking)
        return taking - closure(mixed, lambda node: graph.after[node] - {head})

    def _lengths(self, loop: Loop, step: int) -> Iterator[int]:
        """How far `head` gets from its start, if that is known."""
        test = self._tests.get(loop.branch.scalar(0) or "")
        if test is None or not self._program.models.lists(loop.branch.name, "two_way"):
            return
        ((predicate,),) = test.stated("comparison")
        for side in (0, 1) if step > 0 or predicate[0] != "u" else ():
            node = test.scalar(side)
            while node in self._constants.extended:
                node = str(self._constants.extended[node])
            distances = self._distances(loop.start, test.scalar(1 - side))
            if node not in loop.tested or not distances:
                continue
            compare, past = (
                getattr(operator, predicate[-2:]),
                1 if (step > 0) == (side == 0) else -1,
            )
            on_past, on_limit = (compare(gap, 0) != loop.onward for gap in (past, 0))
            by, lengths = abs(step), [d if step > 0 else -d for d in distances]
            missed = on_past and (on_limit or any(n == 0 or n % by for n in lengths))
            if min(lengths) >= 0 and not missed:
                last = max(lengths) if on_limit else max(max(lengths) - 1, 0)
                yield last - last % by + loop.tested[node] * by

    def _measure(self, node: Node) -> tuple[Node, int] | None:
        """A root, and how far past it `node` is."""
        anchor, value = self._anchors.anchored.get(node), self._constants.values.get(node, SMALL)
        if anchor and not anchor.terms:
            return anchor.base, anchor.offset
        match self._anchors.linear.get(node):
            case ((parameter, 1),), addend:
                return parameter, addend
        return (ZERO, value) if abs(value) < SMALL else None

    def _distances(self, start: Node, limit: Node) -> set[int]:
        """How far `limit` is past `start` in each call; nothing if that is not always known."""
        first, last = self._measure(start), self._measure(limit)
        if first is None or last is None:
            return set()
        found, seen, work = set(), set(), [(first[0], last[0], last[1] - first[1])]
        while work:
            a, b, apart = state = work.pop()
            if a == b:
                found.add(apart)
            elif state not in seen:
                seen.add(state)
                owner = self._parameters.get(a) or self._parameters.get(b)
                calls = self._program.only_ways_in(owner[0]) if owner else []
                for op in calls:
                    x, y = self._supplied(op, a), self._supplied(op, b)
                    if x is None or y is None or (x[0] != y[0] and x[1] != y[1]):
                        return set()
                    work.append((x[0], y[0], apart + y[1] - x[1]))
                if not calls:
                    return set()
        return found

    def _supplied(self, op: Op, root: Node) -> tuple[Node, int] | None:
        """What the call `op` makes of a root of its callee."""
        if root in self._parameters:
            return self._measure(op.scalar(self._parameters[root][1]))
        return (ZERO, 0) if root == ZERO else None
