"""The real Enzyme gives the same numbers before and after a rewrite."""

import subprocess
from collections import Counter

import pytest

import pydatalog_ir
from tests.judge import batches, builds, forms, tuning
from tests.judge.survey import BATCH, LEVELS, judge
from tests.tools import LONG, TESTS, compiled, tool

BATCHES = 100 if LONG else 2


@pytest.fixture(autouse=True)
def enzyme():
    builds.require("wheel")


@pytest.mark.parametrize("batch", range(BATCHES))
def test_generated_programs_keep_their_gradients(batch):
    tally, faults = judge(range(batch * BATCH, (batch + 1) * BATCH), LEVELS[batch % len(LEVELS)])
    assert faults == []
    assert tally["compared, with a demotion"] > BATCH // 5


@pytest.mark.parametrize("language", ["LLVM", "MLIR", "generic MLIR"])
def test_a_call_keeps_its_result(language, tmp_path):
    module, out = compiled(TESTS / "llvm" / "results.cpp", tmp_path, "-O0"), tmp_path / "out.ll"
    if language == "LLVM":
        out.write_text(pydatalog_ir.optimize(module))
    else:
        translate = tool("mlir-translate")
        options = ["--import-llvm", *["--mlir-print-op-generic"] * (language != "MLIR")]
        text = subprocess.check_output([translate, *options, module], text=True)
        command = [translate, "--mlir-to-llvmir", "-o", out]
        subprocess.run(command, input=pydatalog_ir.optimize(text), text=True, check=True)
    sites = pydatalog_ir.analyze(out).sites
    assert all(slot.before == slot.after for site in sites for slot in site.args + site.rets)
    before, after = batches.enzyme(module), batches.enzyme(out)
    assert before.stdout == "2 0 3 2 0 0 6 9 0 6 0 2 0 0 6 6 0 2 0 6 12 left\n", before.stderr
    assert after.stdout == before.stdout, after.stderr


@pytest.mark.parametrize("batch", range(BATCHES))
def test_generated_callers_print_the_same_once_tuned(batch):
    seeds = range(batch * BATCH, (batch + 1) * BATCH)
    tally, faults = tuning.judge(seeds, LEVELS[batch % len(LEVELS)])
    assert faults == []
    assert tally["compared, with const"] > BATCH // 5
    assert tally["compared, with apart"] > 0


@pytest.mark.parametrize("enzyme", builds.ENZYMES)
def test_generated_forms_print_what_the_users_build_does(enzyme):
    builds.require(enzyme)
    tally = Counter()
    for batch in range(BATCHES):
        counts, faults = builds.judge_batch(enzyme, batch)
        assert faults == []
        tally += counts
    assert tally["the same numbers"] > BATCHES * builds.BATCH * 0.8
    assert [kind for kind in builds.MARKS if not tally[f"marks: {kind}"]] == []


@pytest.mark.parametrize("enzyme", builds.ENZYMES if LONG else ["opt"])
@pytest.mark.parametrize("program", forms.adversaries(), ids=lambda program: program.number)
def test_a_program_that_was_written_to_break_tune(program, enzyme):
    """Each is built alone, since a thread or an unknown call in one would cost the others marks."""
    builds.require(enzyme)
    tally, faults = builds.judge(enzyme, [program], "-O2", "tune, two files")
    if not tally:
        pytest.skip("this Enzyme does not take the program")
    assert faults == []
