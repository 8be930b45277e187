"""Address arithmetic of generated programs, in the forms that compilers give it."""

from dataclasses import replace
from itertools import takewhile

from .layouts import (
    PTR,
    RECORDS,
    elements,
    holds,
    member_kind,
    member_offset,
    members_holding,
    membership,
    memory_type,
    size,
    struct,
)


def gep(body, base, path, element, layout):
    operands = PTR + ", i64" * str(path).count("%")
    flag = body.rng.choice(["", "inbounds "])
    text = f"llvm.getelementptr {flag}{base}[{path}] : ({operands}) -> {PTR}, {element}"
    return replace(base, name=body.op(text).name, kind=f"*{layout}")


def offset(body, base, cells):
    rest, distance = base.layout[cells:], size(base.layout[:cells])
    if body.chance(0.05):
        return gep(body, gep(body, base, distance // 8 + 1, "f64", ""), -8, "i8", rest)
    if body.chance(0.15, "integers"):
        address = body.op(f"llvm.ptrtoint {base} : {PTR} to i64")
        if cells:
            address = body.op(f"llvm.add {address}, {body.constant(distance)} : i64")
        moved = body.op(f"llvm.inttoptr {address} : i64 to {PTR}")
        return replace(base, name=moved.name, kind=f"*{rest}")
    if not cells:
        return base
    forms = [(distance, "i8"), (distance // 8, "f64"), (f"0, {cells}", struct(base.layout))]
    return gep(body, base, *body.rng.choice(forms), rest)


def within(body, base, layout):
    """A pointer to one of the places where `layout` can be reached from `base`."""
    if membership(base.kind) and (not holds(base.layout, layout) or body.chance(0.3)):
        base = leave_member(body, base, layout)
    records = [cell for cell in base.layout if members_holding(cell, layout)]
    if records and (layout not in base.layout or body.chance(0.7)):
        return within(body, enter_record(body, base, body.rng.choice(records), layout), layout)
    unit, length = elements(base.layout)
    if length > 1 and layout in unit and body.chance(0.4, "records"):
        base = element(body, base, unit, index_below(body, length))
    places = [k for k in range(len(base.layout)) if base.layout.startswith(layout, k)]
    if len(places) == 1 or not body.chance(0.3, "indices"):
        return offset(body, base, body.rng.choice(places))
    first, second = sorted(body.rng.sample(places, 2))
    pairs = zip(base.layout[first:], base.layout[second:], strict=False)
    shared = "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    stride, index = second - first, body.need("index")
    if first < stride:
        return gep(body, base, f"{index}, {first}", struct(base.layout[:stride]), shared)
    row = f"!llvm.array<{size(base.layout[first:second]) // 8} x f64>"
    return gep(body, offset(body, base, first), index, row, shared)


def index_below(body, limit):
    index = body.need("index")
    for _ in range(limit - 2):
        index = body.op(f"arith.addi {index}, {body.need('index')} : i64")
    return index


def element(body, array, unit, index):
    """`&array[index]`, where `array` repeats `unit`."""
    if elements(array.layout)[0] == unit and body.chance(0.5, "records"):
        return gep(body, array, f"0, {index}", memory_type(array.layout), unit)
    return gep(body, array, index, memory_type(unit), unit)


def shifted(body, base, distance, kind):
    moved = gep(body, base, distance, "i8", "") if distance else base
    return replace(moved, kind=kind)


def member(body, base, place):
    """The address of a member of the record at `base`."""
    record = base.layout[0]
    kind = member_kind(record, place)
    if body.chance(0.25):
        return shifted(body, base, member_offset(record, place), kind)
    address = gep(body, base, f"0, {place}", memory_type(record), kind[1:])
    if len(address.layout) > 1 and body.chance(0.3):  # The array decays to a pointer.
        return gep(body, address, "0, 0", memory_type(address.layout), kind[1:])
    return address


def enter_record(body, base, record, layout):
    """A member that holds `layout`, or an element of one, in a `record` behind `base`."""
    place = body.rng.choice(members_holding(record, layout))
    unit, length = elements(RECORDS[record][place])
    if length == 1 or not holds(unit, layout) or body.chance(0.6):
        return member(body, within(body, base, record), place)
    if base.layout == record * 2:
        outer = body.need("index")
    else:
        base, outer = within(body, base, record), 0
    path = f"{outer}, {place}, {index_below(body, length)}"
    if len(unit) > 1 and layout in unit:
        path, unit = f"{path}, {unit.index(layout)}", layout
    return gep(body, base, path, memory_type(record), unit)


def leave_member(body, base, layout):
    """`container_of`. An optimizer folds it and the step to another member into one offset."""
    record, place = membership(base.kind)
    back, others = -member_offset(record, place), members_holding(record, layout)
    if others and body.chance(0.3):
        other = body.rng.choice(others)
        return shifted(body, base, back + member_offset(record, other), member_kind(record, other))
    return shifted(body, base, back, f"*{record}")


def array_bounds(body, array):
    """Pointers to the start of an `array`, and past its end or past one of its elements."""
    record, (unit, length) = body.world.record, elements(array)
    if body.holders(record, escapes=True) and body.chance(0.5):
        base = body.pointer(record, escapes=True)
        place = body.rng.choice([k for k, known in enumerate(RECORDS[record]) if known == array])
        begin = member(body, base, place)
        forms = [
            (f"0, {place}, {length}", memory_type(record)),
            (member_offset(record, place + 1), "i8"),
        ]
    else:
        begin = base = replace(body.pointer(array, escapes=True), kind=f"*{array}")
        forms = [(length, memory_type(unit)), (size(array), "i8"), (1, memory_type(array))]
    if body.chance(0.25):
        count = body.op(f"arith.addi {index_below(body, length)}, {body.constant(1)} : i64")
        return begin, element(body, begin, unit, count)
    return begin, gep(body, base, *body.rng.choice(forms), "")
