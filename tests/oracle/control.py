"""Branches, loops and returns of generated programs, and the choice of the next statement."""

from . import calls, statements
from .addresses import array_bounds, element, gep
from .blocks import begin_block, branch_dialect, jump, labels, region, typed
from .exceptions import throw
from .layouts import PTR, RECORDS, array_members, elements, memory_type, size, types
from .statements import outcome, some_kind


def arm(body, kinds, *values, first=None):
    """The statements of one arm or iteration, and the values that it hands on."""
    with body.nested(*values):
        if first:
            first()
        for _ in range(body.rng.randint(not kinds and not first, 3 if values else 2)):
            statement(body)
        return [outcome(body, kind) for kind in kinds]


def branch(body, condition=None, first=None):
    condition = condition or body.need("bool")
    kinds = [some_kind(body) for _ in range(body.rng.randint(bool(first), 2))]
    if body.regions or body.chance(0.5):
        arrow = f" -> ({types(kinds)})" if kinds else ""
        results = body.ops(f"scf.if {condition}{arrow} {{", kinds)
        with region(body):
            body.emit(f"scf.yield {typed(arm(body, kinds, first=first), kinds)}".strip())
        if kinds or body.chance(0.4):
            body.emit("} else {")
            with region(body):
                body.emit(f"scf.yield {typed(arm(body, kinds), kinds)}".strip())
        body.emit("}")
    else:
        dialect, (then, otherwise, join) = branch_dialect(body), labels(body, 3)
        skip = body.chance(0.5)
        bypass = jump(join, [body.need(k, True) for k in kinds], kinds) if skip else otherwise
        body.emit(f"{dialect}.cond_br {condition}, {then}, {bypass}")
        for label, start in [(then, first)] if skip else [(then, first), (otherwise, None)]:
            begin_block(body, label, [])
            body.emit(f"{dialect}.br {jump(join, arm(body, kinds, first=start), kinds)}")
        results = begin_block(body, join, kinds)
    body.scope += results


def array_at_hand(body):
    """A pointer to two or more like elements, the layout of one, and how many there are."""
    arrays = [
        (value, value.layout[:width], min(3, len(value.layout) // width))
        for value in body.scope
        for width in (1, 2)
        if value.layout[width:]
        and value.layout == value.layout[:width] * (len(value.layout) // width)
    ]
    arrays = [array for array in arrays if not array[0].local]
    if not arrays or body.chance(0.3):
        return None, "", body.rng.randint(2, 3)
    array, unit, length = body.rng.choice(arrays)
    body.captures = True
    return body.read(array), unit, length


def sweep(body):
    """A loop over an array member, or over a range of it that the caller has passed."""
    params, record = body.signature.params, body.world.record
    if "end" in params:
        begin, end = body.params[params.index("end") - 1 :][:2]
        body.captures = True
    else:
        array = RECORDS[record][body.rng.choice(array_members(record))]
        begin, end = array_bounds(body, array)
        end = end if body.chance(0.65) else None
    iterate(body, begin, *elements(begin.layout), end)


def loop(body):
    iterate(body, *array_at_hand(body))


def iterate(body, array, unit, trips, end=None):
    """A loop of at most `trips`. With an `end`, a pointer walks `array` one way or the other."""
    stepped = array and (end or body.chance(0.5))
    backward = end and body.chance(0.4)
    first, last = (end, array) if backward else (array, end)
    carried = [some_kind(body) for _ in range(body.rng.randrange(3))]
    start = [body.need(kind, True) for kind in carried] + [first] * bool(stepped)
    kinds = carried + [f"*{unit}"] * bool(stepped)
    zero, one, limit = body.constant(0), body.constant(1), body.constant(trips)
    if not end and body.chance(0.3):
        limit = body.op(f"arith.muli {limit}, {body.need('index')} : i64")
    counter = "index" if trips == 2 else "depth"

    def step(pointer, sign):
        forms = [(sign * size(unit), "i8"), (sign, memory_type(unit))]
        return gep(body, pointer, *body.rng.choice(forms), unit)

    def iteration(index, *values):
        at_hand = [index] * (trips == 2) + list(values)
        if backward:
            at_hand[-1] = step(values[-1], -1)
        elif array and not stepped:
            at_hand.append(element(body, array, unit, index))
        touch = (lambda: statements.access(body, at_hand[-1])) if array else None
        following = arm(body, carried, *at_hand, first=touch)
        if stepped:
            following.append(at_hand[-1] if backward else step(values[-1], 1))
        return following

    def counted(index, *values):
        following = iteration(index, *values)
        return [body.op(f"arith.addi {index}, {one} : i64"), *following]

    def test(index, *values):
        if end:
            return body.op(f'llvm.icmp "ne" {values[-1]}, {last} : {PTR}')
        return body.op(f"arith.cmpi slt, {index}, {limit} : i64")

    def bind(values, initial):
        return ", ".join(f"{a} = {b}" for a, b in zip(values, initial, strict=True))

    state = [counter, *kinds]
    form = body.rng.choice(
        ["for", "for"] * (not end) + ["while"] + ["top", "bottom", "bottom"] * (not body.regions)
    )
    if form == "for":
        values = [body.fresh(kind) for kind in state]
        carry = f" iter_args({bind(values[1:], start)}) -> ({types(kinds)})" if kinds else ""
        text = f"scf.for {values[0]} = {zero} to {limit} step {one}{carry} : i64 {{"
        results = body.ops(text, kinds)
        with region(body):
            body.emit(f"scf.yield {typed(iteration(*values), kinds)}".strip())
        body.emit("}")
    elif form == "while":
        values, type_ = [body.fresh(kind) for kind in state], f"({types(state)})"
        text = f"scf.while ({bind(values, [zero, *start])}) : {type_} -> {type_} {{"
        results = body.ops(text, state)[1:]
        with region(body):
            body.emit(f"scf.condition({test(*values)}) {typed(values, state)}")
        body.emit("} do {")
        with region(body):
            values = begin_block(body, *labels(body, 1), state)
            body.emit(f"scf.yield {typed(counted(*values), state)}")
        body.emit("}")
    else:
        dialect, (head, inside, done) = branch_dialect(body), labels(body, 3)
        body.emit(f"{dialect}.br {jump(head, [zero, *start], state)}")
        values = begin_block(body, head, state)
        if form == "top":
            body.emit(f"{dialect}.cond_br {test(*values)}, {inside}, {done}")
            begin_block(body, inside, [])
            body.emit(f"{dialect}.br {jump(head, counted(*values), state)}")
        else:
            following = counted(*values)
            again = jump(head, following, state)
            body.emit(f"{dialect}.cond_br {test(*following)}, {again}, {done}")
        begin_block(body, done, [])
        results = values[1:]
    body.scope += results[: len(carried)]


def result(body, kind):
    value = outcome(body, kind)
    while kind == "float" and body.chance(0.5 if body.outermost and not body.nesting else 0.2):
        value = body.op(f"arith.addf {value}, {outcome(body, kind)} : f64", kind)
    return value


def leave(body):
    kinds = body.signature.results
    values = [result(body, kind) for kind in kinds]
    body.release()
    body.emit(f"{body.signature.dialect}.return {typed(values, kinds)}".strip())


def early_return(body):
    if body.regions:
        return
    out, onward = labels(body, 2)
    body.emit(f"{branch_dialect(body)}.cond_br {body.need('bool')}, {out}, {onward}")
    begin_block(body, out, [])
    with body.nested():
        leave(body)
        body.cleanup.clear()
    begin_block(body, onward, [])


def recurse(body, callee):
    """Calls `callee` with a smaller depth, unless the depth has run out."""
    depth = body.params[-1]
    deeper = body.op(f"arith.cmpi sgt, {depth}, {body.constant(0)} : i64")
    less = body.op(f"arith.subi {depth}, {body.constant(1)} : i64")
    branch(body, deeper, lambda: calls.invoke(body, callee, less))


# Each statement, its weight, and the feature that a module must have for it to appear.
STATEMENTS = [
    (statements.arithmetic, 3, None),
    (statements.load, 4, None),
    (statements.store, 7, None),
    (statements.overwrite, 1.5, None),
    (statements.allocate, 1.5, None),
    (calls.call, 7, "helpers"),
    (statements.cut, 1, "cuts"),
    (statements.atomic, 2, "atomics"),
    (statements.select, 4, "selects"),
    (statements.copy, 4, "ranges"),
    (statements.clear, 1.5, "ranges"),
    (statements.struct_value, 4, "structs"),
    (statements.vector_value, 3, "vectors"),
    (statements.assign, 4, "variables"),
    (statements.memref_access, 7, "memref"),
    (calls.call_back, 6, "callbacks"),
    (calls.library, 6, "library"),
    (statements.take_member, 2, "records"),
    (statements.span_members, 3, "records"),
    (sweep, 4, "records"),
    (throw, 1, "exceptions"),
    (branch, 4, "branches"),
    (early_return, 1, "branches"),
    (loop, 5, "loops"),
]


def statement(body):
    """Adds one statement. Control flow gets rarer with nesting and as the body fills up."""
    damping = 0.3**body.nesting * (body.nesting < 2 and len(body.lines) < 25)
    choices = [
        (emit, weight * (damping if emit in (branch, early_return, loop, sweep) else 1))
        for emit, weight, feature in STATEMENTS
        if feature is None or feature in body.world.features
    ]
    body.rng.choices(*zip(*choices, strict=True))[0](body)
