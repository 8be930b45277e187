"""Classic reaching definitions, for one variable or cell at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydatalog_ir.imperative.ir import Block, Node, Op


@dataclass
class Track:
    """What the ops of one function do to one place. An op uses, then kills, then defines."""

    uses: defaultdict[Op, set[Node]] = field(default_factory=lambda: defaultdict(set))
    kills: set[Op] = field(default_factory=set)
    definitions: defaultdict[Op, set[Node]] = field(default_factory=lambda: defaultdict(set))

    def everything(self) -> set[Node]:
        return {node for nodes in self.definitions.values() for node in nodes}

    def links(self, *, in_order: bool) -> Iterator[tuple[Node, Node]]:
        """Each definition, with each use that it reaches."""
        reaching = self._reaching() if in_order else dict.fromkeys(self.uses, self.everything())
        for op, definitions in reaching.items():
            for use in self.uses[op]:
                yield from ((definition, use) for definition in definitions)

    def _reaching(self) -> dict[Op, set[Node]]:
        events: defaultdict[Block, list[Op]] = defaultdict(list)
        for op in sorted({*self.uses, *self.kills, *self.definitions}, key=lambda op: op.number):
            events[op.block].append(op)
        reaching: dict[Op, set[Node]] = {}
        at_top: defaultdict[Block, set[Node]] = defaultdict(set)
        work = {op.block for op in self.definitions}
        while work:
            block = work.pop()
            held = at_top[block]
            for op in events[block]:
                if op in self.uses:
                    reaching[op] = held
                held = (set() if op in self.kills else held) | self.definitions.get(op, set())
            for successor in block.successors:
                if not held <= at_top[successor]:
                    at_top[successor] = at_top[successor] | held
                    work.add(successor)
        return reaching
