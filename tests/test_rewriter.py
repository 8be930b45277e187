"""The rewritten text is the input, byte for byte, except where a site changed."""

import re
import subprocess

import pytest

from pydatalog_ir import analyze, optimize
from tests.tools import tool

ACTIVE, CONST, DUP = (f"#enzyme.activity<enzyme_{word}>" for word in ("active", "const", "dup"))


def module(site, uses="", kind="f64"):
    """@f returns its second argument."""
    return (
        f"func.func private @f(%a: {kind}, %b: {kind}) -> {kind} {{\n  return %b : {kind}\n}}\n"
        f"func.func @g(%x: {kind}, %y: {kind}, %s: {kind}) {{\n  {site}\n{uses}  return\n}}\n"
    )


def reverse(results, first, types, kind="f64"):
    return (
        f"{results}enzyme.autodiff @f(%x, %y, %s) <{{activity = [{first}, {ACTIVE}], "
        f"ret_activity = [{ACTIVE}]}}> : ({kind}, {kind}, {kind}) -> ({', '.join([kind] * types)})"
    )


def use(*names):
    return f'  "test.use"({", ".join(names)}) : ({", ".join(["f64"] * len(names))}) -> ()\n'


@pytest.mark.parametrize(
    ("before", "uses", "after", "new_uses"),
    [
        ("%r, %dx, %dy = ", ["%dy"], "%r, %dy = ", ["%dy"]),
        ("%r, %dx, %dy = ", ["%dx"], "%dx = arith.constant 0.0 : f64\n  %r, %dy = ", ["%dx"]),
        ("%r:3 = ", ["%r#2", "%r#0", "%r"], "%r:2 = ", ["%r#1", "%r#0", "%r"]),
        ("%p, %d:2 = ", ["%d#1"], "%p, %d = ", ["%d"]),
        (
            "%0:3 = ",
            ["%0#1", "%0#2"],
            "%zero0 = arith.constant 0.0 : f64\n  %0:2 = ",
            ["%zero0", "%0#1"],
        ),
        ("", ["%x"], "", ["%x"]),
    ],
)
def test_results_and_their_uses(before, uses, after, new_uses):
    text = module(reverse(before, ACTIVE, 3), use(*uses))
    assert optimize(text) == module(reverse(after, CONST, 2), use(*new_uses))


@pytest.mark.parametrize(
    "spelling",
    [
        "enzyme.fwddiff @f({}) {{activity=[#enzyme<activity enzyme_{}>,"
        "#enzyme<activity enzyme_dup>],"
        ' ret_activity=[#enzyme<activity enzyme_dupnoneed>], note = "activity = [%x]"}}',
        "enzyme.fwddiff @f({}) <activity = [#enzyme.activity<enzyme_{}>, "
        "#enzyme.activity<enzyme_dup>], ret_activity = [#enzyme.activity<enzyme_dupnoneed>]>",
        '"enzyme.fwddiff"({}) <{{activity = [#enzyme.activity<enzyme_{}>, '
        "#enzyme.activity<enzyme_dup>], fn = @f, "
        "ret_activity = [#enzyme.activity<enzyme_dupnoneed>], width = 1 : i64}}>",
    ],
)
def test_the_spelling_is_kept(spelling):
    def site(operands, activity):
        types = ", ".join(["f64"] * operands.count("%"))
        return module(f'%d = {spelling.format(operands, activity)} : ({types}) -> f64 loc("a":1:2)')

    assert optimize(site("%x, %s, %y, %s", "dup")) == site("%x, %y, %s", "const")


def test_comments_survive():
    marks = f"<{{activity = [{DUP}, {DUP}], ret_activity = [{DUP}]}}>"
    operands = "%x, // primal\n %s, // tangent\n %y, %s"
    text = module(
        f"%r:2 = enzyme.fwddiff @f({operands}) {marks} : (f64, f64, f64, f64) -> (f64, f64)"
    )
    assert "(%x, // primal\n  // tangent\n %y, %s)" in optimize(text)


def test_a_shared_alias_is_left_alone():
    site = reverse("%r:3 = ", "#on", 3).replace(f"[{ACTIVE}]", "#rets")
    aliases = f"#on = {ACTIVE}\n#rets = [#on]\n"
    after = reverse("%r:2 = ", CONST, 2).replace(f"[{ACTIVE}]", "#rets")
    assert optimize(aliases + module(site)) == aliases + module(after)


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_survive(end):
    def windows(text):
        return f"\ufeff// A comment.\n{text}".replace("\n", end)

    text = module(reverse("%r, %dx, %dy = ", ACTIVE, 3), use("%dx"))
    assert optimize(windows(text)) == windows(optimize(text)) != windows(text)


def test_a_split_file_is_rewritten_piece_by_piece():
    text = module(reverse("%r:3 = ", ACTIVE, 3))
    joined = optimize(f"{text}// -----\n{text}", split_input_file=True)
    assert joined == f"{optimize(text)}// -----\n{optimize(text)}"


def test_without_dataflow_arguments_stay():
    text = module(reverse("%r:3 = ", ACTIVE, 3))
    assert optimize(text, dataflow=False) == text


def dropping_a_used_gradient(kind):
    uses = f'  "test.use"(%dx) : ({kind}) -> ()\n'
    return module(reverse("%r, %dx, %dy = ", ACTIVE, 3, kind), uses, kind)


@pytest.mark.parametrize(
    "kind",
    [
        *("f32", "bf16", "i64", "complex<f64>", "vector<4xf32>", "tensor<f64>", "tensor<2x3xi32>"),
        *("tensor<2xcomplex<f32>>", "!llvm.struct<(f64, f32)>", "!llvm.array<3 x f64>"),
    ],
)
def test_mlir_accepts_each_zero(kind):
    zero = re.search(r"%dx = .*", optimize(dropping_a_used_gradient(kind)))[0]
    text = f"func.func @z() -> {kind} {{\n{zero}\nreturn %dx : {kind}\n}}"
    run = subprocess.run(
        [tool("mlir-opt")], input=text, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr


def test_a_used_derivative_with_no_zero_stays():
    text = dropping_a_used_gradient("tensor<?xf64>")
    assert optimize(text) == text
    assert [warning.code for warning in analyze(text).warnings] == ["zero-derivative"]


@pytest.mark.parametrize(("mark", "mode"), [("active", "reverse"), ("dup", "forward")])
def test_a_jacobian_gets_verdicts_and_is_left_as_it_is(mark, mode):
    marked = f"#enzyme<activity enzyme_{mark}>"
    text = f"""func.func private @f(%x: f64, %y: f64) -> f64 {{
      %steps = math.floor %y : f64
      %r = arith.mulf %x, %steps : f64
      return %r : f64
    }}
    func.func @g(%x: f64) -> tensor<1x2xf64> {{
      %j = enzyme.jacobian @f(%x, %x) {{activity = [{marked}, {marked}],
        ret_activity = [{marked}]}} : (f64, f64) -> tensor<1x2xf64>
      return %j : tensor<1x2xf64>
    }}"""
    (site,) = analyze(text).sites
    assert (site.mode, [slot.after for slot in site.args]) == (mode, [mark, "const"])
    assert optimize(text) == text
