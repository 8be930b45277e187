"""The rewrite changes nothing that a site's caller can see; and the oracle that says so works."""

from unittest import mock

import pytest
from hypothesis import given

import pydatalog_ir
from pydatalog_ir.datalog.solution import TooManyRowsError
from pydatalog_ir.solving import engines
from tests.oracle.edits import SPELLINGS, Slot, demotable, demoted, renamed, reordered, site_text
from tests.oracle.generator import module_from_seed, modules
from tests.oracle.interpreter import Interpreter
from tests.oracle.memory import UndefinedBehaviour, holding, real
from tests.oracle.parser import parse
from tests.oracle.runs import behave_alike, inactive_slots, observations

PTR = "!llvm.ptr"
GLOBALS = """
llvm.mlir.global internal @plain(dense<[1.0]> : tensor<1xf64>) : !llvm.array<1 x f64>
llvm.mlir.global internal @g(dense<[2.0]> : tensor<1xf64>) {enzyme_shadow = @dg} : !llvm.array<1 x f64>
llvm.mlir.global internal @dg(dense<[9.0]> : tensor<1xf64>) : !llvm.array<1 x f64>
llvm.func @library_put(f64)
llvm.func @library_get() -> f64
llvm.func @library_register(!llvm.ptr)
llvm.func @library_notify(f64) -> f64
llvm.func @__cxa_allocate_exception(i64) -> !llvm.ptr
llvm.func @__cxa_throw(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @__cxa_begin_catch(!llvm.ptr) -> !llvm.ptr
llvm.func @__cxa_end_catch()
llvm.func @second(%u: f64, %v: f64, %p: !llvm.ptr) -> f64 {
  llvm.return %v : f64
}
llvm.func @third(%u: f64, ...) -> f64 {
  %n = llvm.mlir.constant(1 : i64) : i64
  %list = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %v = llvm.va_arg %list : (!llvm.ptr) -> f64
  %w = llvm.va_arg %list : (!llvm.ptr) -> f64
  llvm.return %w : f64
}
llvm.func @throw(%v: f64) {
  %n = llvm.mlir.constant(8 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %e = llvm.call @__cxa_allocate_exception(%n) : (i64) -> !llvm.ptr
  llvm.store %v, %e : f64, !llvm.ptr
  llvm.call @__cxa_throw(%e, %null, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.unreachable
}
"""  # noqa: E501


@given(modules())
def test_rewrite_keeps_results_and_shadows(text):
    assert behave_alike(text, pydatalog_ir.optimize(text)), text


@pytest.mark.parametrize("retreats", [0, 1, 2])
@given(modules())
def test_coarser_points_to_keeps_results_and_shadows(retreats, text):
    """With no retreat of the whole module, every other function is shallow."""
    real_run = engines.run

    def run(rules, facts, *arguments, **options):
        if len(facts.get("coarsened", ())) < retreats:
            raise TooManyRowsError("too many rows", "")
        shallow = [(name, "shallow") for name, _ in facts["function"][len(text) % 2 :: 2]]
        facts = {**facts, "property": [*facts["property"], *shallow]}
        return real_run(rules, facts, *arguments, **options)

    with mock.patch.object(engines, "run", run):
        rewritten = pydatalog_ir.optimize(text)
    assert behave_alike(text, rewritten), text


def module(mode, body, pointers=("dup", "dup")):
    """A site on `@f(%x, %y, %a, %b) -> %r`, whose operands are the arguments of `@main`."""
    forward = mode == "fwddiff"
    inputs = ["float", "tangent"] * 2 if forward else ["float"] * 2
    types = ["f64"] * len(inputs)
    for activity in pointers:
        inputs.append(f"{activity}:f")
        types += [PTR] * (1 + (activity == "dup"))
    if not forward:
        inputs.append("tangent")
        types.append("f64")
    operands = [(f"%in{k}", type_) for k, type_ in enumerate(types)]
    scalar, results = ("dup", ["%r", "%dr"]) if forward else ("active", ["%r", "%dx", "%dy"])
    head, activity, returns = (
        f"enzyme.{mode} @f",
        [scalar, scalar, *pointers],
        ["f64"] * len(results),
    )
    return f"""// inputs: {" ".join(inputs)}
{GLOBALS}
func.func private @f(%x: f64, %y: f64, %a: {PTR}, %b: {PTR}) -> f64 {{
  %two = arith.constant 2.0 : f64
  {body}
  func.return %r : f64
}}
func.func @main({", ".join(map(": ".join, operands))}) -> ({", ".join(returns)}) {{
  {site_text(results, head, operands, activity, [scalar], returns, SPELLINGS[1])}
  func.return {", ".join(results)} : {", ".join(returns)}
}}
"""


def run(text, *arguments):
    """The results of `@main`. An argument is a number or a pointer."""
    arguments = [real(a) if isinstance(a, int) else a for a in arguments]
    return [result.value for result in Interpreter(parse(text)).call("main", arguments)]


def cells(*numbers):
    return [holding([real(number)]) for number in numbers]


def contents(*pointers):
    return [pointer.get().value for pointer in pointers]


def load(name, pointer):
    return f"{name} = llvm.load {pointer} : {PTR} -> f64\n"


def store(value, pointer):
    return f"llvm.store {value}, {pointer} : f64, {PTR}\n"


# r = x * y * a, then b = x * r.
PRODUCT = f"""{load("%v", "%a")}
%xy = arith.mulf %x, %y : f64
%r = arith.mulf %xy, %v : f64
%w = arith.mulf %x, %r : f64
{store("%w", "%b")}"""


def test_forward_site_gives_tangents_and_overwrites_shadows():
    a, da, b, db = cells(5, 100, 0, 77)
    assert run(module("fwddiff", PRODUCT), 2, 1, 3, 10, a, da, b, db) == [30, 15 + 100 + 600]
    assert contents(a, da, b, db) == [5, 100, 60, 30 + 2 * 715]


def test_reverse_site_gives_gradients_accumulates_and_zeroes():
    a, da, b, db = cells(5, 1000, 0, 10)
    assert run(module("autodiff", PRODUCT), 2, 3, a, da, b, db, 1) == [30, 15 + 600, 10 + 200]
    assert contents(a, da, b, db) == [5, 1000 + 6 + 120, 60, 0]


def test_reverse_site_on_one_buffer_passed_twice():
    a, da = cells(5, 10)
    assert run(module("autodiff", PRODUCT), 2, 3, a, da, a, da, 1) == [30, 615, 210]
    assert contents(a, da) == [60, 126]


def test_const_memory_loses_the_derivative():
    text = module("fwddiff", store("%x", "%a") + load("%r", "%a"), ["const", "const"])
    assert run(text, 2, 1, 3, 10, *cells(5, 6)) == [2, 0]


def address(name):
    return f"%p = llvm.mlir.addressof @{name} : {PTR}\n"


def alloca(type_):
    return f"%n = arith.constant 1 : i64\n%p = llvm.alloca %n x {type_} : (i64) -> {PTR}\n"


def memcpy(target, source):
    return f"""%size = arith.constant 8 : i64
"llvm.intr.memcpy"({target}, {source}, %size) <{{isVolatile = false}}> : ({PTR}, {PTR}, i64) -> ()
"""


RECORD = '!llvm.struct<"R", (f64, array<2 x struct<(f64, f64)>>, f64)>'


def gep(name, base, path, type_=RECORD):
    return f"{name} = llvm.getelementptr {base}[{path}] : ({PTR}) -> {PTR}, {type_}\n"


# Throws y and catches it as `%e`. Only if the call returned would it write to `%a`.
CATCH = f"""llvm.invoke @throw(%y) to ^returned unwind ^pad : (f64) -> ()
^returned:
{store("%x", "%a")}func.return %x : f64
^pad:
%landed = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
%header = llvm.extractvalue %landed[0] : !llvm.struct<(ptr, i32)>
%e = llvm.call @__cxa_begin_catch(%header) : ({PTR}) -> {PTR}
"""
END_CATCH = "llvm.call @__cxa_end_catch() : () -> ()\n"
CONSTANT = "%r = arith.negf %two : f64"
# A body, and the slots that it is wrong to demote.
WRONG_DEMOTIONS = {
    "nothing": (CONSTANT, ""),
    "product": (PRODUCT, "xyabr"),
    "rounded": ("%k = math.floor %y : f64\n%r = arith.mulf %x, %k : f64", "xr"),
    "overwritten": (store("%two", "%a") + CONSTANT, "a"),
    "aliased": (store("%x", "%a") + load("%r", "%b"), "xabr"),
    "killed": (store("%x", "%a") + store("%y", "%a") + load("%r", "%a"), "yar"),
    "copied": (memcpy("%b", "%a") + CONSTANT, "ab"),
    "stack": (alloca("f64") + store("%y", "%p") + load("%r", "%p"), "yr"),
    "plain global": (address("plain") + store("%x", "%p") + load("%r", "%p"), ""),
    "shadowed global": (address("g") + load("%r", "%p") + store("%x", "%p"), "xr"),
    "pointer in memory": (
        f"{alloca(PTR)}llvm.store %b, %p : {PTR}, {PTR}\n%q = llvm.load %p : {PTR} -> {PTR}\n"
        + load("%r", "%q"),
        "br",
    ),
    "array member": (
        alloca(RECORD)
        + (gep("%last", "%p", "0, 1, 1, 1") + store("%x", "%last"))
        + (gep("%after", "%p", "0, 2") + store("%y", "%after"))
        + (gep("%q", "%after", -8, "i8") + load("%r", "%q")),
        "xr",
    ),
    "unknown memory": (
        "llvm.call @library_put(%y) : (f64) -> ()\n%r = llvm.call @library_get() : () -> f64",
        "yr",
    ),
    "callback": (
        f"{address('second')}llvm.call @library_register(%p) : ({PTR}) -> ()\n"
        "llvm.call @library_put(%x) : (f64) -> ()\n"
        "%r = llvm.call @library_notify(%y) : (f64) -> f64",
        "xr",
    ),
    "exception": (CATCH + load("%r", "%e") + END_CATCH, "yr"),
    "variadic": (
        "%r = llvm.call @third(%x, %x, %y) vararg(!llvm.func<f64 (f64, ...)>)"
        " : (f64, f64, f64) -> f64",
        "yr",
    ),
}


@pytest.mark.parametrize("mode", ["fwddiff", "autodiff"])
@pytest.mark.parametrize("case", WRONG_DEMOTIONS)
def test_oracle_catches_exactly_the_wrong_demotions(case, mode):
    body, wrong = WRONG_DEMOTIONS[case]
    names = {Slot("args", k): name for k, name in enumerate("xyab")} | {Slot("rets", 0): "r"}
    inactive = inactive_slots(module(mode, body))
    assert "".join(name for slot, name in names.items() if slot not in inactive) == wrong


@pytest.mark.parametrize(
    "body",
    [
        alloca("f64") + load("%r", "%p"),
        gep("%p", "%a", 1, "f64") + load("%r", "%p"),
        alloca(RECORD) + gep("%q", "%p", "0, 1, -1, 1") + store("%x", "%q") + CONSTANT,
        CATCH + END_CATCH + load("%r", "%e"),
    ],
)
def test_interpreter_refuses_undefined_behaviour(body):
    with pytest.raises(UndefinedBehaviour):
        list(observations(module("fwddiff", body)))


@given(modules())
def test_generated_module_behaves_alike_when_renamed_and_reordered(text):
    assert behave_alike(text, reordered(renamed(text, 0), 0))


@given(modules())
def test_demoted_slot_is_no_longer_demotable(text):
    before = demotable(text)
    for slot in before:
        assert demotable(demoted(text, slot)) == [other for other in before if other != slot]


def test_generated_modules_mix_active_and_inactive_slots():
    texts = [module_from_seed(seed) for seed in range(100)]
    share = sum(len(inactive_slots(t)) for t in texts) / sum(len(demotable(t)) for t in texts)
    assert 0.3 < share < 0.7
