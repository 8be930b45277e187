"""Dual numbers and shadow memory.

Floats are integers modulo a prime, so arithmetic is exact and agrees with that of small whole
numbers. Inside a site, a number's tangent is a linear form in the shadow cells as they were on
entry. A forward site evaluates those forms; a reverse site applies their transpose.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

PRIME = 2**61 - 1


class UndefinedBehaviour(Exception):
    """The program did something that has no meaning."""


def wrap(number):
    """The residue of `number` that is nearest to zero."""
    return (number + PRIME // 2) % PRIME - PRIME // 2


class Dual(NamedTuple):
    value: int
    tangent: dict  # From the address of a shadow cell to its coefficient.


def real(value):
    return Dual(wrap(value), {})


def chain(value, *partials):
    """The number `value`, given the partial derivative with respect to each operand."""
    tangent = {}
    for slope, operand in partials:
        for cell, coefficient in operand.tangent.items():
            tangent[cell] = (tangent.get(cell, 0) + slope * coefficient) % PRIME
    return Dual(wrap(value), tangent)


@dataclass(eq=False)
class Allocation:
    size: int
    cells: dict = field(default_factory=dict)  # From a byte offset to the 8 bytes there.
    live: bool = True


class Pointer(NamedTuple):
    allocation: Allocation
    offset: int = 0
    shadow: "Pointer | None" = None

    def __add__(self, distance):
        shadow = self.shadow and self.shadow + distance
        return Pointer(self.allocation, self.offset + distance, shadow)

    @property
    def primal(self):
        return Pointer(self.allocation, self.offset)

    def check(self):
        if not self.allocation.live:
            raise UndefinedBehaviour("use of memory after its end")
        if self.offset % 8 or not 0 <= self.offset < self.allocation.size:
            raise UndefinedBehaviour("access out of bounds")

    def get(self):
        self.check()
        if self.offset not in self.allocation.cells:
            raise UndefinedBehaviour("read of memory that was never written")
        return self.allocation.cells[self.offset]

    def set(self, value):
        self.check()
        self.allocation.cells[self.offset] = value


def holding(contents):
    """A pointer to a new allocation with one cell for each of `contents`."""
    return Pointer(Allocation(8 * len(contents), {8 * k: v for k, v in enumerate(contents)}))


def shadowed(contents):
    """Like `holding`, with a shadow of zeros."""
    return holding(contents)._replace(shadow=holding([real(0)] * len(contents)))


class Memory:
    """Loads and stores, which move derivatives only through a pointer that has a shadow."""

    def __init__(self):
        self.written = {}  # The tangent of each shadow cell that the running site has written.

    def load(self, pointer):
        value, shadow = pointer.get(), pointer.shadow
        if shadow and isinstance(value, Dual):
            return Dual(value.value, self.written.get(shadow, {shadow: 1}))
        if shadow and isinstance(value, Pointer):
            return value._replace(shadow=shadow.get())
        return value

    def store(self, value, pointer):
        shadow = pointer.shadow
        if isinstance(value, Dual):
            pointer.set(real(value.value))
            if shadow:
                self.written[shadow] = value.tangent
        elif isinstance(value, Pointer):
            pointer.set(value.primal)
            if shadow:
                shadow.set(value.shadow)
                self.written.pop(shadow, None)
        else:
            pointer.set(value)

    def push_forward(self, tangents):
        """Ends a forward site: updates the shadows, and gives the value of each of `tangents`."""

        def evaluate(tangent):
            return real(sum(c * cell.get().value for cell, c in tangent.items()))

        results = [evaluate(tangent) for tangent in tangents]
        for cell, value in [(cell, evaluate(t)) for cell, t in self.written.items()]:
            cell.set(value)
        self.written = {}
        return results

    def pull_back(self, seeded):
        """Ends a reverse site. A written cell gives up its seed; a cell that was read gains."""
        seeded = seeded + [(tangent, cell.get()) for cell, tangent in self.written.items()]
        for cell in self.written:
            cell.set(real(0))
        for tangent, seed in seeded:
            for cell, coefficient in tangent.items():
                cell.set(real(cell.get().value + coefficient * seed.value))
        self.written = {}
