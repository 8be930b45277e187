"""`analyze tune`: what it proves, what it writes, and each way to ask for it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import pydatalog_ir
from pydatalog_ir import files
from tests import tuning
from tests.tools import CASES, LONG, analyze, tool

COMPILED = [source for source in tuning.SOURCES if source.suffix != ".mlir"]
MEMREFS = tuning.FOLDER / "memrefs.mlir"


def named(source):
    return source.name


@pytest.mark.parametrize("source", tuning.SOURCES, ids=named)
def test_a_case_gets_its_items_and_marks(source, tmp_path):
    module, whole_program = tuning.module_of(source, tmp_path)
    found = tuning.described(files.load(module), whole_program)
    assert found == source.with_suffix(".txt").read_text()


@pytest.mark.parametrize("engine", ["imperative", "souffle"])
@pytest.mark.parametrize("source", tuning.SOURCES[:: 1 if LONG else 4], ids=named)
def test_each_engine_tunes_alike(source, engine, tmp_path):
    if engine == "souffle" and not shutil.which("souffle"):
        pytest.skip("souffle is not on PATH")
    module, whole_program = tuning.module_of(source, tmp_path)
    own, other = (
        pydatalog_ir.tune(module, whole_program=whole_program, engine=each)
        for each in ("embedded", engine)
    )
    assert (other.text, other.to_json()) == (own.text, own.to_json())


@pytest.mark.parametrize("source", COMPILED, ids=named)
def test_llvm_takes_the_copies_and_the_originals_are_untouched(source, tmp_path):
    module, whole_program = tuning.module_of(source, tmp_path)
    text = pydatalog_ir.tune(module, whole_program=whole_program).text
    command = [tool("opt"), "-passes=verify", "-disable-output"]
    checked = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
    assert (checked.returncode, checked.stderr) == (0, "")
    originals = [body for body in text.split("\ndefine ")[1:] if ".tuned" not in body.split("(")[0]]
    marks = ("!enzyme_nocache", "!enzyme_inactive")
    assert not any(mark in body.split("\n}")[0] for body in originals for mark in marks)


def test_the_marks_are_where_enzyme_reads_them(tmp_path):
    module, _ = tuning.module_of(tuning.FOLDER / "whole-program.cpp", tmp_path)
    text = pydatalog_ir.tune(module, whole_program=True).text
    copy = text.split("define internal void @_Z7forwardR5Layeri.tuned")[1].split("\n}")[0]
    assert copy.count("!enzyme_inactive") == 1
    assert all(mark in copy for mark in ("ptr noalias", "!enzyme_nocache", "!alias.scope"))
    assert "@_Z7forwardR5Layeri.tuned" not in pydatalog_ir.tune(module).text


def test_bitcode_gives_bitcode(tmp_path):
    module, _ = tuning.module_of(tuning.FOLDER / "unread.c", tmp_path)
    bitcode, out = tmp_path / "in.bc", tmp_path / "out.bc"
    subprocess.run([tool("llvm-as"), module, "-o", bitcode], check=True)
    assert analyze("tune", bitcode, "--whole-program", "-o", out).returncode == 0
    assert b"!enzyme_inactive" in subprocess.check_output([tool("llvm-dis"), out, "-o", "-"])


def test_mlir_gets_a_private_copy_and_fewer_operands():
    text = pydatalog_ir.tune(MEMREFS).text
    assert "func.func private @scale.tuned.0(%x: memref<8xf64> {llvm.noalias}, %w:" in text
    assert "{llvm.noalias, test.note}" in text
    assert "enzyme.autodiff @scale.tuned.0(%x, %dx, %w, %y, %dy)" in text
    assert "func.func @scale(%x: memref<8xf64>, " in text


@pytest.mark.parametrize("case", CASES[::4], ids=named)
def test_tune_does_all_that_opt_does(case):
    if "expect-error" in case.read_text():
        with pytest.raises(pydatalog_ir.InputError):
            pydatalog_ir.tune(case)
        return
    tuned = pydatalog_ir.tune(case)
    written = pydatalog_ir.analyze(tuned.text).sites
    for plain, site, again in zip(
        pydatalog_ir.analyze(case).sites, tuned.sites, written, strict=True
    ):
        slots = site.args + site.rets
        assert [slot.after for slot in slots] == [slot.before for slot in again.args + again.rets]
        for old, new in zip(plain.args + plain.rets, slots, strict=True):
            assert new.after.startswith("const") or not old.after.startswith("const")


def test_the_json_is_that_of_the_python_interface():
    printed = json.loads(analyze("tune", MEMREFS, "--json").stdout)
    assert printed == pydatalog_ir.tune(MEMREFS).to_json()
    kinds = [item["kind"] for item in printed["sites"][0]["items"]]
    assert kinds == ["const", "noneed", "apart"]


def test_why_explains_an_item_and_a_slot_that_stays():
    proof = analyze("why", MEMREFS, "1", "--tune", "--proof").stdout
    assert proof.startswith("%w can be const, not dup: its gradient is never read")
    assert "dropped(" in proof
    assert "memref.load %dx[%c0]" in analyze("why", MEMREFS, "x", "--tune").stdout
    assert "there is no item 9" in analyze("why", MEMREFS, "9", "--tune").stderr


def test_the_page_lists_the_items():
    assert "its gradient is never read" in analyze("report", MEMREFS, "--tune", "-o", "-").stdout


def test_the_report_points_to_tune_only_where_it_may_help():
    assert analyze(MEMREFS).stdout.endswith(f"analyze tune {MEMREFS}\n")
    assert "tune" not in analyze(Path("examples/spring.mlir").resolve()).stdout.splitlines()[-1]
