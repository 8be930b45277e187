"""`analyze fix`: the patch applies, compiles, and gives the same gradients."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.judge import batches
from tests.tools import TESTS, analyze, compiled, tool

HEAD = """#include <stdio.h>
extern int enzyme_dup, enzyme_out;
double __enzyme_autodiff(void *, ...);
double f(double *x, double *gate, double k, double tol) { return *gate > tol ? k * *x * *x : 0; }
double x = 3, dx, gate = 1, dgate, *next(void);
"""


def fixed(folder, name, text, *more):
    """The file after `patch -p1`, and what was said."""
    tool("flang" if name.endswith(".f90") else "clang")
    (path := folder / name).write_bytes(text.encode())
    done = analyze("fix", name, *more, cwd=folder, text=False)
    assert done.returncode == 0, done.stderr
    assert path.read_bytes() == text.encode()
    if done.stdout:
        subprocess.run(
            ["patch", "-p1", "--binary", "-s"], input=done.stdout, cwd=folder, check=True
        )
    return path.read_bytes().decode(), done.stderr.decode()


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_patched_program_gives_the_same_gradients(level, tmp_path):
    text = (
        HEAD
        + """int main(void) {
  /* é */ double dk = __enzyme_autodiff(f, &x, &dx, &gate, /* its shadow, */ &dgate,
                                enzyme_out, 2.0, enzyme_out, 0.5);
  printf("%g %g %g", dx, dgate, dk);
}"""
    )
    new, said = fixed(tmp_path, "a b.c", text, "--", level)
    assert "extern int enzyme_const;\nint main" in new
    assert "&dx, enzyme_const, &gate /* its shadow, */ ,\n" in new
    assert ("enzyme_out, 2.0, enzyme_const, 0.5);" in new, said) == (True, "")
    assert analyze("a b.c", "--check", cwd=tmp_path).returncode == 0
    if not batches.enzyme_python():
        pytest.skip("enzyme-ad is not installed")
    assert batches.enzyme(compiled(tmp_path / "a b.c", tmp_path, level)).stdout == "12 0 9"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("#define D __enzyme_autodiff(f, &x, &dx, &gate, &dgate, 2.0, 0.5)\nD;", "a macro"),
        ("#define P(a) &a, &d##a\n__enzyme_autodiff(f, P(x), P(gate), 2.0, 0.5);", "a macro"),
        ("__enzyme_autodiff(f, &x, &dx, &gate, next(), 2.0, 0.5);", "a side effect"),
        ("#define NEXT next()\n__enzyme_autodiff(f, &x, &dx, &gate, NEXT, 2.0, 0.5);", "effect"),
        ("double *(*g[1])(); __enzyme_autodiff(f, &x, &dx, &gate, g[0] (), 2.0, 0.5);", "effect"),
        (
            "__enzyme_autodiff(f, &x, &dx,\n#if 1\n&gate, &dgate,\n#endif\n2.0, 0.5);",
            "preprocessor",
        ),
        (
            "typedef void *P; double __enzyme_autodiff_fixed(P, P, P, P, P, double, double);\n"
            "__enzyme_autodiff_fixed(f, &x, &dx, &gate, &dgate, 2.0, 0.5);",
            "does not compile",
        ),
    ],
)
def test_what_is_not_certain_is_said_and_left_alone(call, cause, tmp_path):
    text = f"{HEAD}void caller(void) {{\n{call}\n}}\n"
    new, said = fixed(tmp_path, "a.c", text)
    assert new == text
    assert cause in said
    assert "help: before arg1 (gate), put enzyme_const and drop its shadow" in said


def test_a_template_with_two_verdicts_is_left_alone(tmp_path):
    text = """extern int enzyme_dup, enzyme_const;
void __enzyme_autodiff(void *, ...);
template <bool used> double f(double *x, double *w) { return used ? *x * *w : *x; }
template <bool used> void gradient(double *p) { __enzyme_autodiff((void *)f<used>, p, p, p, p); }
void both(double *p) { gradient<true>(p), gradient<false>(p); }
"""
    new, said = fixed(tmp_path, "a.cpp", text)
    assert (new, "different verdicts" in said) == (text, True)


def test_a_call_in_a_header_is_left_alone(tmp_path):
    (tmp_path / "grad.h").write_text(
        "void __enzyme_autodiff(void *, ...);\ntemplate <double F(double *, double *)>\n"
        "void grad(double *p) { __enzyme_autodiff((void *)F, p, p + 1, p + 2, p + 3); }\n"
    )
    text = """#include "grad.h"
static double step(double *x, double *w) { return *x * (*w > 0); }
void a(double *p) { grad<step>(p); }
"""
    assert "in a header" in fixed(tmp_path, "a.cpp", text)[1]


def test_no_shadow_goes_while_a_derivative_is_lost(tmp_path):
    text = """extern int enzyme_const;
void __enzyme_autodiff(void *, ...);
static void loss(double *p, double *out) { *out = *p * *p; }
void a(double *p) { __enzyme_autodiff(loss, p, p + 1, enzyme_const, p + 2); }
"""
    new, said = fixed(tmp_path, "a.c", text)
    assert (new, "a derivative is lost" in said) == (text, True)


def test_the_halves_of_a_split_pass_change_together(tmp_path):
    calls = """void *__enzyme_augmentfwd(void *, ...), __enzyme_reverse(void *, ...);
void caller(void) {
  void *tape = __enzyme_augmentfwd(f, &x, &dx, &gate, &dgate, 2.0, 0.5);
  __enzyme_reverse(f, &x, &dx, &gate, SHADOW, 2.0, 0.5, 1.0, tape);
}"""
    new, _ = fixed(tmp_path, "a.c", HEAD + calls.replace("SHADOW", "&dgate"))
    assert new.count("enzyme_const, &gate, 2.0") == 2
    text = HEAD + calls.replace("SHADOW", "next()")
    assert fixed(tmp_path, "a.c", text)[0] == text


def test_fortran_with_crlf(tmp_path):
    text = """module markers
  integer, bind(c) :: enzyme_dup, enzyme_const
end module
subroutine gradient(x, dx, gate, dgate, y, dy)
  use markers
  real(8) :: x, dx, gate, dgate, y, dy
  external f
  call f__enzyme_autodiff(f, enzyme_dup, x, dx, &  ! the input
                          ENZYME_DUP, gate, dgate, enzyme_dup, y, dy)
end
subroutine f(x, gate, y)
  real(8) :: x, gate, y
  if (gate > 0) y = x * x
end
""".replace("\n", "\r\n")
    new, said = fixed(tmp_path, "a.f90", text)
    assert (new, said) == (text.replace("ENZYME_DUP, gate, dgate", "enzyme_const, gate"), "")


def test_a_cmake_project_goes_to_names_and_to_a_patch_that_builds(tmp_path):
    compiler, project = tool("clang++"), tmp_path / "project"
    shutil.copytree(TESTS / "languages" / "project", project)
    if not Path("/usr/include/eigen3").is_dir():
        pytest.skip("Eigen is not installed")
    configure = [tool("cmake"), "-S", ".", "-B", "build", f"-DCMAKE_CXX_COMPILER={compiler}"]
    subprocess.run(configure, cwd=project, check=True, capture_output=True)
    done = analyze("fix", "build/compile_commands.json", "--write", cwd=project)
    assert "before arg5 (cutoff), change enzyme_out to enzyme_const" in done.stderr
    assert "enzyme_const, &mask,\n" in (project / "src" / "main.cpp").read_text()
    build = [tool("cmake"), "--build", "build", "--target", "src/main.o"]
    subprocess.run(build, cwd=project, check=True, capture_output=True)
