"""Print a module that is large in one awkward way: python -m benchmarks.stress SHAPE SIZE.

arguments   one function of SIZE scalar arguments, half of them useful
pointers    one function of SIZE buffer arguments: a third read, a third written, a third unused
depth       a chain of SIZE calls, which hands a scalar and a buffer down
callers     SIZE / 10 sites, in different patterns, on one function of SIZE ops
buffer      SIZE loads and stores on one buffer, at known and unknown indices
blocks      one function of SIZE blocks, with variables in memory as at -O0
"""

import sys
from collections.abc import Callable

BUFFER = "memref<?xf64>"


def site(name: str, types: list[str], activities: list[str]) -> str:
    """A caller that differentiates @f, whose one f64 result is active."""
    given = [t for t, a in zip(types, activities, strict=True) for _ in range(1 + (a == "dup"))]
    given.append("f64")
    results = ["f64"] * (1 + activities.count("active"))
    names = [f"%a{n}" for n in range(len(given))]
    parameters = ", ".join(f"{n}: {t}" for n, t in zip(names, given, strict=True))
    marks = ", ".join(f"#enzyme.activity<enzyme_{activity}>" for activity in activities)
    return (
        f"func.func @{name}({parameters}) {{\n"
        f"  %r:{len(results)} = enzyme.autodiff @f({', '.join(names)}) <{{activity = [{marks}],"
        " ret_activity = [#enzyme.activity<enzyme_active>]}>"
        f" : ({', '.join(given)}) -> ({', '.join(results)})\n  return\n}}\n"
    )


def function(name: str, types: list[str], body: list[str], result: str) -> str:
    parameters = ", ".join(f"%p{n}: {kind}" for n, kind in enumerate(types))
    lines = "".join(f"  {line}\n" for line in [*body, f"return {result} : f64"])
    return f"func.func private @{name}({parameters}) -> f64 {{\n{lines}}}\n"


def differentiated(types: list[str], body: list[str], result: str) -> str:
    activities = [{"f64": "active", BUFFER: "dup"}.get(kind, "const") for kind in types]
    return function("f", types, body, result) + site("df", types, activities)


def arguments(size: int) -> str:
    body = ["%v0 = arith.negf %p0 : f64", "%v1 = arith.negf %p1 : f64"]
    body += [f"%v{n} = arith.mulf %v{n - 2}, %p{n} : f64" for n in range(2, size)]
    return differentiated(["f64"] * size, body, f"%v{size - 1}")


def pointers(size: int) -> str:
    body = ["%i = arith.constant 0 : index", "%v0 = arith.constant 1.0 : f64"]
    for n in range(size // 3):
        body += [
            f"%l{n} = memref.load %p{3 * n}[%i] : {BUFFER}",
            f"%v{n + 1} = arith.mulf %v{n}, %l{n} : f64",
            f"memref.store %v{n + 1}, %p{3 * n + 1}[%i] : {BUFFER}",
        ]
    return differentiated([BUFFER] * size, body, f"%v{size // 3}")


def depth(size: int) -> str:
    types, functions = ["f64", "f64", BUFFER], []
    for n in range(size + 1):
        body = [
            "%i = arith.constant 0 : index",
            f"%l = memref.load %p2[%i] : {BUFFER}",
            "%v = arith.mulf %l, %p0 : f64",
            f"memref.store %v, %p2[%i] : {BUFFER}",
            f"%r = func.call @g{n + 1}(%v, %p1, %p2) : (f64, f64, {BUFFER}) -> f64",
        ]
        if n == size:
            body[-1] = "%r = arith.negf %v : f64"
        functions.append(
            function(f"g{n}", types, body, "%r") if n else differentiated(types, body, "%r")
        )
    return "".join(functions)


def callers(size: int) -> str:
    count = 12
    types = ["f64"] * count
    body = ["%v0 = arith.negf %p0 : f64"]
    body += [f"%v{n} = arith.mulf %v{n - 1}, %p{n % (count - 2)} : f64" for n in range(1, size)]
    patterns = (
        ["const" if n >> bit & 1 else "active" for bit in range(count)] for n in range(size // 10)
    )
    sites = (site(f"df{n}", types, pattern) for n, pattern in enumerate(patterns))
    return function("f", types, body, f"%v{size - 1}") + "".join(sites)


def buffer(size: int) -> str:
    kind = f"memref<{size}xf64>"
    body = [f"%m = memref.alloc() : {kind}", "%v0 = arith.negf %p0 : f64"]
    for n in range(size // 2):
        body += [
            f"%i{n} = arith.constant {n} : index",
            f"memref.store %v{n}, %m[{'%p2' if n % 7 == 6 else f'%i{n}'}] : {kind}",
            f"%v{n + 1} = memref.load %m[{'%p2' if n % 5 == 4 else f'%i{n}'}] : {kind}",
        ]
    return differentiated(["f64", "f64", "index"], body, f"%v{size // 2}")


def blocks(size: int) -> str:
    kind, cells = "memref<f64>", 16
    body = []
    for n in range(cells):
        body += [f"%m{n} = memref.alloca() : {kind}", f"memref.store %p0, %m{n}[] : {kind}"]
    body.append("cf.br ^b0")
    for n in range(size):
        body += [
            f"^b{n}:",
            f"%l{n} = memref.load %m{n % cells}[] : {kind}",
            f"%v{n} = arith.mulf %l{n}, %p0 : f64",
            f"memref.store %v{n}, %m{n * 7 % cells}[] : {kind}",
            f"cf.cond_br %p2, ^b{n + 1}, ^b{min(n + 2, size) if n % 10 else max(n - 25, 0)}",
        ]
    body += [f"^b{size}:", f"%r = memref.load %m0[] : {kind}"]
    return differentiated(["f64", "f64", "i1"], body, "%r")


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__: shape for shape in (arguments, pointers, depth, callers, buffer, blocks)
}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in SHAPES or not sys.argv[2].isdigit():
        sys.exit(__doc__)
    sys.stdout.write(SHAPES[sys.argv[1]](int(sys.argv[2])))
