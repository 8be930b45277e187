"""The values that are one of several others: block arguments, and what variables hold."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative.ir import Block, Node, Op
from pydatalog_ir.imperative.program import Program
from pydatalog_ir.imperative.variables import Variable, held

ANYTHING: Node = ("anything",)


class Top(NamedTuple):
    """What a variable holds at the top of a block."""

    variable: Node
    block: Block


class After(NamedTuple):
    """What a variable holds after its allocation or a store."""

    variable: Node
    op: Op


class Choices:
    def __init__(self, program: Program, variables: dict[Node, Variable], in_order: set[Node]):
        self.variables = variables
        self.graph = graph = Graph[Node]()
        """From each value to those that may be it."""
        self._before: defaultdict[Block, set[Block]] = defaultdict(set)
        for block in program.blocks.values():
            for successor in block.successors if block.live else ():
                self._before[successor].add(block)
        for op in program.ops.values():
            for _, source, target in op.stated("passed"):
                graph.connect(
                    [source, ANYTHING] if program.is_undescribed(op) else [source], [target]
                )
        for stored, loaded in held(variables):
            graph.add(stored, loaded)

        self._changes: defaultdict[Top, list[Op]] = defaultdict(list)
        for address, variable in variables.items():
            stores = [(op, store.node) for op, store in variable.stores if op.block.live]
            if address in in_order:
                self._follow(address, variable, stores)
            elif not variable.assigned_once:
                graph.connect((node for _, node in stores), [("any store", address)])
                graph.connect([("any store", address)], [load.node for _, load in variable.loads])

    def changes(self, top: Top) -> list[Op]:
        """The ops of a block that change a variable."""
        return self._changes.get(top, [])

    def _follow(self, address: Node, variable: Variable, stores: list[tuple[Op, str]]) -> None:
        replacing = [op for op, _ in variable.stores if variable.is_replaced_by(op)]
        changing = {variable.allocation, *replacing, *(op for op, _ in stores)}
        for op in sorted(changing, key=lambda op: op.number):
            self._changes[Top(address, op.block)].append(op)
        uses: list[tuple[Op, Node]] = [(op, load.node) for op, load in variable.loads]
        for op, node in stores:
            self.graph.add(node, After(address, op))
            uses += [] if variable.is_replaced_by(op) else [(op, After(address, op))]
        sources = [self._link(Top(address, op.block), op.number, node) for op, node in uses]
        closure(sources, self._merge)

    def _link(self, top: Top, position: float, target: Node) -> Top | After:
        """`target` gets what the variable holds before the op with this number."""
        earlier = [op for op in self.changes(top) if op.number < position]
        source = After(top.variable, earlier[-1]) if earlier else top
        self.graph.add(source, target)
        return source

    def _merge(self, state: Top | After) -> list[Top | After]:
        blocks = self._before[state.block] if isinstance(state, Top) else set()
        return [self._link(Top(state.variable, block), float("inf"), state) for block in blocks]
