"""Calls of generated programs: of helpers, of callbacks, and of a library with no body."""

from .addresses import array_bounds
from .body import names
from .exceptions import unwinding_call
from .layouts import PTR, type_of, types

CALLBACK = ["float", "float", "*f"]
# The parameters and results of the library's functions, and the feature that each one needs.
LIBRARY = {
    "library_put": (["float"], [], "library"),
    "library_get": ([], ["float"], "library"),
    "library_keep": (["*f"], [], "library"),
    "library_fetch": ([], ["*f"], "library"),
    "library_exchange": (["*f"], [], "library"),
    "library_relink": (["*p"], [], "library"),
    "library_apply": (["code", *CALLBACK], ["float"], "callbacks"),
    "library_register": (["code"], [], "callbacks"),
    "library_notify": (["float"], ["float"], "callbacks"),
    "library_check": (["float", "*f"], [], "exceptions"),
}
VA_LISTS = [PTR, "!llvm.struct<(i32, i32, ptr, ptr)>"]


def arguments(body, callee, depth):
    values = []
    for kind, following in zip(callee.params, [*callee.params, None][1:], strict=True):
        if following == "end":
            values += array_bounds(body, kind[1:])
        elif kind != "end":
            values.append(depth if depth and kind == "depth" else body.need(kind, callee.captures))
    return values


def invoke(body, callee, depth=None):
    operands, results = names(arguments(body, callee, depth)), types(callee.results)
    type_ = f"({types(callee.params)}) -> ({results})"
    if callee.dialect == "llvm":
        declared = f"{results or 'void'} ({types(callee.params[: callee.named])}, ...)"
        suffix = f"vararg(!llvm.func<{declared}>) " * bool(callee.named) + f": {type_}"
        unwinding_call(body, f"@{callee.name}({operands})", suffix, callee.results)
        return
    text = f"func.call @{callee.name}"
    if body.chance(0.4, "indirect"):
        twins = [h for h in body.world.helpers if h.dialect == "func" and alike(h, callee)]
        target = body.op(f"func.constant @{callee.name} : {type_}")
        if twins and not depth:
            other = body.op(f"func.constant @{body.rng.choice(twins).name} : {type_}")
            target = body.op(f"arith.select {body.need('bool')}, {target}, {other} : {type_}")
        text = f"func.call_indirect {target}"
    body.scope += body.ops(f"{text}({operands}) : {type_}", callee.results)


def alike(one, other):
    return (one.params, one.results, one.captures) == (other.params, other.results, other.captures)


def call(body):
    if body.world.helpers:
        invoke(body, body.recent(body.world.helpers))


def call_back(body):
    if body.world.callbacks:
        target, operands = body.need("code"), names([body.need(k, True) for k in CALLBACK])
        type_ = f": {PTR}, ({types(CALLBACK)}) -> f64"
        unwinding_call(body, f"{target}({operands})", type_, ["float"])


def library(body):
    """A callback's own body hands out and triggers no callback, so that every run ends."""
    features = body.world.features - (set() if body.world.callbacks else {"callbacks"})
    offered = {name: needs for name, (*_, needs) in LIBRARY.items() if needs in features}
    (name,) = body.rng.choices([*offered], [1 if f == "library" else 3 for f in offered.values()])
    params, results, needs = LIBRARY[name]
    text = f"@{name}({names([body.need(kind, escapes=True) for kind in params])})"
    type_ = f": ({types(params)}) -> ({types(results)})"
    if needs == "library":
        body.scope += body.ops(f"llvm.call {text} {type_}", results)
    else:
        unwinding_call(body, text, type_, results)


def read_extra_arguments(body):
    """Defines the parameters that a variadic function does not name."""
    type_ = body.rng.choice(VA_LISTS)
    lists = [body.alloca(type_)]
    body.emit(f"llvm.intr.vastart {lists[0]} : {PTR}")
    for value in body.params[body.signature.named :]:
        if body.chance(0.1):
            lists.append(body.alloca(type_))
            body.emit(f"llvm.intr.vacopy {lists[-2]} to {lists[-1]} : {PTR}, {PTR}")
        reader = "llvm.va_arg {}"
        if value.kind == "float" and body.chance(0.25):
            reader = "llvm.call @next_float({})"
        body.emit(f"{value} = {reader.format(lists[-1])} : ({PTR}) -> {type_of(value.kind)}")
    for started in lists:
        body.emit(f"llvm.intr.vaend {started} : {PTR}")
