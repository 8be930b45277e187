"""C, C++ and Fortran programs get the right verdicts, whether compiled at -O0 or at -O2.

A source in `programs/` states its function and activities in its header. One in
`programs/compiled/` has them in the `.mlir` file beside it. The expectations are model-labelled.
A `missed:` line lists the arguments that could be const, but are kept; `missed at -O2:`, those
that are kept at one level, and `missed with LLVM 19:`, with one version. An older LLVM may
leave code in which a missed argument is found.
"""

import re
from pathlib import Path

import pytest

import pydatalog_ir
from pydatalog_ir import files
from pydatalog_ir.ir.source import Focus
from pydatalog_ir.llvm import simplify
from tests.tools import LONG, VERSIONS, compiled, use_only

PROGRAMS = Path(__file__).parent / "programs"
LEVELS = ["-O0", "-O2"]
SOURCES = sorted(path for path in PROGRAMS.rglob("*") if path.suffix in (".c", ".cpp", ".f90"))


def activities(text, key):
    """The arguments and results on a line such as `key: args = dup, const ; rets = active`."""
    sides = re.search(rf"{key}: args =(.*); rets =(.*)", text).groups()
    return [re.findall(r"\w+", side) for side in sides]


def specification(source, level, version=VERSIONS[-1]):
    """The function to analyze, its activities before, and those expected after."""
    if source.parent == PROGRAMS:
        text = source.read_text()
        function, before = re.search(r"function: (\w+)", text)[1], activities(text, "before")
    else:
        text = source.with_suffix(".mlir").read_text()
        function, site = re.search(r"enzyme\.autodiff @(\w+)(.*)", text).groups()
        before = [re.findall(r"enzyme_(\w+)", side) for side in site.split("ret_activity")]
    expected = activities(text, "expect")
    missed = re.findall(rf"missed(?: at {level}| with LLVM {version})?: ([\d, ]+)", text)
    for position in map(int, re.findall(r"\d+", " ".join(missed))):
        expected[0][position] = before[0][position]
    return function, before, expected


BUILDS = [(source, "-O2") for source in SOURCES]
BUILDS += [(source, "-O0") for source in SOURCES[:: 1 if LONG else 3]]
BUILDS = [(*build, VERSIONS[-1]) for build in BUILDS] + [
    (*build, version)
    for n, version in enumerate(VERSIONS[:-1])
    for build in BUILDS[:: 1 if LONG else 4 + n]
]


@pytest.mark.parametrize(("source", "level", "version"), BUILDS, ids=lambda e: Path(str(e)).name)
def test_verdicts(source, level, version, tmp_path, monkeypatch):
    use_only(version, tmp_path, monkeypatch)
    module = compiled(source, tmp_path, level, *["-std=c++17"] * (source.suffix == ".cpp"))
    function, (args, rets), expected = specification(source, level, version)

    report = pydatalog_ir.analyze(module, function=function, activity=args, ret_activity=rets)

    (site,) = report.to_json()["sites"]
    if version != VERSIONS[-1] and source.parent == PROGRAMS:
        for n, right in enumerate(activities(source.read_text(), "expect")[0]):
            expected[0][n] = right if site["args"][n]["after"] == right else expected[0][n]
    assert [[slot["after"] for slot in site[side]] for side in ("args", "rets")] == expected


@pytest.mark.parametrize(
    "source",
    [path for path in SOURCES if path.suffix != ".f90" and "missed" not in path.read_text()][::3],
    ids=lambda path: path.name,
)
def test_simplifying_first_changes_no_verdict(source, tmp_path, monkeypatch):
    monkeypatch.setattr(simplify, "INSTRUCTIONS", 0)
    module = compiled(source, tmp_path, "-O0", "-g")
    function, (args, rets), (kept, _) = specification(source, "-O0")
    assert files.load(module, Focus([function])).view.simplified

    report = pydatalog_ir.analyze(module, function=function, activity=args, ret_activity=rets)

    assert [slot.after for slot in report.sites[0].args] == kept
