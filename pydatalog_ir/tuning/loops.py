"""The loops around each op, in its own function and in those that call it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pydatalog_ir.graphs import Graph, components

Nest = tuple[int, ...]
"""Loops from the outermost in. Each is given by a block that jumps back to its start."""


def loop_nests(jumps: Iterable[tuple[int, int]]) -> defaultdict[int, Nest]:
    """By block. A loop's inner loops are the cycles that are left without its first entry."""
    graph: Graph[int] = Graph()
    for source, target in jumps:
        graph.add(source, target)
    nests: defaultdict[int, Nest] = defaultdict(tuple)
    pending = [set(graph.after)]
    while pending:
        blocks = pending.pop()
        inside = {block: graph.after[block] & blocks for block in blocks}
        for loop in map(set, components(inside, inside.__getitem__)):
            if len(loop) > 1 or graph.after[min(loop)] & loop:
                header = min(loop, key=lambda b: (graph.before[b] <= loop, b))
                latch = max(graph.before[header] & loop)
                nests.update({block: (*nests[block], latch) for block in loop})
                pending.append(loop - {header})
    return nests


def call_nests(root: str, calls: dict[str, list[tuple[Nest, str]]]) -> defaultdict[str, Nest]:
    """The deepest nest around a call of each function. `calls` has each one's nest and callee."""
    nests: defaultdict[str, Nest] = defaultdict(tuple)
    order = list(components([root], lambda name: (callee for _, callee in calls.get(name, ()))))
    for cycle in reversed(order):
        deepest = _deepest(nests[name] for name in cycle)
        for name in cycle:
            nests[name] = deepest
            for nest, callee in calls.get(name, ()):
                if callee not in cycle:
                    nests[callee] = _deepest([nests[callee], deepest + nest])
    return nests


def _deepest(nests: Iterable[Nest]) -> Nest:
    return max(nests, key=lambda nest: (len(nest), nest))
