"""From source files, objects and projects to an answer in the user's own names."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import pydatalog_ir
from tests.judge import batches
from tests.tools import TESTS, analyze, compiled, tool

CASES = sorted(path for path in (TESTS / "languages").iterdir() if path.is_file())
NEEDS = {".jl": "julia", ".rs": "rustc"}
FILES = {
    "site.c": "void __enzyme_autodiff(void *, ...);\ndouble f(double *, double *);\n"
    "void gradient(double *p) { __enzyme_autodiff(f, p, p, p, p); }\n",
    "f.c": "double step(double);\ndouble f(double *x, double *gate) { return *x * step(*gate); }\n",
    "step.c": "double step(double v) { return v > LIMIT; }\n",
}


@pytest.fixture
def folder(tmp_path):
    tool("clang")
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def verdicts(*arguments, **options):
    done = analyze("--json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    (site,) = json.loads(done.stdout)["sites"]
    return {slot["name"]: slot["after"] for slot in site["args"]}


def refusal(*arguments, **options):
    done = analyze(*arguments, **options)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_a_case_gets_its_verdicts_names_and_warnings(case):
    tool(NEEDS.get(case.suffix, "clang"))
    lines = dict(re.findall(r"^(?://|#) ([\w-]+):? ?(.*)", case.read_text(), re.MULTILINE))
    flags = ["--", *lines["compile"].split()] if "compile" in lines else []
    report = json.loads(analyze(case, "--json", *shlex.split(lines["analyze"]), *flags).stdout)
    slots, codes = report["sites"][0]["args"], {each["code"] for each in report["warnings"]}
    assert f"args = {', '.join(s['after'] for s in slots)}" == lines["expect"].partition(" ;")[0]
    names = ", ".join(slot["name"] for slot in slots)
    assert names == lines.get("expect-names", names)
    assert {lines.get("expect-warning")} - {None} <= codes
    assert not (codes and "expect-no-warning" in lines)


def test_vectors_that_grow_in_the_standard_library():
    tool("rustc")
    done = analyze(TESTS / "languages" / "fit.rs", "--function", "loss", "--", "-Copt-level=1")
    assert "warning" not in done.stdout
    assert re.search(r"ys +dup\n.*gate +dup -> const", done.stdout)


def test_several_files_with_flags(folder):
    assert verdicts(*FILES, "--", "-DLIMIT=1", cwd=folder) == {"x": "dup", "gate": "const"}
    report = pydatalog_ir.analyze([folder / name for name in FILES], flags=["-DLIMIT=1", "-O2"])
    assert [slot.after for slot in report.sites[0].args] == ["dup", "const"]
    said = analyze("why", *FILES, "gate", "--", "-DLIMIT=1", cwd=folder).stdout
    assert "step.c:1 | double step(double v)" in said


def test_names_and_flags_pass_through_no_shell(folder):
    (folder / "step.c").rename(folder / (odd := "-$(touch made) 'é'.c"))
    given = ["site.c", "f.c", f"./{odd}", "--", "-DLIMIT=1", "-DX=;touch made"]
    assert verdicts(*given, cwd=folder)["gate"] == "const"
    assert not (folder / "made").exists()


def test_a_database_for_another_compiler(folder):
    entries = [
        {
            "directory": str(folder),
            "file": name,
            "command": f"ccache gcc -DLIMIT=1 {flags} -c {name}",
        }
        for name, flags in zip(FILES, ["-o site.o -MD -MF site.d", "-fipa-pta", "-O2"], strict=True)
    ]
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    assert verdicts(folder)["gate"] == "const"
    assert sorted(path.name for path in folder.iterdir()) == sorted(
        [*FILES, "compile_commands.json"]
    )
    assert verdicts(folder, folder / "site.c", folder / "f.c")["gate"] == "dup"


def test_objects_and_archives(folder):
    def build(*flags):
        subprocess.run(
            [tool("clang"), "-c", "-g", "-DLIMIT=1", *flags, *FILES], cwd=folder, check=True
        )
        subprocess.run([tool("llvm-ar"), "rcs", "lib.a", "f.o", "step.o"], cwd=folder, check=True)

    build("-flto")
    assert verdicts("site.o", "lib.a", cwd=folder) == {"x": "dup", "gate": "const"}
    build()
    assert refusal("f.o", cwd=folder).startswith("f.o:1:1: error: this is machine code")
    assert "-flto" in refusal("site.c", "lib.a", cwd=folder)


def test_each_missing_thing_is_named(folder):
    assert refusal("step.c", cwd=folder).startswith(
        "step.c:1:36: error: this does not compile: use of"
    )
    assert "needs clang 22, which is not on PATH" in refusal("f.c", cwd=folder, env={"PATH": ""})
    assert "cannot read this" in refusal("absent.c", cwd=folder)
    assert "step has no body in the files" in refusal("f.c", "--function", "step", cwd=folder)
    assert "step has no body in the files" in analyze("site.c", "f.c", cwd=folder).stdout
    assert "f has no body in the files" in analyze("site.c", cwd=folder).stdout
    (folder / "short.c").write_text(FILES["site.c"].replace("p, p, p, p", "p"))
    assert refusal("short.c", cwd=folder).startswith("short.c:3:28: error: this call lacks")
    (folder / "compile_commands.json").write_text("[\n{")
    assert refusal("compile_commands.json", cwd=folder).startswith("compile_commands.json:2:2")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_function_by_its_name_in_the_source(level, folder):
    (folder / "a.cpp").write_text("""namespace fit {
struct Pair { double a, b; };
static double loss(Pair p, double unused, double tol) { return p.a * p.b > tol ? p.a : 0; }
template <class T> T scale(T x) { return 2 * x; }
struct Model { double k; double apply(double x) const { return k * scale(x); } };
double all(Model m) { return loss({1, 2}, 0, 1) + scale(1.f) + m.apply(2); }
}""")

    def named(name):
        return verdicts("a.cpp", "--function", name, "--", level, cwd=folder)

    assert named("loss") == {"p": "active", "unused": "const", "tol": "const"}
    assert named("fit::Model::apply") == {"this": "dup", "x": "active"}
    assert named("scale<float>") == {"x": "active"}
    said = refusal("a.cpp", "--function", "scale", cwd=folder)
    assert "2 functions are called scale" in said
    assert "\n    double fit::scale<double>(double)" in said
    assert named("double fit::scale<double>(double)") == {"x": "active"}


def test_fortran_modules_in_any_order(tmp_path):
    tool("flang")
    (tmp_path / "a.f90").write_text(
        "module model\nuse steps\ncontains\nreal(8) function Loss(x, gate)\nreal(8) :: x, gate\n"
        "loss = x * step(gate)\nend function\nend module\n"
    )
    (tmp_path / "b.f90").write_text(
        "module steps\ncontains\nreal(8) function step(v)\nreal(8) :: v\n"
        "step = merge(1, 0, v > 0)\nend function\nend module\n"
    )
    found = verdicts("a.f90", "b.f90", "--function", "Loss", cwd=tmp_path)
    assert (found, len([*tmp_path.iterdir()])) == ({"x": "dup", "gate": "const"}, 2)


def test_a_cargo_package_with_a_dependency(tmp_path):
    tool("cargo")
    crates = {
        "model": """pub fn loss(mut x: &[f64], gate: &[f64]) -> f64 {
            x = &x[1..];
            let mut kept = vec![];
            for (v, g) in x.iter().zip(gate) { if steps::on(*g) { kept.push(*v) } }
            kept.iter().sum()
        }""",
        "steps": "#[inline(never)] pub fn on(v: f64) -> bool { v > 0.0 }",
    }
    for name, text in crates.items():
        (tmp_path / name / "src").mkdir(parents=True)
        (tmp_path / name / "src" / "lib.rs").write_text(text)
        needs = '[dependencies]\nsteps = { path = "../steps" }' * (name == "model")
        manifest = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{needs}'
        (tmp_path / name / "Cargo.toml").write_text(manifest)
    said = analyze("model", "--function", "loss", "--", "--offline", cwd=tmp_path)
    assert "model/src/lib.rs:1: reverse mode, model::loss" in said.stdout, said.stderr
    assert re.search(r"arg0 +x +dup\n +arg1 +gate +dup -> const", said.stdout)
    assert "warning" not in said.stdout


def test_sources_are_found_by_debug_info_or_under_a_root(folder, tmp_path_factory):
    build, moved = tmp_path_factory.mktemp("build"), tmp_path_factory.mktemp("moved")
    module = compiled(folder / "f.c", build, "-g")
    assert "| double f(double *x" in analyze("why", module, "x", "--function", "f").stdout
    (folder / "f.c").rename(moved / "f.c")
    assert "| double f(double *x" not in analyze("why", module, "x", "--function", "f").stdout
    said = analyze("why", module, "x", "--function", "f", "--source-root", moved).stdout
    assert "| double f(double *x" in said
    assert "no debug info" in analyze(compiled(moved / "f.c", build), "--function", "f").stdout


def test_what_jax_has_lowered():
    if not batches.enzyme_python():
        pytest.skip("enzyme-ad, which brings JAX, is not installed")
    script = """import sys; sys.path += sys.argv[1:]
import jax, jax.numpy as jnp, pydatalog_ir
loss = lambda params, x: jnp.where(x > params["floor"], params["w1"] * x, 0).sum()
ones = jnp.ones(3)
report = pydatalog_ir.analyze(jax.jit(loss).lower({"w1": ones, "floor": ones}, ones))
print(*(f"{slot.name}={slot.after}" for slot in report.sites[0].args))

through = jax.custom_jvp(lambda w: jnp.round(w))
through.defjvp(lambda primals, tangents: (through(*primals), *tangents))
back = jax.custom_vjp(lambda w: jnp.floor(w))
back.defvjp(lambda w: (back(w), None), lambda _, seed: (seed,))
def ruled(p, x):
    inner = lambda carry, _: (carry * back(p["b"]) * through(p["a"]) * jnp.ceil(p["c"]), None)
    return jax.lax.scan(inner, x, length=2)[0].sum()
for stage in (jax.jit(ruled).lower, jax.jit(ruled).trace):
    (site,) = pydatalog_ir.analyze(stage(dict.fromkeys("abc", ones), ones)).sites
    print(*(slot.name for slot in site.args if slot.after == "const"))"""
    paths = [Path(pydatalog_ir.__file__).parents[1], *filter(None, sys.path)]
    command = [batches.enzyme_python(), "-c", script, *paths]
    said = subprocess.check_output(command, text=True, env=os.environ | {"JAX_PLATFORMS": "cpu"})
    assert said == "params['floor']=const params['w1']=active x=active\n" + "p['c']\n" * 2


def test_rewritten_stablehlo_gives_the_same_numbers_through_xla():
    if not batches.enzyme_python():
        pytest.skip("enzyme-ad, which brings JAX, is not installed")
    paths = [Path(pydatalog_ir.__file__).parents[1], *filter(None, sys.path)]
    command = [batches.enzyme_python(), batches.HERE / "xla_run.py", *paths]
    said = subprocess.check_output(command, env=os.environ | {"JAX_PLATFORMS": "cpu"})
    runs = json.loads(said)
    assert len(runs) == 20
    for name, (demotions, before, after) in runs.items():
        assert demotions and any(before[4:]), name
        assert after == pytest.approx(before, rel=1e-12), name


def test_an_op_with_no_line_is_shown_at_a_neighbours(tmp_path):
    tool("clang")
    (tmp_path / "heat.c").write_text("""void heat(double *u, double *v, int n) {
      for (int t = 0; t < n; t++) {
        #pragma omp parallel for
        for (int i = 0; i < n; i++) u[i] *= v[i];
      }
    }""")
    flags = ["--function", "heat", "--", "-O2", "-fopenmp"]
    said = analyze("tune", "heat.c", *flags, cwd=tmp_path).stdout
    assert "stays on the tape" in said
    assert not re.search(r"= load |\bline \d", said)


def test_rusts_attributes_are_sites(tmp_path):
    tool("rustc")
    (tmp_path / "helper.rs").write_text("pub fn square(v: f64) -> f64 { v * v }")
    (path := tmp_path / "model.rs").write_text("""#![feature(autodiff)]
use std::autodiff::*;
mod helper;

#[autodiff_reverse(d_spread, Duplicated, Const, Active)]
pub fn spread(x: &[f64], scratch: &mut [f64]) -> f64 {
    for (s, v) in scratch.iter_mut().zip(x) { *s = helper::square(*v); }
    scratch.iter().sum()
}
#[autodiff_forward(d_gated, Dual, Dual, Dual)] // "}"
fn gated(x: f64, gate: [f64; 1]) -> f64 { if gate[0] > 0.0 { x } else { 0.0 } }
#[autodiff_forward(d_other, Dual, Dual, Dual)]
fn other(x: f64, y: f64) -> f64 { x * y }

pub fn main() { let (y, dy) = d_gated(1.0, 1.0, [1.0], [0.0]); println!("{y} {dy}"); }
""")
    said = analyze("model.rs", cwd=tmp_path).stdout
    assert "help: mark gate Const in the attribute, not Dual" in said
    assert "scratch is const by the attribute on model.rs:5" in said
    assert "help: mark scratch Duplicated" in said
    modes = [site.mode for site in pydatalog_ir.analyze(path).sites]
    assert modes == ["reverse", "forward", "forward"]


def test_rusts_attributes_are_sites_under_cargo(tmp_path):
    tool("cargo")
    files = {
        "Cargo.toml": '[package]\nname = "fit"\nversion = "0.1.0"\nedition = "2021"\n'
        '[profile.release]\nlto = "fat"',
        ".cargo/config.toml": '[build]\nrustflags = ["-Z", "autodiff=Enable"]',
        "src/main.rs": """#![feature(autodiff)]
            #![deny(warnings)]
            mod model;
            use model::steps::d_loss;
            fn loss() {}
            fn main() { loss(); println!("{:?}", d_loss(1.0, 2.0, 1.0)); }""",
        "src/model/mod.rs": "pub mod steps;",
        "src/model/steps.rs": """use std::autodiff::autodiff_reverse;
            #[autodiff_reverse(d_loss, Active, Active, Active)]
            #[inline(never)]
            pub fn loss(x: f64, gate: f64) -> f64 { if gate > 0.0 { x * x } else { 0.0 } }""",
        "examples/unbuilt.rs": "#[autodiff_forward(d, Dual, Dual)] fn f(x: f64) -> f64 { x }",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    said = analyze("Cargo.toml", "--", "--offline", cwd=tmp_path)
    assert "src/model/steps.rs:4: reverse mode, fit::model::steps::loss" in said.stdout, said.stderr
    assert "help: mark gate Const in the attribute, not Active" in said.stdout
    assert {name: (tmp_path / name).read_text() for name in files} == files
