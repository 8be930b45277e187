"""`analyze cc` builds what the compiler does, with warnings and a tuned derivative."""

import os
import subprocess
from pathlib import Path

import pytest

from pydatalog_ir import files
from pydatalog_ir.frontends.archives import has_bitcode
from pydatalog_ir.launcher import pool
from pydatalog_ir.launcher.jobs import Job
from pydatalog_ir.tuning.phrases import accessed, trips
from tests.judge import builds
from tests.tools import ANALYZE, TESTS, analyze, plug_in, tool

EXAMPLES = TESTS.parent / "examples"
HEADER = "extern int enzyme_const;\nvoid __enzyme_autodiff(void *, ...);\n"
KERNEL = """void kernel(const double *x, const double *w, double *y, int n) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) y[i] += w[j] * x[j] * x[i];
}
"""
MAIN = """#include <stdio.h>
#include "enzyme.h"
void kernel(const double *, const double *, double *, int);
int main(int n, char **words) {
  double x[] = {1, 2}, dx[2] = {0}, w[] = {3, 4}, dw[2] = {0}, y[2] = {0}, dy[] = {1, 1};
  __enzyme_autodiff(kernel, x, dx, w, dw, y, dy, enzyme_const, n + 1);
  printf("%g %g", dx[0], dx[1]);
}
"""
runs_enzyme = pytest.mark.parametrize("clang", ["plug-in"], indirect=True)
"""The other Enzyme loads into clang, and then does nothing."""


@pytest.fixture(params=["opt", "plug-in"])
def clang(request, tmp_path, monkeypatch):
    """A compiler's command with Enzyme, in a folder that has a small project."""
    builds.require(request.param)
    kind = builds.ENZYMES[request.param]
    loading = "-fplugin" if kind is builds.PlugIn else "-fpass-plugin"
    monkeypatch.chdir(tmp_path)
    for name, text in {"enzyme.h": HEADER, "kernel.c": KERNEL, "main.c": MAIN}.items():
        Path(name).write_text(text)
    Path("both.c").write_text(MAIN + KERNEL)
    return [f"clang-{kind.version}", "-O2", f"{loading}={os.environ[kind.variable]}"]


def printed(program):
    return subprocess.check_output([f"./{program}"], text=True)


@runs_enzyme
def test_a_site_is_tuned_and_the_side_files_are_the_compilers(clang):
    command = [*clang, "-MD", "-MF", "a b.d", "both.c", "-o", "a b"]
    subprocess.run(command, check=True)
    wanted = printed("a b"), Path("a b.d").read_text(), sorted(Path().iterdir())
    done = analyze("cc", "--verbose", *command)
    assert "w can be const" in done.stderr
    assert "not tuned" not in done.stderr
    assert (printed("a b"), Path("a b.d").read_text(), sorted(Path().iterdir())) == wanted
    assert wanted[0] == "20 23"
    assert analyze("cc", *command).stderr == ""


@pytest.mark.parametrize("debug", [[], ["-g"]])
def test_there_is_debug_info_only_if_it_is_asked_for(clang, debug):
    Path("flags").write_text(" ".join([*clang[1:], *debug]))
    assert "can be const" in analyze("cc", "--verbose", clang[0], "@flags", "-c", "both.c").stderr
    assert (b".debug_info" in Path("both.o").read_bytes()) == bool(debug)


@pytest.mark.parametrize(
    ("switches", "arguments"),
    [
        ([], ["kernel.c", "-include", "enzyme.h"]),
        (["--warn-only"], ["both.c"]),
        ([], ["both.c", "-O0"]),
        ([], ["both.c", "-fsanitize=shift"]),
        ([], ["both.c", "-S"]),
        ([], ["both.c", "-E"]),
    ],
)
def test_what_is_not_tuned_is_the_compilers_own_output(clang, switches, arguments):
    subprocess.run([*clang, "-c", *arguments, "-o", "plain"], check=True)
    done = analyze("cc", *switches, *clang, "-c", *arguments, "-o", "ours")
    assert (done.returncode, "remark" in done.stderr) == (0, False)
    assert Path("ours").read_bytes() == Path("plain").read_bytes()


def test_a_warning_is_a_diagnostic_and_fails_no_build(clang):
    Path("both.c").write_text(MAIN.replace("y, dy, enz", "enzyme_const, y, enz") + KERNEL)
    done = analyze("cc", *clang, "-Werror", "-c", "both.c")
    assert done.returncode == 0
    assert "both.c:10:" in done.stderr
    assert "warning: the derivative that is written to y is lost [active-into-const]" in done.stderr


@runs_enzyme
def test_a_derivative_that_may_be_wrong_gets_only_the_pool(clang):
    Path("both.c").write_text(MAIN.replace("y, dy, enz", "enzyme_const, y, enz") + KERNEL)
    subprocess.run([*clang, "both.c", "-o", "plain"], check=True)
    done = analyze("cc", "--verbose", *clang, "both.c", "-o", "ours")
    assert ("only its tapes move" in done.stderr, "not tuned" in done.stderr) == (True, False)
    assert printed("ours") == printed("plain")


@runs_enzyme
def test_a_loop_whose_tape_shrinks_by_unrolling_reaches_enzyme_unrolled(clang):
    Path("powers.c").write_text(f"""{HEADER}
    double f(const double *x, int n) {{
      double sum = 0, power = 1;
      for (int j = 0; j < n; j++, power *= 0.3) sum += x[j] * power;
      return sum * sum;
    }}
    void g(double *x, double *dx, int n) {{ __enzyme_autodiff(f, x, dx, enzyme_const, n); }}""")
    done = analyze("cc", "--verbose", *clang, "-c", "powers.c")
    assert "only its tapes move" in done.stderr


def test_an_error_is_the_compilers(clang):
    Path("both.c").write_text(MAIN + "nonsense")
    own = subprocess.run([*clang, "-c", "both.c"], capture_output=True, text=True, check=False)
    done = analyze("cc", *clang, "-c", "both.c")
    assert (done.returncode, done.stderr) == (own.returncode, own.stderr)
    assert analyze("cc", "no-such-compiler").returncode == 127
    assert analyze("cc").returncode == 2


@runs_enzyme
def test_if_a_later_step_fails_the_original_stays(clang):
    """This linker works once, and then fails after it has spoilt its output."""
    Path("linker").write_text(
        '#!/bin/sh\n[ -e ran ] && { echo > out; exit 1; }\ntouch ran\nexec ld "$@"\n'
    )
    Path("linker").chmod(0o755)
    done = analyze("cc", *clang, f"--ld-path={Path('linker').resolve()}", "both.c", "-o", "out")
    assert (done.returncode, printed("out")) == (0, "20 23")
    (line,) = done.stderr.splitlines()
    assert line.startswith("both.c: remark: the derivative is not tuned, since linker failed")


@runs_enzyme
@pytest.mark.parametrize("inputs", [["main.c", "kernel.c"], ["main.o", "-L.", "-lk"]])
def test_in_the_linker_it_sees_across_files(clang, inputs):
    command = [*clang[:2], "-flto", "-g"]
    assert analyze("cc", *command, "-c", "main.c", "kernel.c").stderr == ""
    subprocess.run(["llvm-ar-19", "rc", "libk.a", "kernel.o"], check=True)
    linker = ["-fuse-ld=lld-19", f"-Wl,--load-pass-plugin={plug_in('LLD_ENZYME')}"]
    done = analyze("cc", "--verbose", *command, *linker, *inputs, "-o", "out")
    assert ("w can be const" in done.stderr, "not tuned" in done.stderr) == (True, False)
    assert printed("out") == "20 23"


@runs_enzyme
def test_the_cmake_example(clang, tmp_path):
    launcher = tmp_path / "launcher"
    launcher.write_text(f"#!/bin/sh\nexec {ANALYZE[0]} -c '{ANALYZE[2]}' cc --verbose \"$@\"\n")
    launcher.chmod(0o755)
    options = [f"-DCMAKE_C_COMPILER={clang[0]}", f"-DENZYME={clang[2].partition('=')[2]}"]
    options.append(f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}")
    subprocess.run([tool("cmake"), EXAMPLES / "cmake", "-B", "b", *options], check=True)
    said = subprocess.check_output([tool("cmake"), "--build", "b", "-j2"], stderr=subprocess.STDOUT)
    assert (b"inactive: " in said, b"not tuned" in said) == (True, False)
    assert printed("b/network")


def test_the_pool_under_threads(tmp_path):
    command = [
        tool("clang"),
        "-O1",
        "-pthread",
        f"-I{pool.SOURCE.parent}",
        TESTS / "data" / "pool.c",
    ]
    subprocess.run([*command, "-o", tmp_path / "pool"], check=True)
    assert subprocess.check_output([tmp_path / "pool"], text=True) == "reused, bounded, freed\n"


@pytest.mark.parametrize(
    ("line", "at", "expression"),
    [
        ("s += net->coupling[i * n + j] * x[j];", "net", "net->coupling[i * n + j]"),
        ("s = a *x[order[i]];", "order", "order[i]"),
        ("s = a *x[order[i]];", "x[", "x[order[i]]"),
        ("y[i] += *p;", "+=", "y[i]"),
        ("y[i] += *p;", "*p", "*p"),
        ("s = sin(v.at[k]);", "v.", "v.at[k]"),
    ],
)
def test_a_load_is_named_as_in_the_source(line, at, expression):
    assert accessed(line, line.index(at) + 1) == expression


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("for (int i = 0; i < n; i++)", "n"),
        ("for (size_t j = i + 1; j < m.size(); ++j)", "(m.size() - (i + 1))"),
        ("for (i = 1; i <= n; i += 1)", "n"),
        ("do i = 1, n", "n"),
        ("for (int i = 0; i < n; i += 2)", ""),
        ("while (going)", ""),
    ],
)
def test_a_loop_has_the_trip_count_that_its_source_gives(line, count):
    assert trips(line, 1) == count


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-emit-obj", "-fpass-plugin=ClangEnzyme-19.so"], ["no later Enzyme"]),
        (["-emit-llvm-bc", "-flto=full", "-fpass-plugin=ClangEnzyme-19.so"], []),
        (["-emit-llvm-bc", "-flto=full", "-fveclib=libmvec"], ["vector math"]),
    ],
)
def test_the_rules_are_told_what_becomes_of_the_module(flags, words):
    assert [*Job(["clang", "-cc1", *flags, "-x", "c", "a.c"]).circumstances] == words


@pytest.mark.parametrize("magic", files.BITCODE)
def test_bitcode_is_known_with_and_without_a_wrapper(magic, tmp_path):
    (tmp_path / "a.o").write_bytes(magic + bytes(20))
    assert has_bitcode(str(tmp_path / "a.o"))
