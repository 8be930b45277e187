"""Random modules that are well formed, terminate, and have no undefined behaviour.

A module has one site, in `@main`, which differentiates `@f`. Its first line lists the inputs of
`@main`, so the text alone is enough to run it. Each module draws a few features and uses those
heavily, which makes them interact more than an even mix of everything would.
"""

from random import Random

from hypothesis import strategies as st

from .body import Body, Signature, Value, World
from .caller import Caller
from .calls import CALLBACK, LIBRARY, call, read_extra_arguments
from .control import leave, recurse, statement, sweep
from .exceptions import PERSONALITY, PRELUDE, RUNTIME, throw
from .layouts import MEMREF, PTR, RECORDS, array_members, type_of, types
from .statements import some_member

# How many modules have each feature.
FEATURES = {
    **dict.fromkeys(["branches", "helpers", "indices", "loops"], 0.45),
    **dict.fromkeys(["globals", "ranges", "recursion", "selects", "variables", "wrapper"], 0.25),
    **{"records": 0.22, "exceptions": 0.1, "variadic": 0.06},
    **dict.fromkeys(["cuts", "indirect", "integers", "structs"], 0.18),
    **dict.fromkeys(["atomics", "callbacks", "library", "memref", "vectors"], 0.1),
}
# A feature, another that it brings along, and how often.
ALLIES = [
    ("records", "helpers", 0.4),
    ("records", "ranges", 0.4),
    ("exceptions", "library", 0.15),
    ("library", "callbacks", 0.5),
]
# A module with one of these has helpers, and only functions of the LLVM dialect.
LLVM_ONLY = {"exceptions", "variadic"}
LAYOUTS = ["f", "f", "ff", "ff", "fff", "ffff", "p", "p", "w", "pp", "q", "fp", "ffp", "fpfp", "fn"]
DECLARATIONS = {
    "reserve": f"""llvm.func internal @reserve(%size: i64) -> {PTR} {{
  %new = llvm.call @malloc(%size) : (i64) -> {PTR}
  llvm.return %new : {PTR}
}}""",
    "next_float": f"""llvm.func internal @next_float(%list: {PTR}) -> f64 {{
  %next = llvm.va_arg %list : ({PTR}) -> f64
  llvm.return %next : f64
}}""",
    "malloc": f"llvm.func @malloc(i64) -> {PTR}",
    "calloc": f"llvm.func @calloc(i64, i64) -> {PTR}",
    "free": f"llvm.func @free({PTR})",
    **{name: f"llvm.func @{name}{type_}" for name, type_ in RUNTIME.items()},
    **{
        name: f"llvm.func @{name}({types(params)}) -> ({types(results)})"
        for name, (params, results, _) in LIBRARY.items()
    },
}


def modules():
    """A Hypothesis strategy for the text of a module."""
    return st.integers(0, 2**32).map(module_from_seed)


def module_from_seed(seed):
    """The text of a module. Blank lines separate its top-level ops."""
    rng = Random(seed)
    features = choose_features(rng)
    world = World(rng, features, rng.sample(LAYOUTS, rng.randint(1, 3)))
    if "records" in features:
        choose_record(world)
    parts = define_globals(world) if "globals" in features else []
    if "exceptions" in features:
        world.thrown = rng.choice(["f", "fp", "fp", "fpf"])  # The library throws the longest.
        parts += PRELUDE
    if "callbacks" in features:
        parts += define_callbacks(world)
    if "helpers" in features:
        parts += define_helpers(world)
    root = signature(
        world, "f", floats=rng.randint(2, 4), results=rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 3])
    )
    caller = Caller(world, root)
    body = Body(world, root, outermost=True)
    parts += [define(body, rng.randint(6, 22), noalias=caller.unaliased), caller.text()]
    for name, declaration in DECLARATIONS.items():
        if any(f"@{name}(" in part for part in parts):
            parts.insert(0, declaration)
    return "\n\n".join([f"// inputs: {' '.join(caller.inputs)}", *parts]) + "\n"


def choose_features(rng):
    features = {feature for feature, share in FEATURES.items() if rng.random() < share}
    for feature, ally, share in ALLIES:
        if feature in features and rng.random() < share:
            features.add(ally)
    if features & LLVM_ONLY:
        return features - {"indirect", "memref"} | {"helpers"}
    return features


def choose_record(world):
    """Makes the module one about a record: most of its memory is such records, or their arrays."""
    rng = world.rng
    record = world.record = rng.choice(["A", "A", "B", *RECORDS])
    outer = [record, record * 2, f"f{record}", *["r", "i"] * (record == "A")]
    world.layouts[1:] = [record, record, rng.choice(outer)]


def signature(world, name, floats, results):
    rng = world.rng
    memrefs = "memref" in world.features
    dialect = "func" if memrefs or results > 1 or rng.random() < 0.5 else "llvm"
    if world.features & LLVM_ONLY:
        dialect, results = "llvm", min(results, 1)

    def pointer():
        if memrefs and rng.random() < 0.6:
            return "memref"
        if world.record and rng.random() < (0.15 if name == "f" else 0.6):
            kind = some_member(world)
            return rng.choice([kind, kind.partition("@")[0]])
        return "*" + rng.choice([layout for layout in world.layouts if "c" not in layout] + ["f"])

    params = ["float"] * floats + [pointer() for _ in range(rng.choice([0, 1, 1, 2, 2, 3]))]
    if world.record:
        params += [pointer(), "index"]
    if world.features & {"branches", "selects", "exceptions"} and rng.random() < 0.7:
        params.append("bool")
    if world.features & {"indices", "loops"} and not world.record and rng.random() < 0.6:
        params.append("index")
    if world.callbacks and rng.random() < 0.4:
        params.append("code")
    rng.shuffle(params)
    if world.record and name != "f" and rng.random() < 0.35:
        params += [f"*{RECORDS[world.record][rng.choice(array_members(world.record))]}", "end"]
    returned = [pointer() if rng.random() < 0.2 else "float" for _ in range(results)]
    named = None
    if "variadic" in world.features and name != "f":
        params.sort(key=lambda kind: kind != "bool")  # C would promote it.
        named = rng.randint(1, min(2, len(params)))
    return Signature(name, dialect, params, returned, named=named)


def define(body, size, noalias=(), calls=None):
    """The text of a function of about `size` ops, which recurs into `calls` if that is given."""
    own = body.signature
    if own.named:
        read_extra_arguments(body)
        size += len(body.lines)
    if body.chance(0.6, "variables"):
        for value in body.params:
            if value.kind not in ("memref", "depth", "end"):
                body.scope.remove(value)
                body.declare(value)
        size += len(body.lines)
    if body.outermost and body.chance(0.7):
        body.allocate(body.rng.choice(body.world.layouts))
    if body.world.record:  # Filling a record takes many ops.
        size += len(body.lines) // 2
    if "end" in own.params:
        sweep(body)
    if calls:
        if body.chance(0.5):
            statement(body)
        recurse(body, calls)
    while len(body.lines) < size // 2:
        statement(body)
    if body.world.features & {"records", *LLVM_ONLY} and body.chance(0.7):
        call(body)
    if body.chance(0.4 if body.world.helpers else 0.9, "exceptions"):
        throw(body)
    while len(body.lines) < size:
        statement(body)
    leave(body)
    params = ", ".join(
        f"{value}: {type_of(value.kind)}" + " {llvm.noalias}" * (place in noalias)
        for place, value in enumerate(body.params[: own.named])
    ) + ", ..." * bool(own.named)
    results = f" -> ({types(own.results)})" if own.results else ""
    if any("llvm.landingpad" in line for line in body.lines):
        results += PERSONALITY
    start = "func.func private" if own.dialect == "func" else "llvm.func internal"
    return "\n".join([f"{start} @{own.name}({params}){results} {{", *body.entry, *body.lines, "}"])


def define_helpers(world):
    rng, parts = world.rng, []
    group = [
        signature(world, f"helper{k}", floats=rng.randint(1, 2), results=rng.choice([0, 1, 1, 2]))
        for k in range(rng.choice([1, 2, 2, 3] if world.thrown else [1, 1, 2]))
    ]
    if "indirect" in world.features:
        group = [Signature(s.name, "func", group[0].params[:], group[0].results) for s in group]
    if "recursion" in world.features:
        for helper in group:
            helper.params.append("depth")
        for helper, callee in zip(group, reversed(group), strict=True):
            parts.append(define(Body(world, helper), rng.randint(2, 10), calls=callee))
        world.helpers += group
        return parts
    for helper in group:
        body = Body(world, helper)
        parts.append(define(body, rng.randint(1, 7)))
        helper.captures = body.captures
        world.helpers.append(helper)
    return parts


def define_callbacks(world):
    """Two functions of one type. They come first, so they make no indirect call themselves."""
    callbacks = [Signature(f"callback{k}", "llvm", CALLBACK, ["float"]) for k in range(2)]
    parts = [define(Body(world, callback), world.rng.randrange(4)) for callback in callbacks]
    world.callbacks = callbacks
    world.layouts.append(world.rng.choice(["c", "fc"]))
    return [*parts, pointer_global("constant @methods", "", "@callback0")]


def pointer_global(name, attributes, target):
    return f"""llvm.mlir.global internal {name}(){attributes} : {PTR} {{
  %target = llvm.mlir.addressof {target} : {PTR}
  llvm.return %target : {PTR}
}}"""


def float_global(name, attributes, values):
    size = len(values)
    initial = f"dense<{[float(value) for value in values]}> : tensor<{size}xf64>"
    return f"llvm.mlir.global internal {name}({initial}){attributes} : !llvm.array<{size} x f64>"


def define_globals(world):
    """`@plain` has no shadow, `@shadowed` has one, and `@link` starts out pointing to either."""
    rng, parts = world.rng, []
    name, size = rng.choice(["@plain", "@shadowed", "@shadowed"]), rng.randint(1, 2)
    shadow = " {{enzyme_shadow = {}_shadow}}" if name == "@shadowed" else ""
    parts.append(float_global(name, shadow.format(name), rng.sample(range(1, 9), size)))
    world.globals.append(Value(name, "*" + "f" * size, symbol=True))
    if shadow:
        parts.append(float_global(f"{name}_shadow", "", rng.sample(range(11, 99), size)))
    if rng.random() < 0.3:
        parts.append(pointer_global("@link", shadow.format("@link"), name))
        world.globals.append(Value("@link", "*p", symbol=True))
        if shadow:
            parts.append(pointer_global("@link_shadow", "", f"{name}_shadow"))
    if "memref" in world.features:
        parts.append(f'memref.global "private" @buffer : {MEMREF} = dense<[4.0, 5.0]>')
        world.globals.append(Value("@buffer", "memref", symbol=True))
    return parts
