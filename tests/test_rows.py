"""What some rules do shows in no verdict: they save work, or fill a listing. Rows are counted."""

import pytest

from pydatalog_ir.reader import Source
from pydatalog_ir.solving import Options, Problem
from tests.test_bounds import GETTER, MODULES, PTR, load, module, store
from tests.tools import TESTS

CONSTANTS = """
llvm.mlir.global internal constant @text("text") : !llvm.array<4 x i8>
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
"""


def reading(name):
    """A site that reads from the global `name`, and has no other memory."""
    body = f"%g = llvm.mlir.addressof @{name} : {PTR}\n{load('v', 'g', 0)}"
    return module(body + "%r = arith.mulf %x, %v : f64", helpers=CONSTANTS)[0]


THROUGH_AN_ACCESSOR = module(
    f"%s = func.call @next(%a) : ({PTR}) -> {PTR}\n"
    + f"%r = llvm.load %s : {PTR} -> f64\n"
    + store("x", "a", 200),
    helpers=GETTER,
)[0]
# A module, a relation, and how many rows that has.
COUNTS = {
    "a string is no object": (reading("text"), "object", 0),
    "nor is a type_info": (reading("_ZTIi"), "object", 0),
    "the result of an accessor has its pointees": (THROUGH_AN_ACCESSOR, "points_to", 6),
    "recursion steps exactly to 128 bytes, then by a stride": (
        MODULES["recursion in steps of 16"][0],
        "cell",
        22,
    ),
    "many cells and blocks have no merges": (
        MODULES["many cells and blocks"][0],
        "initial.live_in",
        0,
    ),
    "many patterns are searched by slot": (
        (TESTS / "cases" / "rule-many-patterns.mlir").read_text(),
        "label",
        2,
    ),
}


@pytest.mark.parametrize("name", COUNTS)
def test_rows(name):
    text, relation, count = COUNTS[name]
    assert len(Problem.of(Source(text, name), Options()).solve([relation])[relation]) == count
