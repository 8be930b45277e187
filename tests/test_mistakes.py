"""Mistakes at the call are found, right programs get no warning, and the advice works."""

import json
import re

import pytest

import pydatalog_ir
from tests.judge import builds, planted
from tests.tools import LONG, TESTS, analyze, tool

FOLDER = TESTS / "mistakes"
HEAD = """#include <stdio.h>
extern int enzyme_dup, enzyme_const, enzyme_out, enzyme_dupnoneed;
double __enzyme_autodiff(void *, ...), __enzyme_fwddiff(void *, ...);
"""


def stated(path, key):
    return re.findall(rf"^(?://|!) {key}:? ?(.*)$", path.read_text(), re.MULTILINE)


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.name)
def test_a_case(path):
    tool("flang" if path.suffix == ".f90" else "clang")
    for line in stated(path, "analyze"):
        try:
            report = pydatalog_ir.analyze(path, flags=line.split()[1:])
        except pydatalog_ir.InputError as error:
            assert stated(path, "expect-error")[0] in str(error)
            assert not re.search("@_Z|i32|ptr", error.message)
            continue
        assert stated(path, "expect-error") == []
        assert {w.code for w in report.warnings} == set(stated(path, "expect-warning"))
        for names in stated(path, "expect-inactive-parts"):
            assert [p.name for p in report.sites[0].args[0].inactive_parts] == names.split(", ")


@pytest.mark.parametrize("batch", range(20 if LONG else 2))
def test_planted_mistakes(batch):
    builds.require("opt")
    tally, alarms = planted.judge("opt", batch)
    assert alarms == []
    found, confirmed = (sum(tally[m, key] for m in planted.CODES) for key in ("found", "confirmed"))
    assert found > 0.7 * confirmed > 10


ADVICE = {
    "put its seed there": (
        "void f(double *x, double *y) { *y = *x * *x; }",
        "double y, dy = 1; __enzyme_autodiff(f, &x, &dx, {enzyme_const, &y|enzyme_dup, &y, &dy});",
    ),
    "put 1 in the shadow of the output": (
        "void f(double *x, double *y) { *y = *x * *x; }",
        "double y, dy = {0|1}; __enzyme_autodiff(f, &x, &dx, &y, &dy);",
    ),
    "put 1 in the shadow of the input": (
        "double f(double *x) { return *x * *x; }",
        "double along = {0|1}; dx = __enzyme_fwddiff(f, &x, &along);",
    ),
    "set the seed again": (
        "void f(double *x, double *y) { *y = *x * *x / 2; }",
        "double y, dy = 1; for (int i = 0; i < 2; i++)"
        " __enzyme_autodiff(f, &x, &dx, &y, &dy){|, dy = 1};",
    ),
    "to zero before the call": (
        "double f(double *x) { return *x * *x; }",
        "double g = {1|0}; __enzyme_autodiff(f, &x, &g); dx = g;",
    ),
    "enzyme_out and pass no shadow": (
        "double f(double x) { return x * x; }",
        "dx = __enzyme_autodiff(f, {enzyme_dup, x, dx|enzyme_out, x});",
    ),
    "mark t enzyme_dup": (
        "double f(double *x, double *t, int n) { t[n] = *x; return t[1] * *x; }",
        "double t[2] = {0}, dt[2] = {0};"
        " __enzyme_autodiff(f, &x, &dx, {enzyme_dupnoneed|enzyme_dup}, t, dt, 1);",
    ),
    "zeroed buffers of its own": (
        "typedef struct { double *w; } M; double f(M *m) { return *m->w * *m->w; }",
        "M m = {&x}, dm = m; {|dm.w = &dx;} __enzyme_autodiff(f, &m, &dm);",
    ),
}
"""By some words of a help, a function and a caller with `{the mistake|the advice followed}`."""


@pytest.mark.parametrize("help", ADVICE)
def test_following_the_advice_gives_the_gradient(help, tmp_path):
    builds.require("opt")
    function, caller = ADVICE[help]
    helps, printed, path = [], [], tmp_path / "a.c"
    for choice in (1, 2):
        chosen = re.sub(r"\{([^{}|]*)\|([^{}]*)\}", rf"\{choice}", caller)
        main = f'int main(void) {{ double x = 3, dx = 0;\n{chosen}\nprintf("%g", dx); }}'
        path.write_text(f"{HEAD}{function}\n{main}")
        helps.append(" ".join(w.help for w in pydatalog_ir.analyze(path, flags=["-O1"]).warnings))
        printed.append(builds.Opt(tmp_path, "-O1").run([path], "", False).strip())
    assert (help in helps[0], helps[1]) == (True, "")
    assert printed[0] != printed[1] == "6"


def written(tmp_path, text, name="a.c"):
    tool("clang")
    (tmp_path / name).write_text(HEAD + text)
    return tmp_path / name


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fields_have_the_names_of_the_source(level, tmp_path):
    path = written(
        tmp_path,
        """typedef struct { int n; double gain, limit; struct { float k[2]; } in; } Model;
double f(const Model *m) { return m->limit > m->n ? m->gain * m->in.k[1] : 0; }
void g(Model *m, Model *d) { __enzyme_autodiff(f, m, d); }""",
    )
    (verdict,) = json.loads(analyze(path, "--json", "--", level).stdout)["sites"][0]["args"]
    assert verdict["inactive_parts"] == [
        {"name": "m->limit", "offset": 16, "size": 8, "reason": "only compared"},
        {"name": "m->in.k[0]", "offset": 24, "size": 4, "reason": "never used"},
    ]
    assert (
        "is active: its derivative reaches" in analyze("why", path, "m->gain", "--", level).stdout
    )
    assert "is inactive: only compared" in analyze("why", path, "m->limit", "--", level).stdout


@pytest.mark.parametrize(
    "caller",
    [
        # Adjoint time stepping: each call takes the last one's gradient as its seed.
        "double a[2] = {1, 0};"
        " for (int t = 0; t < n; t++) __enzyme_autodiff(step, x, a); x[0] = a[0];",
        # Each call writes another element, and so finds its seed.
        "double y[4], dy[4] = {1, 1, 1, 1}, d[2] = {0};"
        " for (int k = 0; k < n; k++) __enzyme_autodiff(one, x, d, y, dy, k); x[0] = d[0];",
        # `+=` leaves the seed as it is.
        "double y = 0, dy = 1, d[2] = {0};"
        " for (int t = 0; t < n; t++) __enzyme_autodiff(add, x, d, &y, &dy); x[0] = d[0];",
        # Code that is not in the module sets the seed and the gradient.
        "double y, dy = 0, d[2]; fill(&dy), fill(d);"
        " __enzyme_autodiff(add, x, d, &y, &dy); x[0] = d[0];",
        'double y = 0, dy = 0, d[2] = {0}; scanf("%lf", &dy);'
        " __enzyme_autodiff(add, x, d, &y, &dy);",
        # An empty range has no memory, and no shadow.
        "__enzyme_autodiff(step, (double *)0, (double *)0);",
        # A running sum is printed.
        "double y = 0, dy = 1, d[2] = {0};"
        ' for (int t = 0; t < n; t++) __enzyme_autodiff(add, x, d, &y, &dy), printf("%g", d[0]);',
    ],
)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_unusual_caller_that_is_right(caller, level, tmp_path):
    functions = """void fill(double *);
void step(double *x) { x[0] = x[0] * x[1]; }
void one(double *x, double *y, int k) { y[k] = x[0] * k; }
void add(double *x, double *y) { *y += x[0] * x[1]; }
"""
    path = written(tmp_path, f"{functions}void g(double *x, int n) {{ {caller} }}")
    assert pydatalog_ir.analyze(path, flags=[level]).warnings == []


def test_a_const_request(tmp_path):
    text = """int MPI_Isend(void *, int, void *, int, int, void *, void *);
int MPI_Wait(void *, void *);
void f(double *x, void **request) { MPI_Isend(x, 1, 0, 1, 0, 0, request); MPI_Wait(request, 0); }
void g(double *x, double *d, void **r) { __enzyme_autodiff(f, x, d, enzyme_const, r); }"""
    messages = [w.message for w in pydatalog_ir.analyze(written(tmp_path, text)).warnings]
    assert any("in the shadow of the request" in message for message in messages)


def test_why_tells_of_a_zero_seed_and_sarif_has_its_help():
    tool("clang")
    path = FOLDER / "seed-forgotten.cpp"
    assert "the seed in the shadow of xy is zero" in analyze("why", path, "in").stdout
    (run,) = json.loads(analyze(path, "--format", "sarif").stdout)["runs"]
    assert all(rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    assert [len(result["partialFingerprints"]) for result in run["results"]] == [1]


def test_a_page_with_no_site_says_so(tmp_path):
    done = analyze("report", written(tmp_path, "void f() {}"), "-o", tmp_path / "page.html")
    assert (done.returncode, "there is no autodiff site" in done.stderr) == (0, True)
