"""Which blocks of a region can run more than once."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Block


def cyclic_blocks(blocks: Sequence[Block]) -> set[int]:
    """The `id` of each block that lies on a cycle, by Kosaraju's two passes."""
    after = {id(b): [id(s) for s in b.last_op.successors] if b.last_op else [] for b in blocks}
    before: dict[int, list[int]] = {block: [] for block in after}
    for block, targets in after.items():
        for target in targets:
            before[target].append(block)
    finished, seen = [], set()
    stack = [(-1, iter(after))]
    while stack:
        block, rest = stack[-1]
        following = next((target for target in rest if target not in seen), None)
        if following is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, iter(after[following])))
    cyclic: set[int] = set()
    for first in reversed(finished[:-1]):
        if first in seen:
            seen.remove(first)
            component = [first]
            for block in component:
                fresh = {source for source in before[block] if source in seen}
                seen -= fresh
                component += fresh
            if len(component) > 1 or first in after[first]:
                cyclic.update(component)
    return cyclic
