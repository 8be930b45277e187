"""Every engine gives the same report."""

import shutil
import subprocess
import zlib

import pytest

import pydatalog_ir
from pydatalog_ir import files
from pydatalog_ir.rulesets.loading import builtin_rules, load_rules
from pydatalog_ir.solving import Options, Problem
from tests.compare import CORE, disagreements
from tests.tools import CASES, COMPILED, LONG, TESTS

READABLE = [case for case in CASES if "// expect-error" not in case.read_text()]
# pyDatalog takes seconds for each case, so the quick profile gives it about one in eight.
FOR_PYDATALOG = [case for case in READABLE if LONG or zlib.crc32(case.name.encode()) % 16 == 0]

needs_souffle = pytest.mark.skipif(not shutil.which("souffle"), reason="souffle is not on PATH")


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def report(module, **choices):
    return pydatalog_ir.analyze(module, **choices).to_json()


@each((READABLE + COMPILED)[:: 1 if LONG else 2])
def test_imperative(path):
    assert report(path, engine="imperative") == report(path)
    for rules in (CORE, load_rules()):
        assert disagreements(Problem.of(files.load(path), Options()), rules) == []


@needs_souffle
@each(READABLE + COMPILED)
def test_souffle(path):
    assert report(path, engine="souffle") == report(path)


@needs_souffle
@each(READABLE + COMPILED)
def test_souffle_on_the_core_alone(path):
    def demoted(engine):
        problem = Problem.of(files.load(path), Options(engine=engine))
        problem.rules = CORE
        return set(problem.solve(["demoted"])["demoted"])

    assert demoted("souffle") == demoted("embedded")


@each(FOR_PYDATALOG)
def test_pydatalog(path):
    assert report(path, engine="pydatalog") == report(path)


@needs_souffle
@pytest.mark.parametrize("name", ["core.dl", "analysis.dl", "tune.dl"])
def test_the_rules_load_in_souffle_with_no_warning(name):
    rules = builtin_rules().with_name(name)
    command = ["souffle", "--no-preprocessor", "--show=precedence-graph-text", rules]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_imperative_engine_follows_a_users_model(tmp_path):
    case = TESTS / "cases" / "call-external-unknown.mlir"
    (name,) = (
        name for (name,) in Problem.of(files.load(case), Options()).facts.relations["declared"]
    )
    (tmp_path / "model.dl").write_text(f'inert("{name}").')
    modelled = report(case, engine="imperative", rules=[tmp_path])
    assert modelled == report(case, rules=[tmp_path])
    assert modelled["sites"] != report(case)["sites"]


def test_the_imperative_engine_follows_a_chain_of_calls_deeper_than_the_stack():
    depth = 1500
    head = "func.func private @f{}(%x: f64, %y: f64) -> f64 {{"
    parts = [
        f"""{head.format(n)}
  %r = func.call @f{n + 1}(%x, %y) : (f64, f64) -> f64
  return %r : f64
}}"""
        for n in range(depth)
    ]
    text = "\n".join([*parts, head.format(depth), "  return %y : f64", "}"])
    (site,) = report(text, engine="imperative", function="f0")["sites"]
    assert [slot["after"] for slot in site["args"]] == ["const", "active"]
