"""A run uses one LLVM, which is the user's, and writes what that one reads."""

import json
import os
import re
import shutil
import subprocess

import pytest

import pydatalog_ir
from pydatalog_ir import InputError
from pydatalog_ir.llvm import toolchain
from pydatalog_ir.llvm.toolchain import Toolchain
from tests.tools import TESTS, VERSIONS, analyze, plug_in, use_only

NETWORK = TESTS.parent / "examples" / "network.c"
SPRING = TESTS.parent / "examples" / "spring.c"


def clang(version):
    return Toolchain(version).find("clang") or pytest.skip(f"clang {version} is not on PATH")


def written_by(*arguments, **variables):
    done = analyze("opt", *arguments, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return toolchain.producer(done.stdout.encode())


def test_each_way_to_name_the_toolchain(tmp_path):
    old, middle, new = map(clang, VERSIONS)
    command = f"nice -n 5 env A=b {middle} -c -- {SPRING}"
    (tmp_path / "compile_commands.json").write_text(
        json.dumps([{"directory": ".", "file": str(SPRING), "command": command}])
    )
    assert written_by(SPRING) == written_by(SPRING, CC="gcc") == 22
    assert written_by(SPRING, CC=f"ccache {old}") == written_by(SPRING, CXX=old) == 15
    assert written_by(SPRING, "--", "-fpass-plugin=/x/LLVMEnzyme-19.so", CC=new) == 19
    assert written_by(tmp_path, CC=old) == 19
    assert written_by(tmp_path, "--llvm", "15") == 15
    assert written_by(SPRING, "--llvm", toolchain.of_program(middle).folder.parent) == 19
    assert "names no LLVM" in analyze(SPRING, "--llvm", "9").stderr
    assert "needs clang 99" in analyze(SPRING, "--llvm", "99").stderr


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("suffix", [".c", ".ll", ".bc"])
def test_the_users_compiler_reads_what_is_written(version, suffix, tmp_path, monkeypatch):
    compiler, given, out = clang(version), NETWORK, tmp_path / f"out{suffix.replace('.c', '.ll')}"
    if suffix == ".c":
        use_only(version, tmp_path, monkeypatch)
    else:
        given, form = tmp_path / f"in{suffix}", "-S" if suffix == ".ll" else "-c"
        subprocess.run(
            [compiler, "-O2", "-g", form, "-emit-llvm", NETWORK, "-o", given], check=True
        )
    assert analyze("tune", given, "-o", out, *["--", "-O2"] * (suffix == ".c")).returncode == 0
    command = [compiler, "-S", "-emit-llvm", out, "-o", "-"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert "@simulate.tuned" in done.stdout
    assert "llvm.loop.unroll.disable" not in done.stdout or suffix != ".c"


def test_nothing_is_written_that_the_producer_cannot_read(tmp_path, monkeypatch):
    path = tmp_path / "spring.ll"
    subprocess.run([clang(15), "-S", "-emit-llvm", SPRING, "-o", path], check=True), clang(22)
    files = Toolchain._library_files
    monkeypatch.setattr(Toolchain, "_library_files", lambda t: files(t) if t.version == 22 else ())
    assert pydatalog_ir.analyze(path).sites[0].args[1].after == "const"
    with pytest.raises(InputError, match=r"for LLVM 15(.|\n)*install libllvm15.*--llvm 22"):
        pydatalog_ir.optimize(path)
    assert "ptr @enzyme_const" in pydatalog_ir.optimize(path, llvm=22)


def test_a_toolchain_with_no_library_says_what_to_install(monkeypatch):
    clang(19)
    monkeypatch.setattr(Toolchain, "_library_files", lambda _: ())
    with pytest.raises(InputError, match=r"shared library of LLVM 19(.|\n)*install libllvm19"):
        pydatalog_ir.analyze(SPRING, llvm=19)


@pytest.mark.parametrize(
    ("failure", "words"),
    [("kill -9 $$", "killed by SIGKILL"), ("echo std::bad_alloc >&2; kill -6 $$", "out of memory")],
)
def test_a_failing_compiler_takes_the_blame(failure, words, tmp_path, monkeypatch):
    script = f'[ "$1" = --version ] && echo clang version 22.0.1 && exit\n{failure}'
    (tmp_path / "clang").write_text(f"#!{shutil.which('sh')}\n{script}\n")
    (tmp_path / "clang").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=words):
        pydatalog_ir.analyze(SPRING)


@pytest.mark.parametrize(
    ("variable", "word"), [("OPT_ENZYME", "opt-15"), ("CLANG_ENZYME", "-fplugin")]
)
def test_the_builds_in_the_manual(variable, word, tmp_path):
    """The tuned program prints what the one that is not tuned does."""
    environment = os.environ | {"ENZYME": str(plug_in(variable).parent)}
    blocks = re.findall(r"```sh\n(.*?)```", (TESTS.parent / "docs/tune.md").read_text(), re.DOTALL)
    (block,) = (block for block in blocks if word in block)
    shutil.copy(NETWORK, tmp_path)

    def printed(script):
        command = ["sh", "-ec", f"{script}./network"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=200).split()

    plain = [*map(float, printed(block.replace("analyze tune", "analyze opt")))]
    assert any(plain)
    assert [*map(float, printed(block))] == pytest.approx(plain, rel=1e-9)
    assert "!enzyme_nocache" in (tmp_path / "tuned.ll").read_text()
