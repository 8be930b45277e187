"""Holds `opt` to the real Enzyme on generated programs: `python -m tests.judge.survey N`."""

import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from pydatalog_ir import files
from pydatalog_ir.optimizing import rewritten
from pydatalog_ir.report.build import WANTED, Findings
from pydatalog_ir.solving import Options, Problem, settle

from . import batches
from .programs import program_from_seed

LEVELS = ("-O0", "-O2", "-O1")
BATCH = 20


def judge(seeds, level):
    """A tally, and a line for each program that the rewrite breaks."""
    tally, faults = Counter({"refused by Enzyme": len(seeds)}), []
    with TemporaryDirectory() as name:
        programs = map(program_from_seed, seeds)
        for batch, module, before in batches.taken(programs, level, Path(name)):
            tally["refused by Enzyme"] -= len(batch)
            findings = Findings(settle(Problem.of(files.load(module), Options()), WANTED))
            demoted, warned = _verdicts(findings)
            module.write_text(rewritten(findings.problem, findings.outcome.after))
            after = batches.run(module)
            if not after.taken:
                faults.append(
                    f"Enzyme refuses {after.blamed or seeds} at {level} after the rewrite"
                )
                continue
            for program in batch:
                if fault := _compare(program, before, after, demoted, warned, tally):
                    faults.append(f"seed {program.number} at {level}: {fault}")
    return tally, faults


def _verdicts(findings):
    """How many slots each program has demoted, and the programs that have each warning."""
    owners = [int(re.match(r"p(\d+)_", site.callee)[1]) for site in findings.sites]
    demoted = Counter(
        owner
        for owner, site in zip(owners, findings.sites, strict=True)
        for verdict in site.args + site.rets
        if verdict.before != verdict.after
    )
    causes = [warning.cause for warning in findings.warnings]
    return demoted, {(cause.code, owners[site]) for cause in causes for site in cause.sites}


def _compare(program, before, after, demoted, warned, tally):
    number = program.number
    if number not in before.numbers:
        tally["crashed before the rewrite"] += 1
        return None
    mismatched = number in before.mismatched
    wrong = program.differentiable and not batches.matches_differences(before.numbers[number])
    predicted = ("mixed-activity", number) in warned
    tally[f"mixed-activity: we say {predicted}, Enzyme prints {mismatched}"] += 1
    if program.differentiable and not mismatched:
        predicted = ("active-into-const", number) in warned
        tally[f"active-into-const: we say {predicted}, a derivative is lost {wrong}"] += 1
    if wrong:
        tally["left out: Enzyme disagrees with finite differences"] += 1
        if not (mismatched or predicted):
            click.echo(f"seed {number} is left out, and we gave no warning")
        return None
    tally["compared"] += 1
    tally["compared, with a demotion"] += number in demoted
    if not batches.same(before.numbers[number], after.numbers.get(number, [])):
        return "the numbers differ"
    if number in after.mismatched and not mismatched:
        if "#pragma omp" not in program.text:
            return "Enzyme now finds mixed activity"
        tally["compared, and Enzyme now warns of a const pointer in a parallel region"] += 1
    return None


def command(judge):
    @click.command()
    @click.argument("count", type=click.IntRange(min=1))
    @click.option("--start", default=0, help="The first seed.")
    def survey(count, start):
        """Run COUNT programs before and after the rewrite."""
        total, broken = Counter(), 0
        for first in range(start, start + count, BATCH):
            seeds = range(first, min(first + BATCH, start + count))
            tally, faults = judge(seeds, LEVELS[first // BATCH % len(LEVELS)])
            total.update(tally)
            broken += len(faults)
            for fault in faults:
                click.echo(fault)
        for what, number in sorted(total.items()):
            click.echo(f"{number:6} {what}")
        click.echo(f"{count} programs, {broken} broken")
        raise SystemExit(bool(broken))

    return survey


if __name__ == "__main__":
    command(judge)()
