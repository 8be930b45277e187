"""Julia functions, from their own file."""

import json
import os
import re
import shlex
import subprocess

import pytest

from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.report.build import WANTED, build_report
from pydatalog_ir.solving import Options, Problem, settle
from tests.tools import ANALYZE, TESTS, analyze, tool

FUNCTIONS = TESTS / "julia" / "functions.jl"
MIXED = ("view_in_broadcast", "comprehension", "beside_a_fresh_array", "chosen_within_base")
WARNED = {
    "through_global": "active-into-const",
    "through_variable": "active-into-const",
    "through_any": "unknown-call",
    "through_catch": "unknown-call",
}


@pytest.fixture(autouse=True)
def julia():
    return tool("julia")


def report(folder, name, activity=None):
    source = MlirSource((folder / f"{name}.mlir").read_text(), name)
    source.language, source.root = "julia", name
    problem = Problem.of(source, Options(function=name, activity=activity))
    return build_report(name, [settle(problem, WANTED)])


def test_an_argument_is_const_just_if_no_output_moves_with_it(julia, tmp_path):
    """One test, since starting Julia and compiling the translator take longer than any case."""
    command = [julia, "--startup-file=no", "-O0", FUNCTIONS.with_name("oracle.jl"), tmp_path]
    cases = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    assert len(cases) == FUNCTIONS.read_text().count("\ncase(")
    for name, *moves in cases:
        found = report(tmp_path, name)
        assert ["0" if slot.after == "const" else "1" for slot in found.sites[0].args] == moves, (
            name
        )
        assert {warning.code for warning in found.warnings} == {WARNED.get(name)} - {None}, name
    lines = FUNCTIONS.read_text().splitlines()
    for name in MIXED:
        (warning,) = report(tmp_path, name, ["dup", "dup", "const"]).warnings
        assert warning.origin.file.endswith("functions.jl"), name
        assert lines[warning.line - 1].endswith("# mixed"), name
        assert "Duplicated(c, make_zero(c))" in warning.help
        assert "set_runtime_activity" in warning.help
    assert report(tmp_path, "whole_arrays", ["dup", "dup", "const"]).warnings == []


def test_the_files_project_and_a_callable_struct(tmp_path):
    package = tmp_path / "Layers"
    (package / "src").mkdir(parents=True)
    (package / "Project.toml").write_text(
        'name = "Layers"\nuuid = "5d1c4a0e-3b0f-4c55-9a55-0c6f0b6b7a11"'
    )
    (package / "src" / "Layers.jl").write_text(
        "__precompile__(false)\nmodule Layers\nstruct Gain; k::Float64; end\n"
        "(gain::Gain)(x, gate) = gate[1] > 0 ? gain.k * x : 0.0\nend"
    )
    (file := package / "it's $(odd).jl").write_text(
        'using Layers\nprintln("noise")\ng = Layers.Gain(2)'
    )
    done = analyze(file, "--function", "g", "--types", "Float64, Vector{Float64}")
    assert "noise" not in done.stdout
    assert "arg0  g     active\n" in done.stdout, done.stderr
    assert "help: pass Const(gate), not Duplicated" in done.stdout


RULES = """
module EnzymeRules
struct Const{{T}} end
function augmented_primal end
end
{} stair(x) = floor(x)
EnzymeRules.augmented_primal(config, ::EnzymeRules.Const{{typeof(stair)}}, T, x) = nothing
helper(x) = stair(x)
loss(x, y) = helper(x) * (y > 0)
"""


@pytest.mark.parametrize(
    ("mark", "y", "help"), [("", "active", "@noinline"), ("@noinline", "const", "rule")]
)
def test_a_custom_rule_may_pass_what_its_body_cuts(mark, y, help, tmp_path):
    (file := tmp_path / "rule.jl").write_text(RULES.format(mark))
    done = analyze(file, "--function", "loss", "--types", "Float64, Float64", "--json")
    found = json.loads(done.stdout)
    assert [slot["after"] for slot in found["sites"][0]["args"]] == ["active", y]
    assert help in found["warnings"][0]["help"]


@pytest.mark.parametrize(
    ("text", "types", "start"),
    [
        (
            "f(x) = x\n\nf(undefined)",
            "Float64",
            "3:1: error: UndefVarError: `undefined` not defined",
        ),
        ("f(x) = x\ng(x = [1,\n", "Float64", "2:1: error: ParseError"),
        ("f(x) = x", "Float64, Int", "1:1: error: f has no method for (Float64, Int64)"),
        ("f(x) = x", "Vector", "1:1: error: in --types: Vector is not a concrete type"),
        ("\nf(x) = x.missing", "Float64", "2:1: error: f always throws for (Float64)"),
        ("exit()", "Float64", "1:1: error: julia ended before it got to f"),
    ],
)
def test_a_fault_is_shown_at_its_line(text, types, start, tmp_path):
    (tmp_path / "bad.jl").write_text(text)
    done = analyze("bad.jl", "--function", "f", "--types", types, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"bad.jl:{start}"), done.stderr


def test_the_sites_of_a_script_are_its_calls():
    script = FUNCTIONS.with_name("script.jl")
    stated = [words.split() for words in re.findall(r"(?m)\S  # (.*)", script.read_text())]
    done = analyze(script, "--json")
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    found = [[site["mode"], *(slot["after"] for slot in site["args"])] for site in report["sites"]]
    assert found == [[word for word in words if "-" not in word] for words in stated]
    codes = [word for words in stated for word in words if "-" in word]
    assert sorted(warning["code"] for warning in report["warnings"]) == sorted(codes)


def test_a_result_that_is_no_float_is_named_in_julias_terms(tmp_path):
    (file := tmp_path / "both.jl").write_text("both(x) = (x[1], 2 .* x)")
    options = ["--function", "both", "--types", "Vector{Float64}", "--ret-activity", "Active"]
    assert "is a Tuple{Float64, Vector{Float64}}" in analyze(file, *options).stderr


def test_forward_mode_through_blas_gets_no_advice_of_runtime_activity(tmp_path):
    (file := tmp_path / "blas.jl").write_text(
        "using LinearAlgebra\nf(x, c) = BLAS.nrm2(x[1] > 0 ? x : c)"
    )
    options = ["--types", "Vector{Float64}, Vector{Float64}", "--activity", "Duplicated,Const"]
    said = analyze(file, "--function", "f", "--mode", "forward", *options).stdout
    assert "Enzyme refuses runtime activity in dnrm2" in said
    assert "help: pass Duplicated(c, make_zero(c))\n" in said


def test_the_macro_in_a_running_julia(julia, tmp_path):
    (launcher := tmp_path / "analyze").write_text(f'#!/bin/sh\nexec {shlex.join(ANALYZE)} "$@"\n')
    launcher.chmod(0o755)
    package = TESTS.parent / "julia" / "PydatalogIR" / "src" / "PydatalogIR.jl"
    session = f"""include("{package}"); include("{FUNCTIONS.with_name("double.jl")}")
    using .PydatalogIR, .EnzymeCore
    f(x, gate) = gate > 0 ? x : 0.0
    @activity autodiff(Reverse, f, Active(1.0), Active(2.0))
    @activity gradient(Reverse, f, 1.0, 2.0) "x"
    """
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    said = subprocess.check_output([julia, "-O0", "-e", session], text=True, env=environment)
    assert "help: pass Const(gate), not Active" in said
    assert "x (arg0) of f stays active" in said
