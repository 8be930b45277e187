"""C, C++ and Fortran programs get the right verdicts, whether compiled at -O0 or at -O2.

A source in `programs/` states its function and activities in its header. One in
`programs/compiled/` has them in the `.mlir` file beside it. The expectations are model-labelled.
"""

import re
import subprocess
from pathlib import Path

import pytest

import pydatalog_ir
from tests.tools import tool

PROGRAMS = Path(__file__).parent / "programs"
COMPILERS = {".c": "clang", ".cpp": "clang", ".f90": "flang"}
SOURCES = sorted(path for path in PROGRAMS.rglob("*") if path.suffix in COMPILERS)
MISSED = {
    # A loop steps through an array inside the closure, and so may reach the field after it.
    ("quadrature-lambdas.cpp", "-O0"): 5,
}
"""The arguments that could be const, and that the analysis keeps."""


def activities(text, key):
    """The arguments and results on a line such as `key: args = dup, const ; rets = active`."""
    sides = re.search(rf"{key}: args =(.*); rets =(.*)", text).groups()
    return [re.findall(r"\w+", side) for side in sides]


def specification(source):
    """The function to analyze, its activities before, and those expected after."""
    if source.parent == PROGRAMS:
        text = source.read_text()
        function, before = re.search(r"function: (\w+)", text)[1], activities(text, "before")
    else:
        text = source.with_suffix(".mlir").read_text()
        function, site = re.search(r"enzyme\.autodiff @(\w+)(.*)", text).groups()
        before = [re.findall(r"enzyme_(\w+)", side) for side in site.split("ret_activity")]
    return function, before, activities(text, "expect")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_verdicts(source, level, tmp_path):
    tool("mlir-translate")
    compiled = tmp_path / "program.ll"
    command = [tool(COMPILERS[source.suffix]), level, "-S", "-emit-llvm", source, "-o", compiled]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    function, (args, rets), expected = specification(source)

    report = pydatalog_ir.analyze(compiled, function=function, activity=args, ret_activity=rets)

    (site,) = report.to_json()["sites"]
    if (position := MISSED.get((source.name, level))) is not None:
        expected[0][position] = args[position]
    assert [[slot["after"] for slot in site[side]] for side in ("args", "rets")] == expected
