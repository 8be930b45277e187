"""What commits 458dd6b and a86df5a offered still works, and what they wrote still opens."""

import dataclasses
import inspect
import json
import shutil
import subprocess
from pathlib import Path

import pytest

import pydatalog_ir
from pydatalog_ir import datalog
from pydatalog_ir.cli.commands import analyze
from pydatalog_ir.datalog.factfiles import read_facts
from pydatalog_ir.rulesets.interface import access
from pydatalog_ir.rulesets.loading import builtin_rules, load_rules
from tests.explaining import need_importer, run

DATA = Path(__file__).parent / "data"
FIRST = DATA / "release-1"
first_only = pytest.mark.parametrize("release", [FIRST], ids=["release-1"])


@pytest.fixture(params=["release-1", "release-2"])
def release(request):
    return DATA / request.param


def stored(release, name):
    return json.loads((release / name).read_text())


def model(release):
    (path,) = release.glob("model.*")
    need_importer(path)
    return path


def surface():
    """One line for each thing that a user's program may rely on."""
    for name in pydatalog_ir.__all__:
        item = getattr(pydatalog_ir, name)
        if inspect.isfunction(item):
            for n, parameter in enumerate(inspect.signature(item).parameters.values()):
                yield f"{name}() {n} {parameter.name} {parameter.kind.name}"
        else:
            fields = dataclasses.fields(item) if dataclasses.is_dataclass(item) else ()
            yield from (f"{name} field {n} {field.name}" for n, field in enumerate(fields))
            yield from (f"{name}.{member}" for member in vars(item) if member[0] != "_")
    yield from (f"keyword {name}" for name in pydatalog_ir.api.Choices.__annotations__)
    yield from flags("analyze", analyze)
    for name, relation in load_rules().program.relations.items():
        if tag := access(relation):
            yield f"{tag} {name}({', '.join(column.type for column in relation.columns)})"


def flags(path, command):
    for parameter in command.params:
        yield from (f"{path} {flag}" for flag in parameter.opts + parameter.secondary_opts)
        yield from (f"{path} {parameter.name}={c}" for c in getattr(parameter.type, "choices", ()))
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from flags(f"{path} {name}", command.get_command(None, name))


def test_the_public_surface_has_lost_nothing(release):
    assert set(stored(release, "surface.json")) - set(surface()) == set()


def within(old, new):
    """`new` has every key of `old`. Only prose and counts of ops may differ."""
    if isinstance(old, dict):
        free = ("file", "message", "help", "notes", "reason", "ops", "inactive_ops")
        return all(key in new and (key in free or within(old[key], new[key])) for key in old)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_a_rule_file_gives_the_report_that_it_gave(release):
    report = run(model(release), "--rules", release / "own.dl", "--json")
    assert within(stored(release, "report.json"), json.loads(report))


@pytest.fixture
def facts(release, tmp_path):
    for name, text in stored(release, "facts.json").items():
        (tmp_path / name).write_text(text, newline="")
    (tmp_path / "notes.txt").write_text("mine")
    return tmp_path


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_migration_keeps_every_fact_of_format_2(tmp_path):
    given = stored(DATA / "release-2", "facts.json")
    for name, text in given.items():
        (tmp_path / name).write_text(text, newline="")
    run("migrate", tmp_path)
    after = contents(tmp_path)
    assert all(after[name] == text.encode() for name, text in given.items() if ".facts" in name)


@first_only
def test_a_migration_loses_nothing(facts):
    before = contents(facts)
    run("migrate", facts)
    after = contents(facts)
    changed = {name for name in before if before[name] != after.get(name)}
    assert changed == {"attribute.facts", "manifest.json", "rules.dl"}
    split = [after[f"{name}.facts"] for name in ("mark", "property", "recursive", "flag")]
    assert all(split)
    assert b"".join(split).count(b"\n") == before["attribute.facts"].count(b"\n")
    run("migrate", facts)
    assert {**contents(facts), "rules.dl": None} == {**after, "rules.dl": None}


def test_migrated_facts_give_the_verdicts_that_they_gave(release, facts):
    run("migrate", facts)
    rules = load_rules([release / "own.dl"])
    demoted = datalog.solve(rules, read_facts(rules.program, facts), ["demoted"])["demoted"]
    (site,) = stored(release, "report.json")["sites"]
    assert sorted(slot for _, slot in demoted) == [
        f"arg{n}" for n, slot in enumerate(site["args"]) if slot["before"] != slot["after"]
    ]


@pytest.mark.skipif(not shutil.which("souffle"), reason="souffle is not on PATH")
def test_souffle_runs_migrated_facts_with_their_rules(facts):
    run("migrate", facts)
    command = ["souffle", "--no-preprocessor", "-F", facts, "-D", facts, "-I"]
    subprocess.run([*command, builtin_rules().parent, facts / "rules.dl"], check=True, timeout=120)
    assert (facts / "demoted.csv").read_text() == '0,"arg1"\n0,"arg2"\n'
    assert "a root" in (facts / "finding.csv").read_text()


@first_only
def test_a_failed_migration_changes_nothing(facts):
    (facts / "attribute.facts").write_text("torn")
    before = contents(facts)
    with pytest.raises(pydatalog_ir.InputError, match=r"attribute\.facts:1:1: error: expected"):
        run("migrate", facts)
    assert contents(facts) == before


@first_only
def test_an_export_replaces_the_facts_of_version_1(facts):
    run("facts", model(FIRST), "-o", facts)
    assert not (facts / "attribute.facts").exists()
    assert (facts / "notes.txt").read_text() == "mine"
