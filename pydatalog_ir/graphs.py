"""Directed graphs, and what can be reached in them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


def closure(start: Iterable[T], step: Callable[[T], Iterable[T]]) -> set[T]:
    """`start`, and all that any number of steps lead to."""
    found = set(start)
    work = list(found)
    while work:
        for item in step(work.pop()):
            if item not in found:
                found.add(item)
                work.append(item)
    return found


class Graph(Generic[T]):
    def __init__(self) -> None:
        self.after: defaultdict[T, set[T]] = defaultdict(set)
        self.before: defaultdict[T, set[T]] = defaultdict(set)

    def add(self, source: T, target: T) -> None:
        self.after[source].add(target)
        self.before[target].add(source)

    def connect(self, sources: Iterable[T], targets: Collection[T]) -> None:
        for source in sources:
            for target in targets:
                self.add(source, target)

    def forward(self, start: Iterable[T]) -> set[T]:
        return closure(start, lambda item: self.after.get(item, ()))

    def backward(self, start: Iterable[T]) -> set[T]:
        return closure(start, lambda item: self.before.get(item, ()))
