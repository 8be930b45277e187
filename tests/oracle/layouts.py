"""The typing that keeps generated programs free of undefined behaviour.

A value's kind is `float`, `bool`, `index` (0 or 1), `memref`, `code` (the address of a callback),
`end` (of the array that the parameter before it points to), or `*LAYOUT`: a pointer to initialized
cells, one letter each. A cell keeps its letter for life, so any pointer may stand in for any other
whose layout is a prefix of its own.

A small letter is 8 bytes. A capital is a record: a C struct, whose members are layouts. A pointer
into a member has the member's layout and so stays in it, unless its kind also says which member
that is: `*fff@A1` points to member 1 of an `A`, and may go back to the record.
"""

PTR = "!llvm.ptr"
MEMREF = "memref<2xf64>"
TYPES = {"float": "f64", "bool": "i1", "index": "i64", "depth": "i64", "memref": MEMREF}
HOLDS = {
    **{"f": "float", "p": "*f", "w": "*ff", "q": "*p", "n": "*fn", "c": "code"},
    **{"r": "*A", "i": "*fff@A1"},
}
# A member of several cells is an array.
RECORDS = {
    "A": ["f", "fff", "f"],
    "B": ["f", "ff", "ff", "p"],
    "C": ["f", "fpfp", "f"],
    "D": ["ff", "f"],
    "E": ["p", "pp", "p"],
    "F": ["f", "DD", "f"],
}


def type_of(kind):
    return TYPES.get(kind, PTR)


def types(kinds):
    return ", ".join(map(type_of, kinds))


def flat(layout):
    """`layout` with each record replaced by its members."""
    return "".join(flat("".join(RECORDS[cell])) if cell in RECORDS else cell for cell in layout)


def size(layout):
    return 8 * len(flat(layout))


def member_offset(record, place):
    return size("".join(RECORDS[record][:place]))


def member_kind(record, place):
    return f"*{RECORDS[record][place]}@{record}{place}"


def membership(kind):
    """The record and the place in it that `kind` names, if any."""
    return (kind[-2], int(kind[-1])) if "@" in kind else None


def elements(layout):
    """The shortest layout that `layout` repeats, and how many times."""
    width = (layout * 2).index(layout, 1)
    return layout[:width], len(layout) // width


def array_members(record):
    return [place for place, member in enumerate(RECORDS[record]) if len(member) > 1]


def members_holding(cell, wanted):
    return [place for place, member in enumerate(RECORDS.get(cell, ())) if holds(member, wanted)]


def holds(layout, wanted):
    return wanted in layout or any(members_holding(cell, wanted) for cell in layout)


def reaches(kind, wanted):
    """Whether address arithmetic leads from a value of `kind` to the layout `wanted`."""
    return kind.startswith("*") and holds(kind[-2] if "@" in kind else kind[1:], wanted)


def struct(layout):
    return f"!llvm.struct<({', '.join(map(inner_type, layout))})>"


def memory_type(layout):
    """The type of a cell, an array or a struct, as a C compiler would write it."""
    if layout in RECORDS:
        return f'!llvm.struct<"{layout}", ({", ".join(map(inner_type, RECORDS[layout]))})>'
    if len(layout) == 1:
        return type_of(HOLDS[layout])
    unit, length = elements(layout)
    return f"!llvm.array<{length} x {inner_type(unit)}>" if length > 1 else struct(layout)


def inner_type(layout):
    return memory_type(layout).removeprefix("!llvm.")
