"""Chooses how much of the code around the sites `tune` reads, from the sites outwards.

A function that is left out is unknown code. It costs only the facts about what it is given.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache

from pydatalog_ir.graphs import Graph
from pydatalog_ir.llvm.native import Native

INSTRUCTIONS = 6_000
"""The most that is read beyond what the sites run."""


class Outwards:
    def __init__(self, native: Native, uses: Graph[int], run: Collection[int]) -> None:
        """`run` has what the sites run, which is read in any case."""
        self._uses, functions = uses, {*native.functions()}.difference(run)

        @cache
        def size(symbol: int) -> int:
            return len(native.instructions(symbol)) if symbol in functions else 0

        self._size, self._name = size, native.name

    def fits(self, symbols: Collection[int]) -> bool:
        room = INSTRUCTIONS
        return all((room := room - self._size(symbol)) >= 0 for symbol in symbols)

    def nearest(self, holders: Collection[int]) -> set[int]:
        """The callers, nearest first, and then each callee that fits with all that it calls."""
        chosen: set[int] = set()
        for ring in self._rings(holders):
            if not self.fits(chosen | ring):
                break
            chosen |= ring
        callees = {callee for each in chosen for callee in self._uses.after[each]} - chosen
        groups = (self._uses.forward([callee]) for callee in sorted(callees, key=self._name))
        for group in sorted(filter(self.fits, groups), key=lambda g: sum(map(self._size, g))):
            if self.fits(chosen | group):
                chosen |= group
        return chosen

    def _rings(self, holders: Collection[int]) -> Iterator[set[int]]:
        ring, seen = {*holders}, {*holders}
        while ring:
            yield ring
            ring = {user for each in ring for user in self._uses.before[each]} - seen
            seen |= ring
