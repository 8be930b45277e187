"""Directed graphs, and what can be reached in them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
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


def reverse_postorder(start: T, step: Callable[[T], Iterable[T]]) -> list[T]:
    """All that `start` leads to. Each comes after those that every path to it goes through."""
    order, seen, path = [], {start}, [(start, iter(step(start)))]
    while path:
        for successor in path[-1][1]:
            if successor not in seen:
                seen.add(successor)
                path.append((successor, iter(step(successor))))
                break
        else:
            order.append(path.pop()[0])
    return order[::-1]


def components(start: Iterable[T], step: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """Strongly connected components, each after those that it leads to (path-based)."""
    stack: list[T] = []
    position: dict[T, int] = {}
    starts: list[int] = []
    done: set[T] = set()
    path = [(-1, iter(start))]
    while path:
        at, successors = path[-1]
        for successor in successors:
            if successor not in position:
                position[successor] = len(stack)
                starts.append(len(stack))
                path.append((len(stack), iter(step(successor))))
                stack.append(successor)
                break
            while successor not in done and starts[-1] > position[successor]:
                starts.pop()
        else:
            path.pop()
            if path and starts[-1] == at:
                component = stack[starts.pop() :]
                del stack[at:]
                done.update(component)
                yield component[::-1]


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

    def pairs(self) -> Iterator[tuple[T, T]]:
        return ((source, target) for source, targets in self.after.items() for target in targets)

    def forward(self, start: Iterable[T]) -> set[T]:
        return closure(start, lambda item: self.after.get(item, ()))

    def backward(self, start: Iterable[T]) -> set[T]:
        return closure(start, lambda item: self.before.get(item, ()))
