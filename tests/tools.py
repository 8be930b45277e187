"""Programs that some tests need."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
CASES = sorted((TESTS / "cases").glob("*.mlir"))
COMPILED = sorted((TESTS / "programs" / "compiled").glob("*.mlir"))
ANALYZE = [sys.executable, "-c", "from pydatalog_ir.cli import main; main()"]


def tool(name):
    """The program on PATH under its plain name, or else with the highest version suffix."""
    found = [
        (float(match[1] or "inf"), path)
        for folder in os.get_exec_path()
        for path in Path(folder).glob(f"{name}*")
        if (match := re.fullmatch(rf"{name}(?:-(\d+))?", path.name))
    ]
    if not found:
        pytest.skip(f"{name} is not on PATH")
    return max(found, key=lambda pair: pair[0])[1]


def analyze(*arguments, **options):
    """Run the command line in a process of its own."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.run([*ANALYZE, *map(str, arguments)], timeout=120, check=False, **options)


def compiled(source, folder, *flags):
    """The LLVM IR of a C, C++ or Fortran source, as a file in `folder`."""
    tool("mlir-translate")
    compiler, target = tool("flang" if source.suffix == ".f90" else "clang"), folder / "program.ll"
    command = [compiler, *flags, "-S", "-emit-llvm", source, "-o", target]
    subprocess.run(command, cwd=folder, check=True, timeout=120)
    return target
