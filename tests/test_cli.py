"""The command line, as a process."""

import json
import os
import resource

import pytest

import pydatalog_ir
from pydatalog_ir import limits
from tests.tools import COMPILED, TESTS, analyze, limited, tool

EXAMPLE = TESTS.parent / "examples" / "spring.mlir"
TEXT = EXAMPLE.read_text()


def test_json_is_the_python_report():
    run = analyze(EXAMPLE, "--json")
    assert json.loads(run.stdout) == pydatalog_ir.analyze(EXAMPLE).to_json()
    assert [s["after"] for s in json.loads(run.stdout)["sites"][0]["args"]] == [
        *("active", "active", "const", "const")
    ]


def test_the_readme_shows_what_its_command_prints():
    tool("clang")
    run = analyze("examples/spring.c", cwd=TESTS.parent)
    assert run.stdout.strip() in (TESTS.parent / "README.md").read_text()
    assert "\x1b" not in run.stdout


def test_check():
    assert analyze(EXAMPLE, "--check").returncode == 1
    assert analyze("-", "--check", input=pydatalog_ir.optimize(TEXT)).returncode == 0


def test_function():
    run = analyze(EXAMPLE, "--json", "--function", "energy", "--activity", "const,active,const,dup")
    after = [slot["after"] for slot in json.loads(run.stdout)["sites"][0]["args"]]
    assert after == ["const", "active", "const", "const"]
    assert "did you mean energy" in analyze(EXAMPLE, "--function", "enrgy").stderr


def test_function_in_a_split_file():
    text = f"func.func private @other()\n// -----\n{TEXT}"
    report = pydatalog_ir.analyze(text, function="energy", split_input_file=True)
    assert [(site.callee, site.line) for site in report.sites] == [("energy", 4)]


def test_tags_take_every_function():
    text = """
    func.func @f(%x: f64 {enzyme.tag = "x"}, %c: f64 {enzyme.const, enzyme.tag = "c"}) -> f64 {
      %cell = memref.alloca() {tag = "cell"} : memref<f64>
      %idle = memref.alloca() {tag = "idle"} : memref<f64>
      memref.store %x, %cell[] {tag = "store"} : memref<f64>
      memref.store %c, %idle[] : memref<f64>
      %dead = arith.negf %x {tag = "dead"} : f64
      %r = memref.load %cell[] {tag = "r"} : memref<f64>
      return %r : f64
    }
    // -----
    func.func @g() {
      return
    }
    """
    assert analyze("tags", "-", "--split-input-file", input=text).stdout.splitlines() == [
        *("@f:", '  "x": Active', '  "c": Constant', '  "cell": Active', '  "idle": Constant'),
        *('  "store": Active', '  "dead": Constant', '  "r": Active', "@g:"),
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"ML\xefR\x0dMLIR22", ":1:1: error: this is MLIR bytecode"),
        (b"// fine\n// caf\xe9\n", ":2:7: error: this is not UTF-8"),
        (TEXT.encode()[:300], "error: "),
        (None, ":1:1: error: cannot read this: Is a directory"),
    ],
)
def test_bad_input_leaves_the_output_alone(tmp_path, content, words):
    given, output = tmp_path / "in.mlir", tmp_path / "out.mlir"
    given.mkdir() if content is None else given.write_bytes(content)
    output.write_text("old")
    run = analyze("opt", given, "-o", output)
    assert (run.returncode, run.stdout, output.read_text()) == (2, "", "old")
    assert run.stderr.startswith(str(given))
    assert words in run.stderr
    assert len(run.stderr.splitlines()) <= 3


def test_an_empty_file_has_no_site():
    assert analyze("opt", "-", input="").returncode == 0
    assert json.loads(analyze("-", "--json", input="").stdout)["sites"] == []


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (huge := tmp_path / "huge.mlir").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    run = analyze(huge, preexec_fn=limited(resource.RLIMIT_AS, 400 << 20))
    assert run.returncode == 2
    assert "over the limit" in run.stderr


def test_neither_the_cache_nor_the_hash_seed_changes_the_output(tmp_path):
    def report(cache, seed):
        environment = {**os.environ, "XDG_CACHE_HOME": str(cache), "PYTHONHASHSEED": seed}
        return analyze(COMPILED[-1], env=environment).stdout

    first = report(tmp_path, "1")
    entries = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert entries
    for path in entries:
        path.write_bytes(path.read_bytes()[:-9] + b"corrupted")
    assert "const" in first
    assert report(tmp_path, "2") == first
    assert report(entries[0] / "unwritable", "3") == first
