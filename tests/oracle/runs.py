"""Runs `@main` on random inputs, and compares what its caller can see afterwards."""

from operator import eq
from random import Random

from .edits import demotable, demoted
from .interpreter import Interpreter
from .layouts import HOLDS, RECORDS, member_offset, membership, size
from .memory import Dual, Pointer, holding, real
from .parser import parse

RUNS = 8
PRIMALS = [-7, -5, -4, -1, 1, 4, 5, 6, 7, 9]


class Inputs:
    """The arguments that a module's first line asks for. In every other run, pointers may alias."""

    def __init__(self, text, run):
        self.rng = Random(run)
        self.sharing = 0.6 * (run % 2)
        self.objects = []  # The layout of each, and its primal with its shadow if it has one.
        self.arguments = []
        bits = run // 2
        for description in text.partition("\n")[0].removeprefix("// inputs:").split():
            activity, _, layout = description.partition(":")
            if layout:
                self.arguments += self.pointers(layout, 1 + (activity == "dup"))
            elif description == "bit":
                self.arguments.append(bits % 2)
                bits //= 2
            else:
                self.arguments.append(self.number(tangent=description == "tangent"))

    def number(self, tangent):
        """Primals are small, so comparisons go both ways; tangents large, so they do not cancel."""
        return real(self.rng.randrange(1, 2**60) if tangent else self.rng.choice(PRIMALS))

    def pointers(self, layout, how_many):
        if found := membership(layout):
            return moved(self.pointers(found[0], how_many), member_offset(*found))
        places = [
            moved(pointers[:how_many], size(known[:k]))
            for known, pointers in self.objects
            for k in range(len(known))
            if known.startswith(layout, k) and len(pointers) >= how_many
        ]
        ends_a_list = layout == "fn" and len(places) > 2
        if places and (ends_a_list or self.rng.random() < self.sharing):
            return self.rng.choice(places)
        pointers = [holding([None] * (size(layout) // 8)) for _ in range(how_many)]
        self.fill(layout, pointers)
        return pointers

    def fill(self, layout, pointers):
        """Each member of a record counts as an object, so no other argument straddles two."""
        self.objects.append((layout, pointers))
        for k, cell in enumerate(layout):
            here = moved(pointers, size(layout[:k]))
            if cell in RECORDS:
                for place, member in enumerate(RECORDS[cell]):
                    self.fill(member, moved(here, member_offset(cell, place)))
                continue
            if cell in "fm":
                contents = [self.number(tangent) for tangent in range(len(here))]
            else:
                contents = self.pointers(HOLDS[cell][1:], len(here))
            for pointer, content in zip(here, contents, strict=True):
                pointer.set(content)


def moved(pointers, distance):
    return [pointer + distance for pointer in pointers]


def snapshot(roots):
    """`roots` and the live memory behind them, with allocations numbered as they are met."""
    numbers, found = {}, []

    def describe(value):
        if isinstance(value, Dual):
            return value.value
        if not isinstance(value, Pointer):
            return value
        if value.allocation not in numbers:
            numbers[value.allocation] = len(found)
            found.append(value.allocation)
        return numbers[value.allocation], value.offset

    described = [[describe(root) for root in roots]]
    for allocation in found:
        cells = sorted(allocation.cells.items()) if allocation.live else []
        described.append([(offset, describe(value)) for offset, value in cells])
    return described


def observations(text, runs=RUNS):
    """For each run: the results of `@main`, and all the memory that its caller can reach."""
    symbols = parse(text)
    for run in range(runs):
        interpreter, inputs = Interpreter(symbols), Inputs(text, run)
        results = interpreter.call("main", inputs.arguments)
        given = [pointer for _, pointers in inputs.objects for pointer in pointers]
        yield snapshot([*results, *given, *(p for _, p in sorted(interpreter.globals.items()))])


def behave_alike(before, after, runs=RUNS):
    """Whether no run tells the two modules apart."""
    pairs = zip(observations(before, runs), observations(after, runs), strict=True)
    return all(one == other for one, other in pairs)


def inactive_slots(text, runs=RUNS):
    """The `demotable` slots whose demotion, alone, changes no run."""
    expected = list(observations(text, runs))
    return [
        slot
        for slot in demotable(text)
        if all(map(eq, expected, observations(demoted(text, slot), runs)))
    ]
