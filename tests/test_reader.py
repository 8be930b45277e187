"""The reader: types, the ways to lay out an op, and faults."""

import subprocess

import pytest

from pydatalog_ir import InputError, analyze, limits
from pydatalog_ir.facts import Extractor
from pydatalog_ir.ir import layout_of
from pydatalog_ir.mlir.parser import read
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.mlir.types import TextTypes
from pydatalog_ir.sites import function_site, functions_with_bodies
from tests.tools import CASES, COMPILED, tool


def verdicts(body, parameters="%x: f64, %y: f64"):
    text = f"func.func @f({parameters}) -> f64 {{{body}}}"
    return [slot.after for slot in analyze(text, function="f").sites[0].args]


@pytest.mark.parametrize(
    "body",
    [
        " %a = arith.negf %y : f64 %b = arith.negf %x : f64 return %b : f64 ",
        "\n%b =\n arith.mulf %x,\n %x\n : f64\nreturn\n %b : f64\n",
        '\n%b = "arith.negf"(%x) {a = "%y } // ^b"} : (f64) -> f64 // %y {\nreturn %b#0 : f64\n',
        "\ncf.br ^def\n^use:\nreturn %late : f64\n^def:\n%late = arith.negf %x : f64\ncf.br ^use\n",
        '\n%b = arith.negf %x : f64 loc(fused["a(":1:2, callsite("b" at "c")])\nreturn %b : f64\n',
        "\n%b = other.op %x with <1, 2> in [a -> b]\n    and more : !other.t\nreturn %b : f64\n",
        "\n%b = other.loop %i = %x {\n  yield %i : f64\n}\nreturn %b : f64\n",
        "\n%c = arith.cmpf olt, %x, %y : f64\nscf.if %c {} else {\n}\nreturn %x : f64\n",
    ],
)
def test_layouts(body):
    assert verdicts(body) == ["active", "const"]


def test_an_unknown_op_may_use_what_its_region_captures():
    body = "\n%b = other.region {\n  other.note %y\n} : f64\nreturn %b : f64\n"
    assert verdicts(body) == ["const", "active"]


def test_nested_modules_have_their_own_symbols():
    def inner(name, used):
        return (
            f"module @{name} {{\nfunc.func @g(%a: f64, %b: f64) -> f64 {{\nreturn {used} : f64}}\n"
            f"func.func @{name}(%x: f64, %y: f64) -> f64 {{\n"
            "%r = call @g(%x, %y) : (f64, f64) -> f64\nreturn %r : f64\n}\n}\n"
        )

    text = inner("one", "%a") + inner("two", "%b") + '{-#\ndialect_resources: {a: "0x01"}\n#-}'
    found = [[s.after for s in analyze(text, function=f).sites[0].args] for f in ("one", "two")]
    assert found == [["active", "const"], ["const", "active"]]


@pytest.mark.parametrize(
    ("written", "size", "offsets"),
    [
        ("!llvm.struct<(i8, f64, i32)>", 24, [0, 8, 16]),
        ('!llvm.struct<"a<b>", packed (i8, f64)>', 9, [0, 1]),
        ("!llvm.array<2 x struct<(f32, ptr)>>", 32, [0, 8, 16, 24]),
        ("!llvm.struct<(i8, vector<4xf32>)>", 32, [0, 16, 20, 24, 28]),
        ("!llvm.array<1000 x f64>", 8000, [0]),
    ],
)
def test_natural_layout(written, size, offsets):
    layout = TextTypes("").parse(written)
    assert (layout.size, [offset for offset, _ in layout.lanes]) == (size, offsets)


def test_the_data_layout_decides():
    spec = "#dlti.dl_spec<!llvm.ptr = dense<32> : vector<4xi64>, f64 = dense<32> : vector<2xi64>>"
    layout = TextTypes(spec).parse("!llvm.struct<(ptr, f64, ptr)>")
    assert [offset for offset, _ in layout.fields] == [0, 4, 12]


@pytest.mark.parametrize(
    ("op", "result"),
    [
        ("arith.cmpf olt, %v, %v : vector<2x4xf32>", "vector<2x4xi1>"),
        ("arith.select %v, %v, %v : vector<4xi1>, vector<4xf32>", "vector<4xf32>"),
        ("memref.load %v[%v] : memref<4xmemref<f32>, 1>", "memref<f32>"),
        ("llvm.extractvalue %v[1, 0] : !llvm.struct<(f64, array<2 x ptr>)>", "ptr"),
        ("llvm.shufflevector %v, %v [0, 1, 3] : vector<2xf64>", "vector<3xf64>"),
        ("vector.extract %v[0] : f32 from vector<4xf32>", "f32"),
        ("complex.abs %v : complex<f32>", "f32"),
        ("arith.extf %v : !half to f64", "f64"),
        ("arith.negf %v : !half", "f16"),
        ("other.op %v : f64", "?"),
    ],
)
def test_result_types(op, result):
    module = read(MlirSource(f'!half = f16\n%v = "a.b"() : () -> f16\n%r = {op}\n', "t"))
    assert layout_of(next(module.top.blocks()).last_op.results[0]).text == result


FUNCTION = "func.func @f(%x: f64) -> f64 {{\n{}\n}}\n"


@pytest.mark.parametrize(
    ("body", "place", "words"),
    [
        ("  return %z : f64", (2, 10), "%z is not defined"),
        ("  %a = arith.negf %b : f64\n  %b = arith.negf %x : f64", (2, 19), "not defined at this"),
        ("  %x = arith.negf %x : f64", (2, 3), "defined twice"),
        ("  %a = arith.negf %x : f64\n  hello world", (3, 3), "expected an op"),
        ("  %a = arith.negf %x\n  return %a : f64", (2, 3), "expected ': type'"),
        ("  %a = arith.negf %x : f65\n  return %a : f64", (2, 3), "expected a type"),
        ("  %a = arith.negf %x : !lost\n  return %a : f64", (2, 3), "!lost is not defined"),
        ("  cf.br ^gone", (2, 9), "^gone is not a block"),
        ("  cf.br ^b\n^b(%a: f64):\n  return %a : f64", (2, 3), "0 values are given for the 1"),
        ("  %a = call @g(%x) : (f64) -> f64\n  return %a : f64", (2, 3), "no function @g"),
        ("  %a = call @f() : () -> f64\n  return %a : f64", (2, 3), "arguments of @f"),
        ("  return", (2, 3), "results of this function"),
        ("  %a = arith.negf %x : f64", (2, 3), "does not end in a return"),
        ('  "a.b"(%x] : (f64) -> ()', (2, 11), "expected ')'"),
        ('  a.b "open', (2, 7), "never closed"),
        ("  a.b " + "[" * 200, (2, 107), "limit of 100"),
        ("a.b {\n" * 200, (101, 1), "limit of 100"),
        (f"  %a:{limits.VALUES_PER_OP + 1} = a.b", (2, 3), "limit of"),
    ],
)
def test_faults(body, place, words):
    with pytest.raises(InputError) as caught:
        analyze(FUNCTION.format(body), function="f")
    assert words in caught.value.message
    assert (caught.value.line, caught.value.column) == place


def test_type_aliases_cannot_explode():
    aliases = "".join(f"!t{n + 1} = tuple<!t{n}, !t{n}>\n" for n in range(60))
    with pytest.raises(InputError, match="limit of"):
        analyze(f"!t0 = f64\n{aliases}")


def facts_of(text):
    module = read(MlirSource(text, "t"))
    sites = [function_site(module, function) for function in functions_with_bodies(module)]
    return {
        name: rows for name, rows in Extractor(module, sites, []).facts.relations.items() if rows
    }


def without_sites(path):
    """Plain mlir-opt has no enzyme dialect, so each function that holds a site goes."""
    module = read(MlirSource(text := path.read_text(), "t"))
    for function in reversed(functions_with_bodies(module)):
        if any(op.name.startswith("enzyme.") for op in function.walk()):
            text = text[: function.start] + text[function.end :]
    return text


@pytest.mark.parametrize("path", CASES + COMPILED, ids=lambda path: path.stem)
def test_custom_and_generic_form_give_the_same_facts(path):
    def printed(*options):
        command = [tool("mlir-opt"), "--allow-unregistered-dialect", *options]
        run = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if run.returncode:
            pytest.skip("mlir-opt lacks a dialect or a syntax of this module")
        return run.stdout

    text = without_sites(path)
    assert facts_of(printed()) == facts_of(printed("--mlir-print-op-generic"))
