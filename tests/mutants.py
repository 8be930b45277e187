"""Deletes each flow rule in turn, and counts how many are missed: `python -m tests.mutants`.

The oracle catches a deletion that makes a rewrite change what a generated program does. The cases
catch one that breaks an expectation line, and so do the modules of test_bounds.py, test_rows.py,
test_ranges.py and test_programs.py. The rules of `tune` are held to the cases in `tune/`.
"""

from collections import Counter
from functools import cache
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple
from unittest import mock

import click

from pydatalog_ir import datalog, files, optimize
from pydatalog_ir.authoring.expectations import read_expectations
from pydatalog_ir.errors import InputError
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.rulesets.loading import builtin_rules, load_rules, load_with
from pydatalog_ir.solving import Options, Problem, engines, settle

from . import test_programs, test_ranges, tuning
from .oracle.generator import module_from_seed
from .oracle.runs import behave_alike
from .test_bounds import MODULES
from .test_rows import ROWS
from .tools import CASES, COMPILED, compiled

FLOW_RULES = ("core/", "precision/", "models/lowering/", "clients/tuning/")
WANTED = ("demoted", "unsettled", "target_of", "warning", "past_bound")
MAX_COST = 1_000_000
MAX_TUPLES = 3_000_000


class Result(NamedTuple):
    activities: list
    warnings: set
    bounds: set


class Subject:
    """A module that is read once, and what the intact rules make of it."""

    def __init__(self, source, **options):
        self.source, self.module, self.options = source, source.read(), Options(**options)
        outcome = settle(self.problem(), WANTED, profile=True)
        profile = outcome.solution.profile
        self.fired = {entry.clause[:3] for entry in profile if entry.fired}
        self.cost = sum(entry.tuples for entry in profile)
        self.intact = _result(outcome)

    def problem(self):
        return Problem.of(self.module, self.options)

    def result(self):
        return _result(settle(self.problem(), WANTED))


def _result(outcome):
    return Result(
        [[slot.activity for slot in site.args + site.rets] for site in outcome.after],
        {code for code, *_ in outcome.solution["warning"]},
        {bound for _, bound in outcome.solution["past_bound"]},
    )


class Case(Subject):
    def catches(self):
        """Whether one of its lines, which the intact rules meet, is no longer met."""
        found, intact = self.result(), self.intact
        lines = {(line.kind, line.text) for line in read_expectations(self.source)}
        return any(
            (kind == "expect" and found.activities != intact.activities)
            or (kind == "expect-warning" and text in intact.warnings - found.warnings)
            or (kind == "expect-no-warning" and found.warnings - intact.warnings)
            for kind, text in lines
        )


class Large(Subject):
    def catches(self):
        found = self.result()
        return (found.activities, found.bounds) != (self.intact.activities, self.intact.bounds)


class Compiled(Subject):
    def catches(self):
        return self.result().activities != self.intact.activities


class Counted(Subject):
    def __init__(self, source, relation, holds):
        super().__init__(source)
        self.relation, self.holds = relation, holds

    def catches(self):
        return not self.holds(self.problem().solve([self.relation])[self.relation])


class Generated(Subject):
    def catches(self):
        text = self.source.text
        changed = self.result().activities != self.intact.activities
        return changed and not behave_alike(text, optimize(text))


class Tuned:
    def __init__(self, module, whole_program):
        self.source, self.whole_program = files.load(module), whole_program
        self.intact = tuning.described(self.source, whole_program)

    def catches(self):
        return tuning.described(self.source, self.whole_program) != self.intact


def _name(clause):
    path = Path(clause.place.file).relative_to(builtin_rules().parent)
    return f"{path.as_posix()}:{clause.place.line}"


def _caught(rules, clause, subjects, most=None):
    """Whether one of the first `most` subjects in which `clause` fires shows that it is gone."""

    def run(_rules, facts, wanted, *_, **__):
        return datalog.solve(rules, facts, wanted, max_tuples=MAX_TUPLES)

    relevant = (s for s in subjects if isinstance(s, Tuned) or tuple(clause.place) in s.fired)
    with mock.patch.object(engines, "run", run):
        for subject in islice(relevant, most):
            try:
                if subject.catches():
                    return True
            except (
                InputError,
                AssertionError,
                KeyError,
            ):  # No fixed point, or the rewriter refuses.
                return True
    return False


@cache
def _tuned(folder):
    places = (Path(mkdtemp(dir=folder)) for _ in tuning.SOURCES)
    return [Tuned(*tuning.module_of(*pair)) for pair in zip(tuning.SOURCES, places, strict=True)]


@cache
def _generated(seeds):
    return [Generated(MlirSource(module_from_seed(n), f"seed {n}")) for n in range(seeds)]


def _catcher(clause, seeds, tries, folder):
    if _name(clause).startswith("clients/tuning/"):
        mutant = load_with(("tune.dl",), ()).without(clause)
        return "cases" if _caught(mutant, clause, _tuned(folder)) else "survived"
    rules = load_rules()
    mutant = rules.without(next(c for c in rules.program.clauses if c.place == clause.place))
    if _caught(mutant, clause, _generated(seeds), tries):
        return "oracle"
    return "cases" if _caught(mutant, clause, _suite()) else "survived"


@cache
def _suite():
    written = [path for path in CASES + COMPILED if path.suffix == ".mlir"]
    cases = [Case(files.load(path)) for path in written if "expect-error" not in path.read_text()]
    cases += [Large(MlirSource(text, name)) for name, (text, _) in MODULES.items()]
    cases += [Counted(MlirSource(text, name), *rows) for name, (text, *rows) in ROWS.items()]
    with TemporaryDirectory() as name:
        for body, level in product(test_ranges.BODIES, test_ranges.LEVELS):
            path = test_ranges.module(body, level, Path(name))
            cases.append(Compiled(files.load(path), function="f"))
        for source, level in product(test_programs.SOURCES, test_programs.LEVELS):
            function, (args, rets), _ = test_programs.specification(source, level)
            module = files.load(compiled(source, Path(name), level))
            cases.append(Compiled(module, function=function, activity=args, ret_activity=rets))
    return sorted((case for case in cases if case.cost < MAX_COST), key=lambda case: case.cost)


@click.command()
@click.argument("chosen", nargs=-1)
@click.option("--seeds", default=300, help="How many programs to generate for the oracle.")
@click.option("--tries", default=100, help="How many of those that use a rule to try without it.")
def mutants(chosen, seeds, tries):
    """Delete each flow rule, or each CHOSEN one: core, core/calls.dl or core/calls.dl:23."""
    starts = tuple(part + end for part in chosen for end in "/:")
    # A clause of a component is listed once for each instance.
    clauses = {
        clause.place: clause
        for clause in load_with(("tune.dl",), ()).program.clauses
        if not clause.is_fact
        and _name(clause).startswith(FLOW_RULES)
        and f"{_name(clause)}:".startswith(starts or "")
    }
    if not clauses:
        raise click.BadParameter("no flow rule is there", param_hint="CHOSEN")
    tally = Counter()
    with TemporaryDirectory() as folder:
        for clause in clauses.values():
            catcher = _catcher(clause, seeds, tries, Path(folder))
            tally[catcher] += 1
            if catcher == "survived":
                click.echo(f"survived: {_name(clause)}: {' '.join(clause.text.split())}")
    click.echo(f"{tally.total()} rules deleted, one at a time")
    click.echo(f"{tally['oracle']} caught by the oracle alone")
    click.echo(f"{tally['oracle'] + tally['cases']} caught by the oracle or the cases")
    click.echo(f"{tally['survived']} survived")


if __name__ == "__main__":
    mutants()
