"""Blocks and regions of generated programs, and the jumps between blocks."""

from contextlib import contextmanager

from .body import names
from .layouts import types


def typed(values, kinds):
    return f"{names(values)} : {types(kinds)}" if values else ""


def jump(label, values, kinds):
    return f"{label}({typed(values, kinds)})" if values else label


def labels(body, how_many):
    return [f"^bb{next(body.numbers)}" for _ in range(how_many)]


def begin_block(body, label, kinds):
    values = [body.fresh(kind) for kind in kinds]
    params = ", ".join(f"{value}: {types([value.kind])}" for value in values)
    body.emit(f"{label}({params}):" if values else f"{label}:")
    return values


def branch_dialect(body):
    return (
        "llvm" if body.signature.dialect == "llvm" and "memref" not in body.world.features else "cf"
    )


@contextmanager
def region(body):
    body.regions += 1
    yield
    body.regions -= 1
