"""LLVM IR is read with its lines, its names and Enzyme's marks, and its calls are sites.

A file in `llvm/` has a line `site: ARGS ; RESULTS` above each site, where `dup>const` is a
demotion. The expectations are model-labelled.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pydatalog_ir
from pydatalog_ir import InputError, files
from pydatalog_ir.llvm import toolchain
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.report.debuginfo import DebugInfo
from tests.tools import VERSIONS, tool, use_only

DATA = Path(__file__).parent / "llvm"
COMPILED = Path(__file__).parent / "programs" / "compiled"
ANALYZE = Path(sys.executable).with_name("analyze")
COMPILERS = {".c": "clang", ".cpp": "clang", ".f90": "flang", ".rs": "rustc"}
SOURCES = sorted(path for path in DATA.iterdir() if path.suffix in COMPILERS)

pytestmark = pytest.mark.skipif(not toolchain.newest().loaded(), reason="needs libLLVM")


def run(name, *arguments, folder):
    subprocess.run([tool(name), *arguments], cwd=folder, check=True, timeout=120)


def compiled(source, level, debug, folder):
    if source.suffix == ".rs":
        options = [f"-Copt-level={level}", "--crate-type=lib", "--emit=llvm-ir"]
    else:
        options = [f"-O{level}", "-S", "-emit-llvm", "-w"]
    output = folder / "program.ll"
    run(COMPILERS[source.suffix], *options, *["-g"] * debug, source, "-o", output, folder=folder)
    return output


def verdicts(report):
    def slots(listed):
        return [">".join(dict.fromkeys((slot["before"], slot["after"]))) for slot in listed]

    return [(slots(site["args"]), slots(site["rets"])) for site in report["sites"]]


def expected(path):
    lines = re.findall(r" site: (.*);(.*)", path.read_text())
    return [tuple(re.findall(r"[\w>]+", side) for side in line) for line in lines]


def analyzed(path):
    return verdicts(pydatalog_ir.analyze(path).to_json())


def refusal(text, tmp_path):
    (path := tmp_path / "bad.ll").write_text(text)
    with pytest.raises(InputError) as caught:
        pydatalog_ir.analyze(path)
    assert len(str(caught.value).splitlines()) <= 2
    return caught.value


@pytest.mark.parametrize(("level", "debug"), [(0, False), (0, True), (2, False), (2, True)])
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_compiled_sites(source, level, debug, tmp_path):
    assert analyzed(compiled(source, level, debug, tmp_path)) == expected(source)


@pytest.mark.parametrize("path", sorted(DATA.glob("*.ll")), ids=lambda path: path.name)
def test_written_sites_and_their_lines(path):
    report = pydatalog_ir.analyze(path).to_json()
    assert verdicts(report) == expected(path)
    below = [n + 2 for n, line in enumerate(path.read_text().split("\n")) if " site: " in line]
    assert [site["line"] for site in report["sites"]] == below


@pytest.mark.parametrize("form", ["bitcode file", "bitcode on stdin", "assembly on stdin"])
def test_marks_survive_in_every_form(form, tmp_path):
    path = DATA / "metadata.ll"
    if "bitcode" in form:
        run("llvm-as", path, "-o", path := tmp_path / "module.bc", folder=tmp_path)
    command = [ANALYZE, "-" if "stdin" in form else path, "--json"]
    done = subprocess.run(command, input=path.read_bytes(), capture_output=True, check=True)
    assert verdicts(json.loads(done.stdout)) == expected(DATA / "metadata.ll")


@pytest.mark.parametrize("name", ["nbody-energy.ll", "heat-double-buffer.ll"])
def test_each_instruction_keeps_its_line_and_its_name(name):
    source = files.load(COMPILED / name)
    module = source.read()
    found = {
        (source.name_of(value), source.line_at(op.start).strip())
        for op in module.top.walk()
        for value in op.results
    }
    written = re.findall(r"^  ((%\d+) = (?!phi).*)", (COMPILED / name).read_text(), re.MULTILINE)
    assert len(written) > 50
    assert {(result, line) for line, result in written} <= found


@pytest.mark.parametrize("path", sorted(COMPILED.glob("*.ll")), ids=lambda path: path.stem)
def test_places_are_those_that_mlir_reads(path):
    options = ["--import-llvm", "--mlir-print-debuginfo"]
    plain = subprocess.check_output([tool("mlir-translate"), *options, path])

    def places(source):
        debug = DebugInfo(module := source.read())
        ops = [op for op in module.top.walk() if op.name in ("llvm.call", "llvm.store")]
        return sorted(repr(debug.origin(op)) for op in ops if op.parent_op().name == "llvm.func")

    assert places(files.load(path)) == places(MlirSource(plain.decode(), str(path)))


WITH_DEBUG_INFO = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}'
"""With this, LLVM's parser verifies the module itself, and may abort."""


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("  %y = fadd double %x, %missing\n  ret double %y\n}", 2, "undefined value '%missing'"),
        ("  %y = fmadd double %x\n  ret double %y\n}", 2, "expected instruction opcode"),
        ("  ret double %x\n", 2, "expect"),
        ("  %y = fneg double %z\n  %z = fneg double %x\n  ret double %y\n}", 3, "not dominate"),
        ("  %y = fneg double %y\n  ret double %y\n}\n" + WITH_DEBUG_INFO, 2, "own value"),
    ],
)
def test_a_fault_is_reported_at_its_line(body, line, words, version, tmp_path, monkeypatch):
    use_only(version, tmp_path, monkeypatch)
    error = refusal("define double @f(double %x) {\n" + body, tmp_path)
    assert (error.line, words in error.message) == (line, True), error


@pytest.mark.parametrize(
    ("operands", "words"),
    [
        ("ptr %p, ptr %p, ptr %p", "cannot tell which function"),
        ("ptr @f, ptr %p", "lacks the shadow of arg0"),
        ("ptr @f, ptr %p, ptr %p", "lacks arg1"),
        ("ptr @f, ptr %p, ptr %p, float 1.0, float 1.0", "passes too much"),
        ("ptr @f, ptr %p, ptr %p, float 1.0, ptr @enzyme_const", "passes too much"),
        ("ptr @f, ptr %p, ptr %p, double 1.0", "declare the parameter types"),
        ("ptr @f, i32 0, ptr %p, float 1.0", "has type i32"),
        ('ptr @f, metadata !"enzyme_out", ptr %p, float 1.0', "must be dup or const"),
        ('ptr @f, metadata !"enzyme_dupe", ptr %p', "enzyme_dupe is not supported"),
        ('ptr @f, metadata !"enzyme_width", i32 %n', "positive integer constant"),
        ("ptr @f, ptr %either, ptr %p, float 1.0", "chosen at run time"),
    ],
)
def test_a_call_that_is_not_understood_is_an_error(operands, words, tmp_path):
    text = f"""define void @caller(ptr %p, i32 %n, i1 %c) {{
      %either = select i1 %c, ptr @enzyme_const, ptr @enzyme_dup
      call void (...) @__enzyme_autodiff({operands})
      ret void
    }}
    define void @f(ptr %p, float %x) {{ ret void }}
    declare void @__enzyme_autodiff(...)
    @enzyme_const = external global i32
    @enzyme_dup = external global i32
    """
    error = refusal(text, tmp_path)
    assert (error.line, words in str(error)) == (3, True), error


def test_broken_bitcode(tmp_path):
    (path := tmp_path / "cut.bc").write_bytes(b"BC\xc0\xde" + bytes(40))
    with pytest.raises(InputError, match="cannot read this bitcode"):
        pydatalog_ir.analyze(path)


def test_damaged_bitcode_never_ends_the_process(tmp_path):
    run("llvm-as", DATA / "metadata.ll", "-o", path := tmp_path / "whole.bc", folder=tmp_path)
    whole, refused = path.read_bytes(), 0
    for at in range(40, len(whole), len(whole) // 40):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            pydatalog_ir.analyze(path)
        except InputError as error:
            refused += error.file == str(path)
    assert refused > 10


@pytest.mark.parametrize("path", sorted(DATA.glob("*.ll")), ids=lambda path: path.name)
def test_opt_changes_only_the_calls(path, tmp_path):
    (out := tmp_path / "out.ll").write_text(pydatalog_ir.optimize(path))

    def ops(module):
        functions = files.load(module).read().symbols.values()
        plain = (op for op in functions if not any(e.form.for_enzyme for e in op.walk()))
        return {op.form.defines: [each.name for each in op.walk()] for op in plain}

    assert ops(path).items() <= ops(out).items()
    assert ("*" in path.read_text()) != ("ptr @enzyme_const" in out.read_text())
    assert pydatalog_ir.optimize(out) == out.read_text()


UNUSUAL = {
    "rounding modes": ("return sqrt(x) * (y > 0) - x / 3;", "-frounding-math", "const"),
    "trapping math": ("return fma(x, x, floor(y)) + (float)x;", "-ffp-model=strict", "const"),
    "asm goto": ('asm goto("" :::: out); return x; out: return y;', "", "active"),
    "labels": ("void *to[] = {&&a, &&b}; goto *to[y > 0]; a: return x; b: return 0;", "", "const"),
    "wide integers": ("return x * (((__int128)y << 70 | 1) > ((__int128)1 << 100));", "", "const"),
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", UNUSUAL)
def test_unusual_c(name, version, tmp_path, monkeypatch):
    use_only(version, tmp_path, monkeypatch)
    body, flag, verdict = UNUSUAL[name]
    (path := tmp_path / "f.c").write_text(
        f"#include <math.h>\ndouble f(double x, double y) {{{body}}}"
    )
    report = pydatalog_ir.analyze(path, function="f", flags=["-O1", *flag.split()])
    assert [slot.after for slot in report.sites[0].args] == ["active", verdict]
    assert not (flag and report.warnings)


def test_the_page_shows_llvm_ir(tmp_path):
    command = [ANALYZE, "report", COMPILED / "nbody-energy.ll", "-o", "-"]
    page = subprocess.check_output(command, text=True)
    assert "getelementptr inbounds" in page
    assert "llvm.mlir" not in page
