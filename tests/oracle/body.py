"""A function body under construction. `layouts` says what the kinds of its values mean."""

from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

from .addresses import member, offset, within
from .layouts import (
    HOLDS,
    MEMREF,
    PTR,
    RECORDS,
    flat,
    membership,
    memory_type,
    reaches,
    size,
    type_of,
)


def names(values):
    return ", ".join(map(str, values))


@dataclass(frozen=True)
class Value:
    name: str
    kind: str
    local: bool = False  # Dies with its scope, so its address must not be kept.
    origin: str | None = None  # The allocation that it points into, where that is known.
    variable: bool = False  # `name` is the stack slot that holds the value, as at -O0.
    symbol: bool = False  # `name` is a global, whose address is taken at each use.

    def __str__(self):
        return self.name

    @property
    def layout(self):
        return self.kind[1:].partition("@")[0] if self.kind.startswith("*") else ""


@dataclass
class Signature:
    name: str
    dialect: str
    params: list[str]
    results: list[str]
    captures: bool = True  # May keep or return a pointer that it is given.
    named: int | None = None  # If it is variadic: how many of `params` come before the dots.


@dataclass
class World:
    """What the functions of one module share."""

    rng: Random
    features: set[str]
    layouts: list[str]
    record: str = ""  # The one that the module is about, if any.
    thrown: str = ""  # The layout of its exceptions.
    globals: list[Value] = field(default_factory=list)
    helpers: list[Signature] = field(default_factory=list)
    callbacks: list[Signature] = field(default_factory=list)


class Body:
    def __init__(self, world, signature, outermost=False):
        self.world, self.rng, self.signature = world, world.rng, signature
        self.outermost = outermost  # Its stack outlives every other function's.
        self.numbers = count()
        self.entry, self.lines, self.constants, self.cleanup = [], [], {}, []
        self.nesting = self.regions = 0
        self.captures = False
        self.params = [self.fresh(kind) for kind in signature.params]
        self.scope = world.globals + self.rng.sample(self.params, len(self.params))

    def chance(self, probability, feature=None):
        enabled = feature is None or feature in self.world.features
        return enabled and self.rng.random() < probability

    def fresh(self, kind):
        return Value(f"%v{next(self.numbers)}", kind)

    def emit(self, text):
        self.lines.append("  " * (self.regions + (not text.startswith("^"))) + text)

    def op(self, text, kind=""):
        value = self.fresh(kind)
        self.emit(f"{value} = {text}")
        return value

    def ops(self, text, kinds):
        values = [self.fresh(kind) for kind in kinds]
        self.emit(f"{names(values)} = {text}" if values else text)
        return values

    def hoist(self, text, kind=""):
        value = self.fresh(kind)
        self.entry.append(f"  {value} = {text}")
        return value

    def constant(self, literal, type_="i64", kind=""):
        if (literal, type_) not in self.constants:
            if self.signature.dialect == "llvm" and type_ != "index":
                text = f"llvm.mlir.constant({literal} : {type_}) : {type_}"
            else:
                text = f"arith.constant {literal} : {type_}"
            self.constants[literal, type_] = self.hoist(text)
        return replace(self.constants[literal, type_], kind=kind)

    def number(self):
        return self.constant(self.rng.choice(["2.0", "3.0"]), "f64", "float")

    @contextmanager
    def nested(self, *values):
        """Values defined inside go out of scope at the end, and temporaries are freed."""
        outer = self.scope, self.cleanup
        self.scope, self.cleanup = [*self.scope, *values], []
        self.nesting += 1
        yield
        self.release()
        self.nesting -= 1
        self.scope, self.cleanup = outer

    def release(self):
        for line in self.cleanup:
            self.emit(line)

    def recent(self, values):
        """One of `values`, later ones more often."""
        return values[int(len(values) * self.rng.random() ** 0.6)]

    def read(self, value):
        if value.variable:
            return self.op(f"llvm.load {value} : {PTR} -> {type_of(value.kind)}", value.kind)
        if value.symbol and value.kind == "memref":
            return self.op(f"memref.get_global {value} : {MEMREF}", "memref")
        if value.symbol:
            address = self.op(f"llvm.mlir.addressof {value} : {PTR}", value.kind)
            return replace(address, origin=value.name)
        return value

    def need(self, kind, escapes=False):
        """A value of `kind`. One that `escapes` stays valid until the site returns."""
        if membership(kind):
            return self.member_pointer(kind, escapes)
        if kind.startswith("*"):
            return self.pointer(kind[1:], escapes)
        known = [value for value in self.scope if value.kind == kind]
        if not known and kind == "float" and self.holders("f") and self.chance(0.7):
            return self.load(self.pointer("f"))
        if not known or self.chance(0.05 if kind == "float" else 0.25):
            return self.make(kind)
        value = self.recent(known)
        # A float that is used once has one path to an output, so a missed flow shows.
        if kind == "float" and not value.variable and self.chance(0.75):
            self.scope.remove(value)
        return self.read(value)

    def make(self, kind):
        rng = self.rng
        if kind == "float":
            return self.number()
        if kind == "depth":
            return self.constant(rng.randint(1, 3), kind=kind)
        if kind == "code":
            if self.chance(0.3):
                table = self.op(f"llvm.mlir.addressof @methods : {PTR}")
                return self.op(f"llvm.load {table} : {PTR} -> {PTR}", kind)
            callback = rng.choice(self.world.callbacks)
            return self.op(f"llvm.mlir.addressof @{callback.name} : {PTR}", kind)
        if kind == "memref":
            buffer = self.op(f"memref.alloc() : {MEMREF}", kind)
            for index in range(2):
                at = self.constant(index, "index")
                self.emit(f"memref.store {self.need('float')}, {buffer}[{at}] : {MEMREF}")
            self.scope.append(buffer)
            return buffer
        if kind == "index":
            if self.chance(0.4):
                return self.constant(rng.randrange(2), kind=kind)
            return self.op(f"arith.extui {self.need('bool')} : i1 to i64", kind)
        floats = [value for value in self.scope if value.kind == "float"]
        if not floats or self.chance(0.3):
            return self.constant(rng.randrange(2), "i1", kind)
        left, right = self.read(rng.choice(floats)), self.number()
        return self.op(f"arith.cmpf {rng.choice(['olt', 'ogt'])}, {left}, {right} : f64", kind)

    def holders(self, layout, escapes=False):
        return [v for v in self.scope if reaches(v.kind, layout) and not (escapes and v.local)]

    def pointer(self, layout, escapes=False):
        self.captures |= escapes
        direct = self.holders(layout, escapes)
        links = [c for c in "pwqnri" if reaches(HOLDS[c], layout) and self.holders(c)]
        if links and (not direct or self.chance(0.3)):
            cell = self.rng.choice(links)
            slot = within(self, self.read(self.recent(self.holders(cell))), cell)
            return within(self, self.load(slot), layout)
        if not direct:
            return self.allocate(layout, escapes)
        return within(self, self.read(self.recent(direct)), layout)

    def member_pointer(self, kind, escapes):
        self.captures |= escapes
        record, place = membership(kind)
        known = [value for value in self.holders(record, escapes) if value.kind == kind]
        if known and self.chance(0.6):
            return self.read(self.recent(known))
        return member(self, self.pointer(record, escapes), place)

    def load(self, pointer):
        kind = HOLDS[pointer.layout[0]]
        if not self.chance(0.25, "integers"):
            return self.op(f"llvm.load {pointer} : {PTR} -> {type_of(kind)}", kind)
        bits = self.op(f"llvm.load {pointer} : {PTR} -> i64")
        cast = "bitcast" if kind == "float" else "inttoptr"
        return self.op(f"llvm.{cast} {bits} : i64 to {type_of(kind)}", kind)

    def store(self, value, pointer):
        type_ = type_of(value.kind)
        if self.chance(0.25, "integers"):
            cast = "bitcast" if value.kind == "float" else "ptrtoint"
            value, type_ = self.op(f"llvm.{cast} {value} : {type_} to i64"), "i64"
        self.emit(f"llvm.store {value}, {pointer} : {type_}, {PTR}")

    def transfer(self, name, target, source, size):
        second = "i8" if name == "memset" else PTR
        self.emit(
            f'"llvm.intr.{name}"({target}, {source}, {size}) <{{isVolatile = false}}>'
            f" : ({PTR}, {second}, i64) -> ()"
        )

    def alloca(self, element):
        text = f"llvm.alloca {self.constant(1)} x {element} : (i64) -> {PTR}"
        return self.hoist(text) if self.regions or self.chance(0.5) else self.op(text)

    def declare(self, value):
        """Moves `value` into a stack slot."""
        slot = self.alloca(type_of(value.kind))
        self.emit(f"llvm.store {value}, {slot} : {type_of(value.kind)}, {PTR}")
        self.scope.append(Value(slot.name, value.kind, variable=True))

    def allocate(self, layout, escapes=False):
        """A new object with every cell written."""
        mortal = not escapes and "n" not in layout
        length, zeroed, local = self.constant(size(layout)), False, False
        if stacked := self.chance(0.55 if mortal else 0.25 * self.outermost):
            new, local = self.alloca(memory_type(layout)), not self.outermost
        elif self.chance(0.7, "wrapper"):
            new = self.op(f"llvm.call @reserve({length}) : (i64) -> {PTR}")
        elif self.chance(0.3):
            operands = f"{self.constant(1)}, {length}"
            new, zeroed = self.op(f"llvm.call @calloc({operands}) : (i64, i64) -> {PTR}"), True
        else:
            new = self.op(f"llvm.call @malloc({length}) : (i64) -> {PTR}")
            if local := mortal and self.chance(0.3):
                self.cleanup.append(f"llvm.call @free({new}) : ({PTR}) -> ()")
        new = Value(new.name, f"*{layout}", local, origin=new.name)
        # A loop reuses its stack memory, and may still follow the pointers of the turn before.
        clearable = not stacked or set(flat(layout)) == {"f"}
        if not zeroed and flat(layout).count("f") > 1 and self.chance(0.6) and clearable:
            self.transfer("memset", new, self.constant(0, "i8"), length)
            zeroed = True
        self.fill(new, zeroed)
        self.scope.append(new)
        return new

    def fill(self, new, zeroed=False):
        """Writes every cell behind `new`, apart from some floats if it is `zeroed`."""
        for place, cell in enumerate(new.layout):
            if cell in RECORDS:
                record = offset(self, new, place)
                for k, layout in enumerate(RECORDS[cell]):
                    if not zeroed or set(layout) != {"f"} or self.chance(0.4):
                        self.fill(member(self, record, k), zeroed)
            elif new.layout == "fn" and cell == "n" and not self.holders("fn", escapes=True):
                self.store(new, offset(self, new, place))
            elif cell != "f" or not zeroed or self.chance(0.25):
                self.store(self.need(HOLDS[cell], escapes=True), offset(self, new, place))
