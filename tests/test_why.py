"""`analyze why`: every answer is short, agrees with the verdict, and follows real edges."""

import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given

from pydatalog_ir import InputError, files
from pydatalog_ir.explain.evidence import VALUES, Evidence
from pydatalog_ir.explain.paths import steps
from pydatalog_ir.explain.subjects import nodes_of
from pydatalog_ir.explain.why import why_slot, why_value
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.solving import Options, problems
from tests.explaining import (
    CASES,
    COMPILED,
    MODULES,
    chain,
    forward_site,
    need_importer,
    run,
    saved,
)
from tests.oracle.generator import modules

GRAPH = ("flow", "enters", "emerges", "reaches", "slot_input", "slot_output")


def check_path(answer, evidence, graph, function, whole=True):
    """`graph` is from a run with no proofs and none of the rules that explain."""
    path, calls = answer.path, []
    assert all(hop.row in graph[hop.relation] for hop in path)
    assert all(a.ends[1] == b.ends[0] for a, b in pairwise(path))
    assert path[0].ends[0] in {node for own, _, node in graph["slot_input"] if own == function}
    for hop in path:
        if hop.relation == "enters":
            calls.append(hop.row[0])
        elif hop.relation == "emerges" and whole:
            assert calls.pop() == hop.row[0]
        start, end = map(evidence.problem.facts.value_of, hop.ends)
        for step in steps(evidence, hop):
            if step.label == "":
                assert end in step.op.results or end.owner.parent_op() is step.op
            elif start is not None and step.label in ("passed", "returned", "yielded"):
                assert start in step.op.operands
            elif start is not None and step.label == "stored":
                assert any(start in (*op.operands, *op.results) for op in step.op.walk())
    if whole:
        assert not calls
        assert path[-1].ends[1] in {n for own, _, n in graph["slot_output"] if own == function}
        told = iter([step.op for hop in path for step in steps(evidence, hop)])
        shown = [row for row in answer.rows(evidence.names.debug) if not isinstance(row, int)]
        assert all(any(row.op is op for op in told) for row in shown[1:])


def check_lines(lines, source):
    assert 2 <= len(lines) <= 25
    text = source.text.split("\n")
    for line in lines:
        if quoted := re.fullmatch(r"[a-z ]* (\d+) \| (.*)", line):
            assert " ".join(text[int(quoted[1]) - source.first_line].split()).startswith(
                quoted[2][:12]
            )


def check_every_slot(source):
    for problem in problems(source, Options()):
        evidence = Evidence(problem)
        findings = evidence.findings
        graph = {name: set(rows) for name, rows in problem.solve(GRAPH).items()}
        for number, (site, report) in enumerate(zip(problem.sites, findings.sites, strict=True)):
            for (slot, _), verdict in zip(site.slots(), report.args + report.rets, strict=True):
                answer = why_slot(evidence, number, slot)
                lines = list(answer.lines(findings.names.debug))
                check_lines(lines, source)
                if verdict.before != verdict.after:
                    assert f"can be {verdict.after}, not {verdict.before}: " in lines[0]
                elif not verdict.before.startswith("const"):
                    assert f"stays {verdict.after}: " in lines[0]
                if ("useful",) in evidence.rows("kept_for", number, slot):
                    assert answer.path
                if answer.path:
                    check_path(answer, evidence, graph, evidence.functions[number])


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.name)
def test_every_slot(path):
    need_importer(path)
    check_every_slot(files.load(path))


@given(modules())
def test_every_slot_of_a_generated_module(text):
    check_every_slot(MlirSource(text, "<generated>"))


@given(modules())
def test_values_of_a_generated_module(text):
    (problem,) = problems(MlirSource(text, "<generated>"), Options())
    evidence = Evidence(problem, VALUES, nodes_of(problem.facts, problem.facts.values[-1]))
    graph = {name: set(rows) for name, rows in problem.solve([*GRAPH, "active"]).items()}
    for value in problem.facts.values:
        answer = why_value(evidence, 0, value)
        rows = {(0, node) for node in nodes_of(problem.facts, value)}
        assert (" is active" in answer.headline) == bool(rows & graph["active"])
        assert len(list(answer.lines(evidence.names.debug))) <= 25
        if answer.path:
            check_path(answer, evidence, graph, evidence.functions[0], whole=False)


def labels(output):
    """The label and the place of each quoted line."""
    return re.findall(r"(?m)^  ([a-z ]*?) +(\S+) \| ", output)


def test_a_lost_derivative():
    output = run("why", CASES / "pitfall-const-scratch-buffer.mlir", "speed")
    path = [
        ("input", "6"),
        ("", "8"),
        ("lost", "9"),
        ("loaded", "10"),
        ("", "11"),
        ("output", "12"),
    ]
    assert labels(output) == path
    assert "help: mark %work dup" in output


@pytest.mark.parametrize(
    ("case", "slot", "label"),
    [
        ("memory-overwrite-kills", "y", ("overwritten", "6")),
        ("memory-dup-read-only", "b", ("compared", "7")),
        ("memory-dup-overwritten", "a", ("written", "6")),
        ("control-unreachable-return", "y", ("never runs", "6")),
        ("control-block-arguments", "z", ("unused", "4")),
        ("call-public-helper", "y", ("call", "10")),
        ("call-helper-two-contexts", "ret2", ("const", "9")),
        ("pitfall-blas-operand-const-or-dup", "preset", ("mixed", "17")),
        ("pitfall-blas-operand-const-or-dup", "%size", ("compared", "16")),
        ("pitfall-const-buffer-returned-as-dup", "ret0", ("site", "11")),
    ],
)
def test_the_telling_line(case, slot, label):
    assert label in labels(run("why", CASES / f"{case}.mlir", slot))


def test_lines_and_names_of_the_c_program():
    output = run("why", COMPILED / "nbody-energy.mlir", "cutoff")
    assert "compared  nbody-energy.c:38 | if (r2 > cutoff * cutoff)" in output
    assert "double cutoff" in output


POINTERS = """func.func @f(%a: !llvm.ptr, %b: !llvm.ptr, %x: f64, %c: i1) -> f64 {{
  {}
}}"""


@pytest.mark.parametrize(
    ("body", "slot", "words"),
    [
        ("llvm.store %a, %b : !llvm.ptr, !llvm.ptr\n return %x : f64", "a", "its address reaches"),
        (
            "%p = llvm.select %c, %a, %b : i1, !llvm.ptr\n %v = llvm.load %p : !llvm.ptr -> f64\n"
            "%t = arith.cmpf olt, %v, %x : f64\n %r = llvm.load %b : !llvm.ptr -> f64\n"
            "return %r : f64",
            "a",
            "const would mix them",
        ),
    ],
)
def test_a_pointer_that_is_not_read(body, slot, words, tmp_path):
    site = forward_site("@f", "dup !llvm.ptr", "dup !llvm.ptr", "dup f64", "const i1")
    output = run("why", saved(tmp_path, POINTERS.format(body) + site), slot)
    assert words in output
    assert labels(output)[-1][1] == "2"


def test_an_alias_is_named_as_an_assumption(tmp_path):
    body = (
        "llvm.store %x, %a : f64, !llvm.ptr\n %r = llvm.load %b : !llvm.ptr -> f64\nreturn %r : f64"
    )
    site = forward_site("@f", "const !llvm.ptr", "const !llvm.ptr", "dup f64", "const i1")
    assert "only if two pointers alias" in run(
        "why", saved(tmp_path, POINTERS.format(body) + site), "x"
    )
    longer = """%s = llvm.load %a : !llvm.ptr -> f64
    %t = math.sin %s : f64
    %u = arith.addf %r, %t : f64
    return %u"""
    both = POINTERS.format(body.replace("return %r", longer))
    assert "alias" not in run("why", saved(tmp_path, both + site), "x")


def test_a_model_settles_an_assumption(tmp_path):
    case = CASES / "call-external-writes-buffer.mlir"
    before = run("why", case, "x")
    assert ("assumed", "8") in labels(before)
    assert 'copies("@mystery_fill", "args", "unknown").' in before
    rules = saved(tmp_path, 'flows("@mystery_fill", "arg1", "*arg0").', "mine.dl")
    after = run("why", case, "x", "--rules", rules, "--proof")
    assert "assum" not in after.replace(str(tmp_path), "")
    assert ("stored", "8") in labels(after)
    assert f'flows("@mystery_fill", "arg1", "*arg0")  by {rules}:1' in after


def test_a_path_around_an_unknown_call_is_preferred(tmp_path):
    text = """func.func private @g(f64) -> f64
    func.func @f(%x: f64) -> f64 {
      %short = func.call @g(%x) : (f64) -> f64
      %a = math.sin %x : f64
      %b = math.sin %a : f64
      %c = math.sin %b : f64
      %r = arith.addf %short, %c : f64
      return %r : f64
    }"""
    output = run("why", saved(tmp_path, text + forward_site("@f", "dup f64")), "x")
    assert [line for _, line in labels(output)] == ["2", "4", "5", "6", "7", "8"]


def test_a_long_path_is_folded(tmp_path):
    output = run("why", saved(tmp_path, chain(3000)), "0", "--proof").partition("\n\n")[0]
    folded = sum(int(n.replace(",", "")) for n in re.findall(r"([\d,]+) more lines", output))
    assert folded + sum(place != "..." for _, place in labels(output)) == 3002
    assert len(output.splitlines()) <= 25


def test_nested_calls_neither_recurse_nor_multiply(tmp_path):
    depth = 1200
    text = "".join(
        f"""func.func @f{n}(%x: f64) -> f64 {{
          %a = func.call @f{n + 1}(%x) : (f64) -> f64
          %b = func.call @f{n + 1}(%a) : (f64) -> f64
          return %b : f64
        }}\n"""
        for n in range(depth)
    )
    text += f"func.func @f{depth}(%x: f64) -> f64 {{\n return %x : f64\n}}"
    check_every_slot(MlirSource(text + forward_site("@f0", "dup f64"), "<deep>"))


def test_a_demotion_of_a_later_round(tmp_path):
    text = """func.func @g(%x: f64, %p: memref<f64>) -> f64 {
      return %x : f64
    }
    func.func @f(%x: f64, %p: memref<f64>, %dp: memref<f64>) -> f64 {
      %r, %d = enzyme.fwddiff @g(%x, %x, %p, %dp) {
        activity = [#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_dup>],
        ret_activity = [#enzyme<activity enzyme_dup>]
      } : (f64, f64, memref<f64>, memref<f64>) -> (f64, f64)
      return %d : f64
    }""" + forward_site("@f", "dup f64", "dup memref<f64>", "dup memref<f64>")
    check_every_slot(MlirSource(text, "<nested>"))
    output = run("why", saved(tmp_path, text), "dp", "--site", "f")
    assert "can be const, not dup" in output


def test_a_demotion_that_took_cloning_has_its_lines():
    output = run("why", Path(__file__).parent / "cases" / "rule-targets-by-caller.mlir", "y")
    assert "can be const, not active: only rounded" in output
    assert "rounded" in dict(labels(output))


def test_a_value_of_a_cloned_function_is_active_if_it_is_in_any_copy():
    output = run("why", CASES / "rule-targets-by-caller.mlir", "%once")
    assert output.startswith("%once is active: it depends on %x")


def test_no_dataflow():
    output = run("why", CASES / "scalar-compare-only.mlir", "1", "--no-dataflow")
    assert "for --no-dataflow" in output.splitlines()[0]


def test_spellings_of_a_slot_and_a_site():
    case = CASES / "rewrite-nested-sites.mlir"
    asked = [("y", "1"), ("%y", "f"), ("2", "@f"), ("arg2", ":19")]
    (output,) = {run("why", case, slot, "--site", site) for slot, site in asked}
    assert output.startswith("%y (arg2) of @f ")
    assert run("why", case, "@square:%r", "--site", "1") == run("why", case, "%r:6", "--site", "1")


@pytest.mark.parametrize(
    ("path", "arguments", "words"),
    [
        (CASES / "pitfall-const-scratch-buffer.mlir", ["sped"], "did you mean %speed?"),
        (CASES / "pitfall-const-scratch-buffer.mlir", ["arg9"], "%speed, %work and ret0"),
        (CASES / "pitfall-const-scratch-buffer.mlir", [""], "has no argument"),
        (CASES / "rewrite-nested-sites.mlir", ["x"], "--site 0 (@square on line 11) or 1"),
        (CASES / "rewrite-nested-sites.mlir", ["x", "--site", "7"], "there is no site 7"),
        (COMPILED / "nbody-energy.mlir", ["r2"], "ask for %57:234 or %73:259"),
    ],
)
def test_a_bad_question(path, arguments, words):
    with pytest.raises(InputError) as error:
        run("why", path, *arguments)
    assert words in str(error.value)
