"""The core runs alone, any layer can be left out, and every command reads one result."""

import ast
import json
import re
import shutil
from pathlib import Path

import pytest

import pydatalog_ir
from pydatalog_ir import files
from pydatalog_ir.datalog import Rules
from pydatalog_ir.graphs import components
from pydatalog_ir.report.build import WANTED
from pydatalog_ir.rulesets.loading import LAYERS, builtin_rules
from pydatalog_ir.solving import Options, Problem, settle
from tests.compare import CORE, optimized_by
from tests.explaining import CASES, run
from tests.oracle.generator import module_from_seed
from tests.oracle.runs import behave_alike
from tests.tools import COMPILED


@pytest.mark.parametrize("seed", range(30))
def test_the_core_alone_is_sound(seed):
    text = module_from_seed(seed)
    assert behave_alike(text, optimized_by(CORE, text))


@pytest.mark.parametrize("layer", LAYERS)
def test_without_a_layer_the_rules_load_and_demote_no_more(layer, tmp_path):
    shutil.copytree(builtin_rules().parent, tmp_path, dirs_exist_ok=True)
    main = tmp_path / builtin_rules().name
    main.write_text(main.read_text().replace(f'.include "precision/{layer}.dl"\n', ""))
    (tmp_path / "precision" / f"{layer}.dl").unlink()
    rules = Rules([main])
    for path in COMPILED[::8]:
        whole, part = (Problem.of(files.load(path), Options()) for _ in range(2))
        part.rules = rules
        assert set(settle(part, WANTED).solution["demoted"]) <= set(
            settle(whole).solution["demoted"]
        )


def test_every_command_reads_the_final_result():
    """Its verdict takes a second round, with a function cloned."""
    case = CASES / "rule-targets-by-caller.mlir"
    (site,) = json.loads(run(case, "--json"))["sites"]
    (slot,) = (f"arg{n}" for n, arg in enumerate(site["args"]) if arg["before"] != arg["after"])
    assert json.loads(run("query", case, "demoted(_, slot)", "--json"))["rows"] == [{"slot": slot}]
    assert pydatalog_ir.relations(case, "demoted")["demoted"] == [(0, slot)]
    assert re.search(r"%y.* const", run("why", case, slot))


def imports(path):
    """The modules that a module imports as it loads."""
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, f"{node.module}.{alias.name}") for alias in node.names)


def test_no_two_modules_or_packages_import_each_other():
    home = Path(pydatalog_ir.__file__).parent
    dotted = {".".join(p.relative_to(home.parent).parts)[:-3]: p for p in home.rglob("*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in dotted.items()}
    modules = {
        name: {inner if inner in paths else outer for outer, inner in imports(path)} & paths.keys()
        for name, path in paths.items()
    }
    packages = {}
    for name, used in modules.items():
        own, *others = (".".join(each.split(".")[:2]) for each in (name, *used))
        packages.setdefault(own, set()).update(others)
    for graph in (modules, packages):
        assert [circle for circle in components(graph, graph.get) if len(circle) > 1] == []


def test_no_disjunction_is_wrapped():
    """A line that breaks within a disjunction hides which conditions belong to which case."""
    skipped = re.compile(r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
    for path in builtin_rules().parent.rglob("*.dl"):
        code = skipped.sub("", path.read_text())
        while (simpler := re.sub(r"\([^()]*\)", _without_group, code)) != code:
            code = simpler
        for body in re.findall(r":-\s*(.*?)[.](?=\s)", code, re.DOTALL):
            assert not (";" in body and "\n" in body), f"{path.name}: {body}"


def _without_group(found):
    """A wrapped disjunction stays, so that the rule around it is reported."""
    return (
        f"[{found[0][1:-1]}]" if ";" in found[0] and "\n" in found[0] else "\n" * ("\n" in found[0])
    )
