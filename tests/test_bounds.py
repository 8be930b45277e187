"""Past each bound, what is active stays active, and says so. The labels are a model's."""

import pytest

import pydatalog_ir
from benchmarks import sources
from pydatalog_ir.datalog import rules
from pydatalog_ir.solving import problem, retreats
from tests.tools import TESTS, compiled

PTR = "!llvm.ptr"
STACK = f"llvm.alloca %one x !llvm.array<2000 x f64> : (i64) -> {PTR}"


def at(name, base, offset):
    return f"%{name} = llvm.getelementptr %{base}[{offset}] : ({PTR}) -> {PTR}, i8\n"


def store(value, base, offset, type_="f64"):
    name = f"{value}.to.{base}.{offset}"
    return at(name, base, offset) + f"llvm.store %{value}, %{name} : {type_}, {PTR}\n"


def load(value, base, offset, type_="f64"):
    address = at(f"{value}.at", base, offset)
    return address + f"%{value} = llvm.load %{value}.at : {PTR} -> {type_}\n"


def each(count, line):
    return "".join(map(line, range(count)))


def module(body, *, helpers="", bounds=()):
    """A site in which x reaches %r and y does not. %p and %q are const, and may be one pointer."""
    marks = ", ".join(f"#enzyme<activity enzyme_{a}>" for a in ["active"] * 2 + ["const"] * 3)
    signature = f"%x: f64, %y: f64, %p: {PTR}, %q: {PTR}, %n: i64"
    text = f"""// expect: args = active, const, const, const, const ; rets = active
{helpers}
func.func @f({signature}) -> f64 {{
  %one = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %a = {STACK}
  %b = {STACK}
  {body}
  return %r : f64
}}
func.func @main({signature}, %seed: f64) {{
  %r:3 = enzyme.autodiff @f(%x, %y, %p, %q, %n, %seed) {{activity=[{marks}],
    ret_activity=[#enzyme<activity enzyme_active>]}}
    : (f64, f64, {PTR}, {PTR}, i64, f64) -> (f64, f64, f64)
  return
}}
"""
    return text, set(bounds)


def helper(name, body):
    """A function of two pointers and a float, which returns %r."""
    return f"""func.func @{name}(%p: {PTR}, %q: {PTR}, %x: f64) -> f64 {{
  %zero = arith.constant 0.0 : f64
  {body}
  return %r : f64
}}
"""


def call(result, name, p, q, x):
    return f"%{result} = func.call @{name}(%{p}, %{q}, %{x}) : ({PTR}, {PTR}, f64) -> f64\n"


def blocks(count):
    return each(count, lambda k: f"cf.br ^next{k}\n^next{k}:\n")


def clear(base, count):
    return each(count, lambda k: store("zero", base, 8 * k))


def follow(base, links):
    """Loads %link0 from `base`, then %link1 from that, and so on."""
    return each(links, lambda k: load(f"link{k}", f"link{k - 1}" if k else base, 0, PTR))


ANY_ELEMENT = f"%any = llvm.getelementptr %a[%n] : ({PTR}, i64) -> {PTR}, f64\n"
SETJMP = f"llvm.func @setjmp({PTR}) -> i32 attributes {{enzyme_inactive}}"
NODES = each(6, lambda k: f"%node{k} = {STACK}\n")
NODES += each(5, lambda k: store(f"node{k + 1}", f"node{k}", 0, PTR))
HELPER = f"({PTR}, {PTR}, f64) -> f64"
WIDE = "!llvm.array<100 x f64>"
GETTER = f"func.func @next(%p: {PTR}) -> {PTR} {{\n{at('q', 'p', 200)}return %q : {PTR}\n}}"

MODULES = {
    "far fields": module(
        store("x", "a", 4000)
        + store("zero", "a", 4008)
        + store("y", "a", 4016)
        + load("r", "a", 4000)
    ),
    "far before the pointer": module(
        at("end", "a", 8000) + call("s", "back", "end", "b", "x") + load("r", "a", 4000),
        helpers=helper("back", store("x", "p", -4000) + load("r", "q", 0)),
    ),
    "offsets that add up past 2^28": module(
        at("s0", "a", 0)
        + each(40, lambda k: at(f"s{k + 1}", f"s{k}", 2**24 if k < 20 else -(2**24)))
        + store("x", "s40", 0)
        + load("r", "a", 0)
    ),
    "a far getter": module(
        f"%s = func.call @next(%a) : ({PTR}) -> {PTR}\n"
        + f"%t = func.call @next(%s) : ({PTR}) -> {PTR}\n"
        + store("x", "t", 0)
        + load("r", "a", 400),
        helpers=GETTER,
    ),
    "a deep chain of pointers": module(
        NODES + call("s", "deep", "node0", "b", "x") + load("r", "node5", 8),
        helpers=helper("deep", follow("p", 5) + store("x", "link4", 8) + load("r", "q", 0)),
        bounds=["depth"],
    ),
    "a long copy": module(
        store("x", "a", 800)
        + store("y", "a", 808)
        + "%size = arith.constant 1024 : i64\n"
        + f'"llvm.intr.memcpy"(%b, %a, %size) : ({PTR}, {PTR}, i64) -> ()\n'
        + load("r", "b", 800)
    ),
    "a long copy of many fields": module(
        clear("a", 70)
        + store("x", "a", 800)
        + "%size = arith.constant 1024 : i64\n"
        + f'"llvm.intr.memcpy"(%b, %a, %size) : ({PTR}, {PTR}, i64) -> ()\n'
        + load("r", "b", 800),
        bounds=["cells", "copy"],
    ),
    "a far field behind an indirect call": module(
        store("x", "a", 4000)
        + f"%target = func.constant @far : {HELPER}\n"
        + f"%r = func.call_indirect %target(%a, %b, %zero) : {HELPER}",
        helpers=helper("far", load("r", "p", 4000)),
        bounds=["offset"],
    ),
    "a wide value": module(
        f"%w0 = llvm.mlir.undef : {WIDE}\n%w1 = llvm.insertvalue %x, %w0[3] : {WIDE}\n"
        + f"%r = llvm.extractvalue %w1[3] : {WIDE}",
        bounds=["lanes"],
    ),
    "many allocations in one value": module(
        each(40, lambda k: f"%m{k} = {STACK}\n")
        + "%c = arith.cmpi eq, %n, %one : i64\n"
        + each(
            39,
            lambda k: (
                f"%s{k} = arith.select %c, %m{k + 1}, %{f's{k - 1}' if k else 'm0'} : {PTR}\n"
            ),
        )
        + store("x", "m3", 0)
        + store("zero", "m0", 0)
        + store("y", "m3", 8)
        + load("r", "s38", 0),
        bounds=["allocations"],
    ),
    **{
        f"recursion in steps of {step}": module(
            store("x", "a", 40 * step)
            + store("y", "a", 40 * step + 8) * (step == 16)
            + call("r", "walk", "a", "b", "zero"),
            helpers=helper(
                "walk",
                load("here", "p", 0)
                + at("next", "p", step)
                + call("rest", "walk", "next", "q", "x")
                + "%r = arith.addf %here, %rest : f64",
            ),
            bounds=["recursion"],
        )
        for step in (16, 10)
    },
    "a read of many cells": module(
        clear("a", 20)
        + store("x", "a", 8)
        + store("y", "b", 8)
        + ANY_ELEMENT
        + load("r", "any", 0),
        bounds=["cells"],
    ),
    "many cells of the caller": module(
        clear("p", 20) + store("x", "p", 8) + load("r", "q", 800) + store("y", "p", 16),
        bounds=["cells"],
    ),
    "many cells of the caller, and a long jump": module(
        f"%again = llvm.call @setjmp(%b) : ({PTR}) -> i32\n"
        + load("r", "q", 800)
        + clear("p", 20)
        + store("x", "p", 8),
        helpers=SETJMP,
        bounds=["cells"],
    ),
    "many cells and blocks": module(
        store("x", "a", 0) + call("r", "long", "a", "b", "zero"),
        helpers=helper("long", load("r", "p", 0) + clear("p", 250) + blocks(2010)),
        bounds=["order"],
    ),
    "many variables and blocks": module(
        each(250, lambda k: f"%v{k} = {STACK}\n")
        + each(500, lambda k: f"llvm.store %{'x' if k else 'zero'}, %v{k // 2} : f64, {PTR}\n")
        + blocks(2010)
        + f"%r = llvm.load %v0 : {PTR} -> f64",
        bounds=["order"],
    ),
    "a long step from within an object": module(
        at("inner", "a", 8)
        + "%c = arith.cmpi eq, %n, %one : i64\n"
        + f"%either = llvm.select %c, %inner, %b : i1, {PTR}\n"
        + at("further", "either", 800)
        + f"%chosen = llvm.select %c, %further, %b : i1, {PTR}\n"
        + store("x", "chosen", 0)
        + load("r", "a", 1600),
        bounds=["step"],
    ),
    "many outputs": module(
        call("s", "wide", "a", "b", "x") + call("t", "wide", "b", "a", "zero") + load("r", "a", 8),
        helpers=helper("wide", each(70, lambda k: store("x", "p", 8 * k)) + load("r", "q", 800)),
        bounds=["outputs"],
    ),
}


@pytest.mark.parametrize("engine", ["embedded", "imperative"])
@pytest.mark.parametrize("name", MODULES)
def test_past_a_bound(name, engine):
    text, bounds = MODULES[name]
    (site,) = pydatalog_ir.analyze(text, engine=engine).to_json()["sites"]
    x, y, result = *site["args"][:2], *site["rets"]
    assert (x["after"], y["after"], result["after"]) == ("active", "const", "active")
    assert set(x["bounds"]) == bounds


def test_a_bound_is_reported_only_where_no_exact_path_is():
    body = clear("a", 20) + store("x", "a", 8) + store("y", "a", 16) + ANY_ELEMENT
    text, _ = module(body + load("s", "any", 0) + "%r = arith.addf %s, %y : f64")
    (site,) = pydatalog_ir.analyze(text).sites
    assert [slot.bounds for slot in (*site.args[:2], *site.rets)] == [["cells"], [], []]


@pytest.mark.parametrize("engine", ["embedded", "imperative"])
@pytest.mark.parametrize("rows", [1, 100], ids=["the module", "one function"])
def test_past_the_budget_for_points_to(rows, engine, monkeypatch):
    monkeypatch.setattr(retreats, "POINTS_TO_ROWS", rows)
    monkeypatch.setattr(retreats, "POINTS_TO_ROWS_PER_FACT", 0)
    text, _ = MODULES["a deep chain of pointers"]
    (site,) = pydatalog_ir.analyze(text, engine=engine).sites
    x, y, *_ = site.args
    assert (x.after, x.bounds, y.after) == ("active", ["depth", "pointers"], "const")


@pytest.mark.parametrize("engine", ["embedded", "imperative"])
def test_only_the_function_to_blame_is_coarsened(engine, monkeypatch):
    monkeypatch.setattr(retreats, "POINTS_TO_ROWS", 3000)
    monkeypatch.setattr(retreats, "POINTS_TO_ROWS_PER_FACT", 0)
    links = each(12, lambda k: load(f"to{k}", "node", 8 * k, PTR) + store(f"to{k}", "p", 0, PTR))
    heavy = load("node", "p", 0, PTR) + links + load("r", "q", 0)
    body = store("x", "a", 4000) + store("y", "a", 4008) + load("r", "a", 4000)
    text, _ = module(call("s", "heavy", "b", "b", "zero") + body, helpers=helper("heavy", heavy))
    (site,) = pydatalog_ir.analyze(text, engine=engine).sites
    assert [(slot.after, slot.bounds) for slot in site.args[:2]] == [("active", []), ("const", [])]
    assert pydatalog_ir.relations(text, "shallow")["shallow"] == [("@heavy",)]


@pytest.mark.parametrize("engine", ["embedded", "imperative"])
def test_past_the_last_budget_all_is_kept(engine, monkeypatch):
    monkeypatch.setattr(rules, "BASE_TUPLES", 30_000)
    monkeypatch.setattr(rules, "TUPLES_PER_FACT", 0)
    body = clear("a", 10) + store("x", "a", 8) + call("r", "sum", "a", "b", "zero")
    fan = each(400, lambda k: load(f"v{k}", "p", 0) + store(f"v{k}", "q", 8 * (k % 60)))
    text, _ = module(body, helpers=helper("sum", fan + blocks(300) + load("r", "p", 8)))
    (site,) = pydatalog_ir.analyze(text, engine=engine).sites
    assert [(slot.after, slot.bounds) for slot in site.args[:2]] == [("active", ["work"])] * 2
    assert site.runtime_activity


def test_past_the_last_budget_nothing_is_tuned(monkeypatch, tmp_path):
    def given_up(*given):
        found = extractor(*given)
        found.facts.add("coarsened", "none")
        return found

    extractor = problem.Extractor
    monkeypatch.setattr(problem, "Extractor", given_up)
    path = compiled(TESTS.parent / "examples" / "network.c", tmp_path, "-O2")
    assert pydatalog_ir.tune(path).text == path.read_text()


@pytest.mark.parametrize(
    ("shape", "size", "flags"),
    [
        ("tree", 40, ["-O2"]),
        ("tree", 40, ["-O0"]),
        ("scratch", 3000, ["-O2"]),
        ("scratch", 3000, ["-O0"]),
        ("settings", 400, ["-O0"]),
        ("kinetics", 3000, ["-O0", "-g"]),
    ],
)
def test_the_benchmarks_programs_are_exact(shape, size, flags, tmp_path):
    (source := tmp_path / "program.cpp").write_text(sources.program(shape, size))
    report = pydatalog_ir.analyze(compiled(source, tmp_path, *flags))
    assert [slot.after for slot in report.sites[0].args] == sources.EXPECTED
    assert report.warnings == []


FAR_FIELDS = """
struct Pair { double a[%(size)d], b[%(size)d]; };
extern "C" int puts(const char *);
extern "C" double sum(double x, double y) {
  Pair *s = new Pair;
  int rows = %(size)d / 200, columns = 200;
  for (int i = 0; i < rows * columns; i++) s->a[i] = x * i;
  for (int i = 0; i < %(size)d; i++) s->b[i] = y * i;
  double total = 0;
  for (int i = 0; i < %(size)d; i++) total += s->a[i];
  if (s->b[(int)total & 1023] > 0) puts("positive");
  delete s;
  return total;
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("size", "verdict"), [(400_000, ("const", False)), (4_000_000, ("active", True))]
)
def test_long_arrays_are_apart_or_the_bound_is_named(size, verdict, level, tmp_path):
    (source := tmp_path / "pair.cpp").write_text(FAR_FIELDS % {"size": size})
    x, y = pydatalog_ir.analyze(compiled(source, tmp_path, level), function="sum").sites[0].args
    assert (x.after, (y.after, "offset" in y.bounds)) == ("active", verdict)


SIZES = {
    "an accessor with long rows": (
        """struct Grid { double at[500 * 500];
          double &operator()(int i, int j) { return at[i * 500 + j]; } };
        double f(double x, double y) {
          Grid g; g(1, 2) = x; g(2, 1) = y; return g(1, 2); }""",
        None,
    ),
    "an accessor with a long term": (
        """struct Line { double at[4000]; double &operator[](int i) { return at[i + 1000]; } };
        double f(double x, double y) { Line v; v[1] = x; v[2] = y; return v[1]; }""",
        None,
    ),
    "a loop with long steps": (
        """struct Pair { double a[400000], b[8]; };
        double f(double x, double y) {
          Pair *s = new Pair; s->b[0] = x;
          for (int i = 0; i < 400000; i += 40000) s->a[i] = y;
          return s->b[0]; }""",
        None,
    ),
    "long records by their bytes": (
        """extern "C" long pick();
        double f(double x, double y) {
          char *pages = new char[1 << 20];
          *(double *)(pages + pick() * 4096) = x; *(double *)(pages + (pick() << 13) + 8) = y;
          return *(double *)(pages + pick() * 4096); }""",
        None,
    ),
    "a switch on a large case": (
        """double f(double x, double y) {
          int kind = 1000; switch (kind) { case 1000: return x; default: return y; } }""",
        None,
    ),
    "a branch on a huge literal": (
        "double f(double x, double y) { long n = 3000000000; if (n > 5) return x; return y; }",
        "constants",
    ),
    "a choice by a huge product": (
        "double f(double x, double y) { long n = 70000, m = n * n; return m - 1 > 5 ? x : y; }",
        "constants",
    ),
    "a huge index": (
        """double f(double x, double y) {
          double *v = new double[1L << 32]; long n = 3000000000;
          v[0] = x; v[n + 1] = y; return v[0]; }""",
        "offset",
    ),
    "huge records": (
        """extern "C" long pick();
        struct Record { double a, b, rest[3000000]; };
        double f(double x, double y) {
          Record *v = new Record[4]; v[pick()].a = x; v[pick()].b = y; return v[pick()].a; }""",
        "offset",
    ),
    "an accessor with huge rows": (
        """double &at(double *v, int i, int j) { return v[i * 3000000 + j]; }
        double f(double x, double y) {
          double *v = new double[6000000]; at(v, 0, 1) = x; at(v, 0, 2) = y;
          return at(v, 0, 1); }""",
        "offset",
    ),
    "a huge copy": (
        """struct Record { double a, b, rest[3000000]; };
        double f(double x, double y) {
          Record *s = new Record, *t = new Record; s->a = x; s->b = y; *t = *s; return t->a; }""",
        "offset",
    ),
    "a pointer that is moved twice": (
        """double f(double x, double y) {
          double v[8], *p = v + 1, **hidden = &p; v[4] = x;
          double *q = *hidden + 1, **kept = &q; **kept = y; return v[4]; }""",
        "step",
    ),
}
"""Programs in which only x reaches the result, and the bound that keeps y, if one does."""


def arguments_of_f(text, folder):
    (source := folder / "sizes.cpp").write_text(text)
    return pydatalog_ir.analyze(compiled(source, folder, "-O0"), function="f").sites[0].args


@pytest.mark.parametrize("name", SIZES)
def test_a_large_number_loses_nothing_or_its_bound_is_named(name, tmp_path):
    text, bound = SIZES[name]
    x, y = arguments_of_f(text, tmp_path)
    assert x.after == "active"
    assert (y.after, y.bounds) == (("active", [bound]) if bound else ("const", []))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("an accessor with long rows", "g(2, 1)", "g(0, 502)"),
        ("an accessor with a long term", "v[2]", "v.at[1001]"),
        ("a loop with long steps", "i < 400000", "i <= 400000"),
        ("long records by their bytes", "+ 8)", "+ 4096)"),
        ("a switch on a large case", "int kind = 1000", "unsigned char kind = 1000 & 255"),
    ],
)
def test_a_large_number_that_meets_the_result_keeps_it(name, old, new, tmp_path):
    _, y = arguments_of_f(SIZES[name][0].replace(old, new), tmp_path)
    assert (y.after, y.bounds) == ("active", [])


def test_a_pointer_that_a_loop_moves_is_past_no_bound(tmp_path):
    text = """double f(double x, int n) {
      double v[8] = {x, x, x}, *p = v + 1, **hidden = &p, sum = 0;
      while (n--) sum += *(*hidden)++;
      return sum; }"""
    x, _ = arguments_of_f(text, tmp_path)
    assert (x.after, x.bounds) == ("active", [])
