"""The verdicts that must agree with what Enzyme does. The expectations are model-labelled.

A file in `enzyme/` has a `compile:` line for each build, and options on an `analyze:` line.
"""

import json
import re
import subprocess

import pytest

import pydatalog_ir
from tests.explaining import run
from tests.tools import TESTS, analyze, compiled, need_library, tool

FOLDER = TESTS / "enzyme"


def lines(path, kind):
    return re.findall(rf"^(?://|;|!) {kind}(?:: ?(.*))?$", path.read_text(), re.MULTILINE)


def built(path, flags, folder):
    need_library()
    return compiled(path, folder, *flags.split()) if flags else path


def activities(report, when, sides=("args", "rets")):
    return [[slot[when] for side in sides for slot in site[side]] for site in report["sites"]]


BUILDS = [(p, flags) for p in sorted(FOLDER.iterdir()) for flags in lines(p, "compile") or [""]]


@pytest.mark.parametrize(("path", "flags"), BUILDS, ids=[f"{p.name}{f[:3]}" for p, f in BUILDS])
def test_verdicts(path, flags, tmp_path):
    module, options = built(path, flags, tmp_path), " ".join(lines(path, "analyze")).split()
    report = json.loads(run(module, "--json", *options))
    expected = lines(path, "expect")
    sides = ("args", "rets") if "rets" in expected[0] else ("args",)
    assert activities(report, "after", sides) == [
        re.findall(r"\w+", re.sub("args|rets", "", line)) for line in expected
    ]
    codes = {warning["code"] for warning in report["warnings"]}
    assert set(lines(path, "expect-warning")) <= codes
    assert not (codes and lines(path, "expect-no-warning"))
    if not options:
        assert pydatalog_ir.relations(module, "violated")["violated"] == []
        run("opt", module, "-o", out := tmp_path / f"out{module.suffix}")
        again = pydatalog_ir.analyze(out).to_json()
        assert activities(again, "before") == activities(again, "after")
        assert activities(again, "after") == activities(report, "after")


def source(tmp_path, text, *flags):
    (tmp_path / "program.c").write_text(f"double __enzyme_autodiff(void *, ...);\n{text}")
    return compiled(tmp_path / "program.c", tmp_path, *flags)


LIBRARY_CALLS = {
    "through a second argument": "double mix(double, double *); double f(double x, double y) {"
    " return mix(1, &y) + x; }",
    "into two buffers": "void split(double, double *, double *); double f(double x, double y) {"
    " double a, b; split(y, &a, &b); return a + x; }",
    "through a global": "extern double scale; double scaled(double);"
    " double f(double x, double y) { scale = y; return scaled(x); }",
    "through a later call": "void put(double); double get(void); double f(double x, double y) {"
    " put(y); return get() + x; }",
    "deep in a list": "void walk(double ****, double *); double f(double x, double y) {"
    " double *a = &y, **b = &a, ***c = &b, r; walk(&c, &r); return r + x; }",
    "by a custom rule": "__attribute__((noinline)) double q(double v) { return (int)v; }"
    " double dq(double v, double d) { return d; } void *__enzyme_register_derivative_q[] = {q, dq};"
    " double f(double x, double y) { return q(y) + x; }",
}


@pytest.mark.parametrize("name", LIBRARY_CALLS)
def test_a_suggested_model_is_safe_to_paste_and_ends_the_warning(name, tmp_path):
    caller = "void g(double x) { __enzyme_autodiff(f, x, x); }"
    module = source(tmp_path, LIBRARY_CALLS[name] + caller, "-O1")
    warnings = [w for w in pydatalog_ir.analyze(module).warnings if w.code == "unknown-call"]
    assert warnings
    (rules := tmp_path / "own.dl").write_text(
        "\n".join(warning.help.rpartition(": ")[2] for warning in warnings)
    )
    report = pydatalog_ir.analyze(module, rules=[rules])
    assert [slot.after for slot in report.sites[0].args] == ["active", "active"]
    assert "unknown-call" not in {warning.code for warning in report.warnings}


def test_a_suggested_model_can_be_narrowed(tmp_path):
    text = "double log_and_scale(double, double); double f(double x, double y) {"
    text += " return log_and_scale(x, y); } void g(double x) { __enzyme_autodiff(f, x, x); }"
    module = source(tmp_path, text, "-O1")
    (warning,) = pydatalog_ir.analyze(module).warnings
    (rules := tmp_path / "own.dl").write_text(
        warning.help.rpartition(": ")[2].replace("args", "arg0")
    )
    (site,) = pydatalog_ir.analyze(module, rules=[rules]).sites
    assert [slot.after for slot in site.args] == ["active", "const"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('flows("@h", "arg1", "ret0").', 'names "arg1", but the function has 1 argument'),
        ('flows("@h", "arg0", "*ret1").', 'names "*ret1", but the function has 1 result'),
        ('copies(f, "*arg3", "ret0") :- declared(f).', 'names "*arg3"'),
        ('copies("@h", "*arg0", "unknown").', 'cannot use the place "*arg0"'),
    ],
)
def test_a_model_names_only_what_its_function_has(line, words, tmp_path):
    text = "double h(double); double f(double x) { return h(x); }"
    module = source(tmp_path, f"{text} void g(double x) {{ __enzyme_autodiff(f, x); }}", "-O1")
    (rules := tmp_path / "own.dl").write_text(f"\n{line}")
    with pytest.raises(pydatalog_ir.InputError) as caught:
        pydatalog_ir.analyze(module, rules=[rules])
    assert (caught.value.line, words in caught.value.message) == (2, True), caught.value


def test_the_advice_on_interleaved_arguments_keeps_the_next_one(tmp_path):
    printed = run(compiled(FOLDER / "interleave.cpp", tmp_path, "-O2", "-g"))
    assert "before arg0 (limit), change enzyme_dup to enzyme_const and drop its shadow" in printed
    assert "before arg1 (x), put enzyme_dup, or it would be const too" in printed
    text = (FOLDER / "interleave.cpp").read_text()
    advised = "enzyme_const, &limit, enzyme_dup, &x, enzyme_interleave,"
    text = text.replace("enzyme_dup, &limit, &x, enzyme_interleave, &dlimit,", advised)
    (tmp_path / "advised.cpp").write_text(text)
    assert analyze(compiled(tmp_path / "advised.cpp", tmp_path, "-O2"), "--check").returncode == 0


def test_the_advice_on_an_inlined_rule_works(tmp_path):
    text = (FOLDER / "custom-rule-inlined.cpp").read_text()
    text = text.replace("double loss(double x)", "double loss(double x, double unused)")
    text = text.replace("(void*)loss, x", "(void*)loss, x, x")
    found = []
    for attribute in ("", "__attribute__((noinline)) "):
        (path := tmp_path / "rule.cpp").write_text(
            text.replace("double quantize(", f"{attribute}double quantize(")
        )
        report = pydatalog_ir.analyze(compiled(path, tmp_path, "-O2"))
        found.append((report.sites[0].args[1].after, "noinline" in report.warnings[0].help))
    assert found == [("active", True), ("const", False)]


def test_runtime_activity_that_is_on_is_still_said_to_be_needed(tmp_path):
    module = compiled(FOLDER / "runtime-activity-already-on.c", tmp_path, "-O2")
    assert "runtime activity: needed, and on" in run(module, "--check")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_argument_has_its_own_name(level, tmp_path):
    text = """static inline double twice(const double *inner) { return 2 * *inner; }
    double f(double *values, int unused, double *weights) {
      const double *alias = weights; return twice(values) * twice(alias); }
    void g(double *p) { __enzyme_autodiff(f, p, p, 1, p, p); }"""
    (site,) = pydatalog_ir.analyze(source(tmp_path, text, level, "-g")).sites
    assert [slot.name for slot in site.args] == ["values", "unused", "weights"]


def test_bitcode_in_gives_bitcode_out(tmp_path):
    module, bitcode = compiled(FOLDER / "interleave.cpp", tmp_path, "-O2"), tmp_path / "in.bc"
    subprocess.run([tool("llvm-as"), module, "-o", bitcode], check=True)
    run("opt", bitcode, "-o", bitcode)
    assert bitcode.read_bytes().startswith(b"BC\xc0\xde")
    assert [slot.before for slot in pydatalog_ir.analyze(bitcode).sites[0].args] == ["const", "dup"]


def test_the_newer_format_of_tbaa_is_read(tmp_path):
    flags = ["-O2", "-Xclang", "-new-struct-path-tbaa"]
    (site,) = pydatalog_ir.analyze(compiled(FOLDER / "interleave.cpp", tmp_path, *flags)).sites
    assert [slot.after for slot in site.args] == ["const", "dup"]
