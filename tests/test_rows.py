"""What some rules do shows in no verdict: they save work, or fill a listing."""

import pytest

from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.solving import Options, Problem
from tests.test_bounds import MODULES, PTR, blocks, load, module, store
from tests.tools import TESTS

CONSTANTS = """
llvm.mlir.global internal constant @text("text") : !llvm.array<4 x i8>
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
"""


def reading(name):
    """A site that reads from the global `name`, and has no other memory."""
    body = f"%g = llvm.mlir.addressof @{name} : {PTR}\n{load('v', 'g', 0)}"
    return module(body + "%r = arith.mulf %x, %v : f64", helpers=CONSTANTS)[0]


def is_empty(rows):
    return not rows


# A module, a relation, and what holds of its rows.
ROWS = {
    "a string is no object": (reading("text"), "object", is_empty),
    "nor is a type_info": (reading("_ZTIi"), "object", is_empty),
    "recursion steps exactly to 128 bytes, then by a stride": (
        MODULES["recursion in steps of 16"][0],
        "cell",
        lambda rows: (
            max(offset for _, object, offset, stride, _ in rows if object[0] == "*" and not stride)
            <= 128 + 16
            and any(stride == 16 for *_, stride, _ in rows)
        ),
    ),
    "a run of blocks that write nothing has one merge": (
        module(store("x", "a", 8) + blocks(20) + load("r", "a", 8))[0],
        "cells.live_in",
        lambda rows: len(rows) == 1,
    ),
    "many patterns are searched by slot": (
        (TESTS / "cases" / "rule-many-patterns.mlir").read_text(),
        "label",
        lambda rows: rows and all(label.startswith(slot) for _, slot, label in rows),
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_rows(name):
    text, relation, holds = ROWS[name]
    assert holds(Problem.of(MlirSource(text, name), Options()).solve([relation])[relation])
