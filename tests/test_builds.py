"""The user's build is taken as it is, and nothing in it is changed."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import pydatalog_ir
from tests.tools import ANALYZE, VERSIONS, analyze, plug_in, tool, use_only

MODEL = """extern int enzyme_dup;
void __enzyme_autodiff(void *, ...);
static double f(const double *x, const double *drag) {
#ifdef DRAG
  return *x * *drag;
#else
  return *x * (*drag > 0);
#endif
}
void gradient(double *p) {
  __enzyme_autodiff((void *)f, enzyme_dup, p, p + 1, enzyme_dup, p + 2, p + 3);
}
"""
KEPT, DROPPED = ["dup", "dup"], ["dup", "const"]


def project(folder, *commands, text=MODEL):
    tool("clang")
    (folder / "model.c").write_text(text)
    entries = [{"directory": ".", "file": "model.c", "command": each} for each in commands]
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return folder


def verdicts(given, **choices):
    (site,) = pydatalog_ir.analyze(given, **choices).sites
    return [slot.after for slot in site.args]


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "command",
    [
        "cc @outer.rsp",
        "nice -n 10 ccache gcc -DDRAG -mtune=intel -fipa-pta -fvect-cost-model=cheap -c -- model.c",
        "cc -DDRAG -mllvm -enzyme-a -mllvm=--enzyme-b -Xclang -mllvm -Xclang -enzyme-c -c model.c",
        "cc -DDRAG -MJ a.json -ftime-trace -Wp,-MMD,a.d -save-temps -fstack-usage -c model.c -oa.o",
        "cc -DDRAG -MD -MF b.d -MT b.o --serialize-diagnostics b.dia -gsplit-dwarf -c model.c",
        "cc -DDRAG --coverage -fsave-optimization-record -save-stats -flto=thin -O2 -g0 -c model.c",
        "gcc -include drag.h -Winvalid-pch -c model.c",
        "cc -Xclang -include-pch -Xclang drag.h.pch -Xclang -include -Xclang drag.h -c model.c",
    ],
)
def test_a_command_is_honoured_and_writes_nothing(command, version, tmp_path_factory, monkeypatch):
    use_only(version, tmp_path_factory.mktemp("tools"), monkeypatch)
    folder = project(tmp_path_factory.mktemp("build"), command)
    (folder / "outer.rsp").write_text("-O1\n@inner.rsp -c model.c -o 'a b.o'")
    (folder / "inner.rsp").write_text('"-DDRAG=a b"')
    (folder / "drag.h").write_text("#define DRAG")
    (folder / "drag.h.gch").write_text("another compiler's")
    before = tree(folder)
    assert verdicts(folder) == KEPT
    assert tree(folder) == before


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cmake_with_a_precompiled_header(compiler, tmp_path):
    (tmp_path / "model.cpp").write_text(MODEL.replace("*x * (", "std::sin(*x) * ("))
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nadd_library(m model.cpp)\n"
        "target_precompile_headers(m PRIVATE <cmath>)\n"
    )
    options = [f"-DCMAKE_CXX_COMPILER={tool(compiler)}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    subprocess.run([tool("cmake"), "-B", "build", *options], cwd=tmp_path, check=True)
    assert verdicts(tmp_path / "build") == DROPPED
    subprocess.run([tool("cmake"), "--build", "build"], cwd=tmp_path, check=True)
    assert verdicts(tmp_path / "build") == DROPPED


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("function", [None, "f"])
def test_a_verdict_holds_for_every_configuration(order, function, tmp_path):
    project(tmp_path, *["cc -O2 -DDRAG -c model.c -o a.o", "cc -O2 -c model.c -o b.o"][::order])
    report = pydatalog_ir.analyze(tmp_path, function=function)
    assert [[slot.after for slot in site.args] for site in report.sites] == [KEPT]
    assert report.warnings == []
    assert "return *x * *drag" in analyze("why", ".", "drag", cwd=tmp_path).stdout
    assert analyze("fix", ".", cwd=tmp_path).stdout == ""
    assert "in several ways" in analyze("opt", ".", cwd=tmp_path).stderr


def test_configurations_that_agree(tmp_path):
    project(tmp_path, "cc -fPIC -c model.c -o a.o", "cc -c model.c -o b.o")
    assert verdicts(tmp_path) == DROPPED
    assert "enzyme_const, p + 2)" in analyze("fix", ".", cwd=tmp_path).stdout


def test_a_call_that_the_optimizer_copies_is_one_site(tmp_path):
    project(tmp_path, text=f"{MODEL}void twice(double *p) {{ gradient(p); gradient(p + 4); }}")
    path = tmp_path / "model.c"
    assert verdicts(path, flags=["-O2"]) == DROPPED
    assert len(pydatalog_ir.tune(path, flags=["-O2"]).sites) == 1
    assert pydatalog_ir.optimize(path, flags=["-O2"]).count("ptr @enzyme_const,") == 3
    assert analyze("why", path, "drag", "--", "-O2").returncode == 0


NEEDS_THE_PLUG_IN = {
    "enzyme::inactive": "[[enzyme::inactive]] double g(double x) { return x; }",
    "enzyme_function_like": '__attribute__((cold, enzyme_function_like("sin"))) void g() {}',
    "ENZYME_VERSION_MAJOR": "#ifdef ENZYME_VERSION_MAJOR\n#define DRAG\n#endif",
    "'enzyme/enzyme'": "#include <enzyme/enzyme>",
}


@pytest.mark.parametrize("word", NEEDS_THE_PLUG_IN)
def test_what_needs_the_plug_in_is_never_dropped(word, tmp_path):
    tool("clang")
    (path := tmp_path / "model.cpp").write_text(f"\n{NEEDS_THE_PLUG_IN[word]}\n{MODEL}")
    with pytest.raises(pydatalog_ir.InputError) as caught:
        pydatalog_ir.analyze(path)
    assert (caught.value.line, word in caught.value.message) == (2, True)
    assert "-fplugin=" in caught.value.help
    flags = ["-std=c++17", f"-fplugin={plug_in('CLANG_ENZYME')}"]
    assert verdicts(path, flags=flags) == (KEPT if "VERSION" in word else DROPPED)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_static_registration_and_a_used_variable_are_kept(version, tmp_path, monkeypatch):
    use_only(version, tmp_path, monkeypatch)
    (tmp_path / "rule.h").write_text(
        "static double step(double v) { return v > 0; }\n"
        "#define LIKE(f, g) static const void *const __enzyme_function_like_##f[] = {f, #g};\n"
        "LIKE(step, sin)\n__attribute__((used)) static int hook = 7;\nstatic int unused = 8;\n"
    )
    project(tmp_path, text='#include "rule.h"\n' + MODEL.replace("(*drag > 0)", "step(*drag)"))
    assert verdicts(tmp_path / "model.c", flags=["-O2"]) == KEPT
    text = pydatalog_ir.optimize(tmp_path / "model.c", flags=["-O2"])
    assert ("@hook = " in text, "@unused = " in text) == (True, False)


@pytest.mark.parametrize(
    ("condition", "config", "flags", "verdict"),
    [
        ("smooth", '[build]\nrustflags = ["--cfg", "smooth"]', [], "active"),
        ("smooth", "", [], "const"),
        ("debug_assertions", "", ["--profile", "dev"], "active"),
        ("debug_assertions", "", [], "const"),
    ],
)
def test_cargo_keeps_its_own_flags_and_profile(condition, config, flags, verdict, tmp_path):
    tool("cargo")
    for name, text in {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"',
        ".cargo/config.toml": config,
        "build.rs": "fn main() {}",
        "src/lib.rs": f"pub fn loss(x: f64, t: f64) -> f64 "
        f"{{ if cfg!({condition}) {{ x * t }} else {{ x }} }}",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    before = tree(tmp_path)
    assert verdicts(tmp_path, function="loss", flags=flags) == ["active", verdict]
    assert tree(tmp_path) == before


def test_sigterm_ends_the_compilers(tmp_path):
    """The compiler waits for a header that is a pipe, and is gone once that has no reader."""
    tool("clang")
    os.mkfifo(pipe := tmp_path / "never.h")
    (tmp_path / "model.c").write_text('#include "never.h"')
    with (
        subprocess.Popen([*ANALYZE, "model.c"], cwd=tmp_path) as run,
        Path.open(pipe, "wb", 0) as writer,
    ):
        run.send_signal(signal.SIGTERM)
        assert run.wait(60) == 128 + signal.SIGTERM
        with pytest.raises(BrokenPipeError):
            for _ in range(100):
                writer.write(b"\n"), time.sleep(0.05)
