"""The straight-line statements of generated programs. Each adds a few ops to a `Body`."""

from .addresses import within
from .body import names
from .layouts import (
    HOLDS,
    MEMREF,
    PTR,
    RECORDS,
    flat,
    member_kind,
    membership,
    struct,
    type_of,
)

VECTOR = "vector<2xf64>"
ALIGNED = "<{alignment = 8 : i64}>"


def some_kind(body):
    """The kind of a value to pass, select or carry round a loop."""
    layouts = [value.layout for value in body.scope if value.layout]
    if body.chance(0.3, "memref") and body.signature.dialect == "func":
        return "memref"
    if body.world.callbacks and body.chance(0.15):
        return "code"
    if body.chance(0.25, "records") and body.holders(body.world.record):
        return some_member(body.world)
    if layouts and body.chance(0.5):
        layout = body.rng.choice(layouts)
        return "*" + body.rng.choice([layout, layout[0]])
    return "float"


def some_member(world):
    """The kind of a pointer to a member of the module's record, most often to an array."""
    members = RECORDS[world.record]
    (place,) = world.rng.choices(range(len(members)), [len(layout) ** 2 for layout in members])
    return member_kind(world.record, place)


def some_span(body, longest=6, records=False):
    """The layout of a run of cells in an object at hand. It has whole `records`, or none."""
    layout = body.rng.choice([v.layout for v in body.scope if v.layout] or body.world.layouts)
    while not records and layout[-1] in RECORDS:
        layout = body.rng.choice(RECORDS[layout[-1]])
    start = body.rng.randrange(len(layout)) if body.chance(0.4) else 0
    return layout[start : start + body.rng.randint(1, longest)]


def arithmetic(body):
    binary = ["arith.addf", "arith.mulf", "arith.subf", "arith.maximumf", "llvm.fmul", "llvm.fadd"]
    name = body.rng.choice([*binary, "arith.negf", "math.sin", "math.absf"])
    operands = [body.need("float") for _ in range(1 + (name in binary))]
    body.scope.append(body.op(f"{name} {names(operands)} : f64", "float"))


def cut(body):
    if body.chance(0.5):
        text = f"math.floor {body.need('float')} : f64"
    else:
        bounded = body.op(f"math.sin {body.need('float')} : f64")
        text = f"arith.sitofp {body.op(f'arith.fptosi {bounded} : f64 to i64')} : i64 to f64"
    body.scope.append(body.op(text, "float"))


def load(body):
    body.scope.append(body.load(body.pointer(some_span(body, 1))))


def store(body):
    cell = some_span(body, 1)
    body.store(body.need(HOLDS[cell], escapes=True), body.pointer(cell))


def access(body, pointer):
    """Loads or stores one of the cells behind `pointer`."""
    cell = body.rng.choice(flat(pointer.layout))
    if body.chance(0.5):
        body.scope.append(body.load(within(body, pointer, cell)))
    else:
        body.store(body.need(HOLDS[cell], escapes=True), within(body, pointer, cell))


def overwrite(body):
    body.store(body.number(), body.pointer("f"))


def atomic(body):
    name, pointer, value = body.rng.choice(["fadd", "xchg"]), body.pointer("f"), body.need("float")
    text = f"llvm.atomicrmw {name} {pointer}, {value} monotonic : {PTR}, f64"
    body.scope.append(body.op(text, "float"))


def allocate(body):
    body.allocate(body.rng.choice(body.world.layouts))


def select(body):
    kind = some_kind(body)
    operands = names([body.need("bool"), body.need(kind, True), body.need(kind, True)])
    if kind != "memref" and body.chance(0.5):
        body.scope.append(body.op(f"llvm.select {operands} : i1, {type_of(kind)}", kind))
    else:
        body.scope.append(body.op(f"arith.select {operands} : {type_of(kind)}", kind))


def byte_count(body, cells):
    size = body.constant(8 * cells)
    if body.chance(0.2):
        shorter = body.constant(8 * (cells - 1))
        return body.op(f"arith.select {body.need('bool')}, {size}, {shorter} : i64")
    return size


def move(body, target, source, cells):
    apart = source.origin and target.origin and source.origin != target.origin
    may_overlap = not apart and any(cells.startswith(cells[k:]) for k in range(1, len(cells)))
    name = "memmove" if may_overlap else "memcpy"
    body.transfer(name, target, source, byte_count(body, len(cells)))


def copy(body):
    span = body.world.record if body.chance(0.5, "records") else some_span(body, records=True)
    source = body.pointer(span)
    move(body, body.allocate(span) if body.chance(0.3) else body.pointer(span), source, flat(span))


def take_member(body):
    body.scope.append(body.need(some_member(body.world)))


def span_members(body):
    """Copies or clears several members at once, through the address of the first."""
    record = body.world.record
    first, last = sorted(body.rng.sample(range(len(RECORDS[record])), 2))
    kind, cells = member_kind(record, first), flat("".join(RECORDS[record][first : last + 1]))
    start = body.need(kind)
    if set(cells) == {"f"} and body.chance(0.3):
        body.transfer("memset", start, body.constant(0, "i8"), byte_count(body, len(cells)))
    else:
        other = body.need(kind) if body.chance(0.4) else body.pointer(cells)
        move(body, *body.rng.sample([start, other], 2), cells)


def clear(body):
    span = "ff" if body.holders("ff") and body.chance(0.6) else "f"
    body.transfer("memset", body.pointer(span), body.constant(0, "i8"), byte_count(body, len(span)))


def struct_value(body):
    span = some_span(body, 3)
    type_ = struct(span)
    if body.chance(0.6):
        record = body.op(f"llvm.load {body.pointer(span)} : {PTR} -> {type_}")
        places = body.rng.sample(range(len(span)), body.rng.randrange(2))
    else:
        record, places = body.op(f"llvm.mlir.undef : {type_}"), range(len(span))
    for place in places:
        part = body.need(HOLDS[span[place]], escapes=True)
        record = body.op(f"llvm.insertvalue {part}, {record}[{place}] : {type_}")
    if body.chance(0.5):
        body.emit(f"llvm.store {record}, {body.pointer(span)} : {type_}, {PTR}")
    else:
        place = body.rng.randrange(len(span))
        text = f"llvm.extractvalue {record}[{place}] : {type_}"
        body.scope.append(body.op(text, HOLDS[span[place]]))


def vector_value(body):
    def lane():
        return body.need("index") if body.chance(0.3) else body.constant(body.rng.randrange(2))

    def vector():
        if body.holders("ff") and body.chance(0.6):
            return body.op(f'"llvm.load"({body.pointer("ff")}) {ALIGNED} : ({PTR}) -> {VECTOR}')
        zero, part = body.op(f"llvm.mlir.zero : {VECTOR}"), body.need("float")
        return body.op(f"llvm.insertelement {part}, {zero}[{lane()} : i64] : {VECTOR}")

    value = vector()
    if body.chance(0.3):
        value = body.op(f"llvm.fadd {value}, {vector()} : {VECTOR}")
    if body.chance(0.3):
        mask = names(body.rng.choices(range(4), k=2))
        value = body.op(f"llvm.shufflevector {value}, {vector()} [{mask}] : {VECTOR}")
    if body.chance(0.5):
        target = body.pointer("ff")
        body.emit(f'"llvm.store"({value}, {target}) {ALIGNED} : ({VECTOR}, {PTR}) -> ()')
    else:
        text = f"llvm.extractelement {value}[{lane()} : i64] : {VECTOR}"
        body.scope.append(body.op(text, "float"))


def assign(body):
    variables = [value for value in body.scope if value.variable]
    if variables and body.chance(0.7):
        slot = body.rng.choice(variables)
        value = body.need(slot.kind, escapes=True)
        body.emit(f"llvm.store {value}, {slot} : {type_of(slot.kind)}, {PTR}")
    elif (kind := some_kind(body)) != "memref":
        body.declare(body.need(kind, escapes=True))


def element(body):
    if body.chance(0.3):
        index = body.op(f"arith.index_cast {body.need('index')} : i64 to index")
    else:
        index = body.constant(body.rng.randrange(2), "index")
    return f"{body.need('memref')}[{index}] : {MEMREF}"


def memref_access(body):
    if body.chance(0.15):
        source, target = body.need("memref"), body.make("memref")
        body.emit(f"memref.copy {source}, {target} : {MEMREF} to {MEMREF}")
    elif body.chance(0.5):
        body.scope.append(body.op(f"memref.load {element(body)}", "float"))
    else:
        body.emit(f"memref.store {body.need('float')}, {element(body)}")


def outcome(body, kind):
    """A value to return or yield: often one that has just come out of memory."""
    if kind != "float":
        if kind.startswith("*") and not membership(kind) and body.chance(0.3):
            return body.allocate(kind[1:], escapes=True)
        return body.need(kind, escapes=True)
    if body.chance(0.3, "memref"):
        return body.op(f"memref.load {element(body)}", kind)
    if body.holders("f") and body.chance(0.55):
        return body.load(body.pointer("f"))
    return body.need(kind)
