"""The report as text, JSON and SARIF, and the places and names that it takes from debug info."""

import json
import os
import shutil
import subprocess
import sys

import jsonschema
import pytest
from click.testing import CliRunner

import pydatalog_ir
from pydatalog_ir.cli.commands import analyze
from pydatalog_ir.datalog import Solution
from pydatalog_ir.files import load
from pydatalog_ir.report.build import WANTED, Findings, build_report
from pydatalog_ir.report.sarif import to_sarif
from pydatalog_ir.report.text import warning_lines
from pydatalog_ir.solving import Options, problems, settle
from tests.explaining import (
    CASES,
    COMPILED,
    MODULES,
    TESTS,
    forward_site,
    need_importer,
    run,
    saved,
)

SARIF = jsonschema.Draft4Validator(
    json.loads((TESTS / "data" / "sarif-2.1.0-rtm.5.json").read_text("utf-8"))
)
SPILL = """func.func @f(%x: f64 {x}, %work: memref<f64> {work}) -> f64 {{
  memref.store %x, %work[] : memref<f64> {store}
  return %x : f64
}}"""
SPILL_SITE = forward_site("@f", "dup f64", "const memref<f64>")


def spill(x="", work="", store=""):
    return SPILL.format(x=x, work=work, store=store) + SPILL_SITE


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.name)
def test_every_module(path):
    need_importer(path)
    (outcome,) = (settle(problem, WANTED) for problem in problems(load(path), Options()))
    report = build_report(path.name, [outcome])
    SARIF.validate(to_sarif(report))
    for site in report.sites:
        assert all(bool(v.reason) == (v.before != v.after) for v in site.args + site.rets)
    findings = Findings(outcome)
    for warning in findings.warnings:
        assert 3 <= len(list(warning_lines(warning, findings.names.debug))) <= 10
    backwards = Solution({name: [*outcome.solution[name]][::-1] for name in outcome.solution})
    assert build_report(path.name, [outcome._replace(solution=backwards)]) == report


def test_text(monkeypatch):
    monkeypatch.chdir(CASES)
    assert run(name := "pitfall-const-scratch-buffer.mlir").splitlines()[:10] == [
        f"{name}:15:5: reverse mode, @drag",
        "  arg0  %speed  active",
        "  arg1  %work   const",
        "  ret0          active",
        "  runtime activity: not needed",
        "",
        f"{name}:9:5: warning: the derivative that is written to %work is lost [active-into-const]",
        "    9 | memref.store %sq, %work[%c0] : memref<?xf64>",
        "  note: %work is const at the site on line 15, so it has no shadow",
        "  help: mark %work dup and pass a zeroed buffer beside it; if %work is an output, put its"
        " seed there, such as 1",
    ]


def test_savings():
    output = run(CASES / "rewrite-reverse-all-const.mlir")
    assert "Can be dropped: 1 seed and 1 gradient.\nInactive: 1 of 1 op (100%).\n" in output


def test_mixed_activity():
    report = pydatalog_ir.analyze(CASES / "pitfall-blas-operand-const-or-dup.mlir")
    assert report.sites[0].runtime_activity
    assert [(warning.code, warning.line) for warning in report.warnings] == [("mixed-activity", 17)]


def test_markers_to_change():
    need_importer(path := COMPILED / "nbody-energy.ll")
    output = run(path)
    assert "before arg1 (%1), change enzyme_dup to enzyme_const and drop its shadow" in output
    assert output.count("change enzyme_out to enzyme_const") == 2


def test_one_warning_for_many_sites():
    sites = [SPILL_SITE.replace("@main", f"@main{n}") for n in range(30)]
    (warning,) = pydatalog_ir.analyze(spill() + "".join(sites)).warnings
    assert "at 30 other sites" in warning.notes[0]


@pytest.mark.parametrize("text", ["", "func.func @g() {\n return\n}"])
def test_no_site(text, tmp_path):
    output = run(saved(tmp_path, text))
    assert "there is no autodiff site" in output
    assert "--function" in output
    assert ("has g" in output) == bool(text)


def test_the_users_line_is_quoted(tmp_path):
    saved(tmp_path, "def f(x, work):\n    work[0] = x\n", "model.py")
    aliases = """#library = loc("/opt/site-packages/jax/lax.py":90:4)
    #own = loc("f"("/elsewhere/model.py":2:4 to :15))
    #named = loc("scratch")
    #both = loc(fused["set"(callsite(#library at #own)), #both])
    """
    path = saved(tmp_path, aliases + spill('loc("speed")', "loc(#named)", "loc(#both)"))
    output = run(path)
    assert "/elsewhere/model.py:2:4: warning: the derivative that is written to scratch" in output
    assert "    2 | work[0] = x\n" in output
    assert "arg0  speed" in output
    (result, *_) = json.loads(run(path, "--format", "sarif"))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "file:///elsewhere/model.py"
    assert place["region"]["startLine"] == 2


def test_a_file_outside_the_modules_folder_is_not_read(tmp_path):
    saved(tmp_path, "private words\n", "notes.c")
    (inner := tmp_path / "build").mkdir()
    output = run(saved(inner, spill(store='loc("../notes.c":1:1)')))
    assert "private words" not in output
    assert "| memref.store %x" in output
    assert "compiled from ../notes.c:1:1" in output
    secret = saved(tmp_path, "private words\n", "key.pem")
    (tmp_path / "link.c").symlink_to(secret)
    for path in (secret, tmp_path / "link.c"):
        assert "private words" not in run(saved(inner, spill(store=f'loc("{path}":1:1)')))


def test_long_and_unprintable_text_is_cut(tmp_path):
    store = f'{{note = "{"x" * 5000}"}}'
    text = spill(work='loc("a\\1B[2Jb")').replace("%work[] :", f"%work[] {store} :")
    output = run(saved(tmp_path, text))
    assert "\x1b" not in output
    assert max(len(line) for line in output.splitlines() if "|" in line) <= 100


@pytest.mark.parametrize("name", ["nbody-energy", "ode-callback"])
def test_variable_names(name):
    (site,) = pydatalog_ir.analyze(COMPILED / f"{name}.mlir").sites
    expected = {"nbody-energy": ["s", "o", "order"], "ode-callback": ["start", "rates", "unit"]}
    assert [verdict.name for verdict in site.args[:3]] == expected[name]


def test_debug_info_that_is_written_in_place():
    scope = 'scope = #llvm.di_subprogram<name = "f">'
    variable = f'#llvm.di_local_variable<{scope}, name = "speed", arg = 1>'
    text = f"""llvm.func @f(%x: f64) -> f64 {{
      llvm.intr.dbg.value {variable} = %x : f64 loc("model.jl":3:1)
      llvm.return %x : f64
    }}"""
    (site,) = pydatalog_ir.analyze(text, function="f").sites
    assert site.args[0].name == "speed"


@pytest.mark.parametrize(
    ("symbol", "shown"), [("_ZN3geo4areaEd", "geo::area"), ("_QMgeoParea", "geo::area")]
)
def test_demangling(symbol, shown):
    if symbol.startswith("_Z") and not shutil.which("c++filt"):
        pytest.skip("c++filt is not on PATH")
    text = f"""func.func private @{symbol}(f64) -> f64
    func.func @f(%x: f64) -> f64 {{
      %r = func.call @{symbol}(%x) : (f64) -> f64
      return %r : f64
    }}"""
    (warning,) = pydatalog_ir.analyze(text + forward_site("@f", "dup f64")).warnings
    assert warning.message == f"{shown} has no model"
    assert warning.help.endswith(f'copies("@{symbol}", "unknown", "rets").')


def test_profile():
    result = CliRunner().invoke(analyze, [str(CASES / "memory-memcpy.mlir"), "--json", "--profile"])
    assert json.loads(result.stdout)["version"] == 1
    (*phases, whole), times = (
        [float(line.split()[0]) for line in table.splitlines()[1:]]
        for table in result.stderr.split("\n\n")
    )
    assert sum(phases) == pytest.approx(whole, abs=len(phases))
    assert times == sorted(times, reverse=True)
    assert "shortcuts/labels.dl:" in result.stderr


def test_completion():
    words = {"COMP_WORDS": "analyze model.mlir --for", "COMP_CWORD": "2"}
    environment = {"_ANALYZE_COMPLETE": "bash_complete", **words}
    assert CliRunner().invoke(analyze, env=environment).stdout.split() == ["plain,--format"]


WAITS = """
import sys
from pydatalog_ir.cli.progress import progress
with progress(delay=0):
    sys.stdin.readline()
    print("done")
"""


def test_progress_is_cleared_before_the_output():
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", WAITS]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=terminal, stderr=terminal
    ) as child:
        os.close(terminal)
        seen = os.read(screen, 1000)
        child.stdin.close()
        while not seen.endswith(b"\n"):
            seen += os.read(screen, 1000)
    os.close(screen)
    assert b"analyzing" in seen
    assert seen.endswith(b"\r\x1b[Kdone\r\n")


def test_no_progress_without_a_terminal():
    result = subprocess.run([sys.executable, "-c", WAITS], input=b"", capture_output=True)
    assert (result.stdout.strip(), result.stderr) == (b"done", b"")
