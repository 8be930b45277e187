"""Programs that some tests need."""

import os
import resource
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

from pydatalog_ir.datalog import store
from pydatalog_ir.llvm import toolchain

TESTS = Path(__file__).parent
CASES = sorted((TESTS / "cases").glob("*.mlir"))
COMPILED = sorted((TESTS / "programs" / "compiled").glob("*.mlir"))
LONG = os.environ.get("HYPOTHESIS_PROFILE") == "long"
VERSIONS = (15, 19, 22)
ANALYZE = [sys.executable, "-c", "from pydatalog_ir.cli import main; main()"]


def find(name):
    """Such a program on PATH, from the newest LLVM if it is one of LLVM's."""
    return toolchain.newest([name]).find(name) or shutil.which(name)


def tool(name):
    """As `find`. Without the program, the test is skipped."""
    return Path(find(name) or pytest.skip(f"{name} is not on PATH"))


def need_library():
    if not toolchain.newest().loaded():
        pytest.skip("libLLVM is not installed")


def use_only(version, folder, monkeypatch):
    """Leaves the compilers of one version of LLVM on PATH, and gives that toolchain."""
    chosen = toolchain.Toolchain(version)
    if not chosen.find("clang"):
        pytest.skip(f"clang {version} is not on PATH")
    (folder := folder / "bin").mkdir()
    for program in filter(None, (*map(chosen.find, toolchain.VARIABLES), find("c++filt"))):
        (folder / Path(program).name).symlink_to(program)
    monkeypatch.setenv("PATH", str(folder))
    return chosen


def plug_in(variable):
    """The Enzyme that an environment variable names."""
    return Path(os.environ.get(variable) or pytest.skip(f"{variable} names no plug-in"))


def analyze(*arguments, **options):
    """Run the command line in a process of its own."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.run([*ANALYZE, *map(str, arguments)], timeout=120, check=False, **options)


def compiled(source, folder, *flags):
    """The LLVM IR of a C, C++ or Fortran source, as a file in `folder`."""
    compiler, target = tool("flang" if source.suffix == ".f90" else "clang"), folder / "program.ll"
    command = [compiler, *flags, "-w", "-S", "-emit-llvm", source, "-o", target]
    subprocess.run(command, cwd=folder, check=True, timeout=120)
    return target


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


@cache
def interpreted_machine():
    """The engine's machine as it runs where there is no C compiler."""
    spec = spec_from_file_location("machine", Path(store.__file__).with_name("machine.py"))
    spec.loader.exec_module(module := module_from_spec(spec))
    return module
