"""`analyze FILE`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from pydatalog_ir import timing
from pydatalog_ir.cli.options import takes_module
from pydatalog_ir.datalog.machine import COMPILED
from pydatalog_ir.datalog.solution import ClauseProfile, Origin
from pydatalog_ir.ir import Source
from pydatalog_ir.report.build import WANTED, Findings, report_of
from pydatalog_ir.report.text import TOTALS, report_lines
from pydatalog_ir.solving import Options, problems, settle
from pydatalog_ir.words import excerpt


@click.command()
@takes_module
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif"]),
    help="How to print the report.  [default: text]",
)
@click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
@click.option("--check", is_flag=True, help="Exit with 1 if there is a demotion or a warning.")
@click.option("--profile", is_flag=True, help="Print each phase's and each rule's time to stderr.")
def show(
    source: Source, options: Options, form: str | None, as_json: bool, check: bool, profile: bool
) -> int:
    """Print the verdicts and the warnings."""
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} cannot be used together")
    if profile and options.engine != "embedded":
        raise click.UsageError("--profile needs the embedded engine")
    form = "json" if as_json else form or "text"
    wanted = (*WANTED, *TOTALS) if form == "text" else WANTED
    modules = [Findings(settle(p, wanted, profile=profile)) for p in problems(source, options)]
    report = report_of(source.name, modules)
    if form == "text":
        click.echo("\n".join(report_lines(source.name, modules)))
    elif form == "json":
        click.echo(json.dumps(report.to_json(), indent=2))
    else:
        from pydatalog_ir.report.sarif import to_sarif

        click.echo(json.dumps(to_sarif(report), indent=2))
    if profile:
        rows = (row for found in modules for row in found.problem.profile)
        click.echo("\n".join([*_phase_lines(), "", *_rule_lines(rows)]), err=True)
    demotes = any(v.before != v.after for site in report.sites for v in site.args + site.rets)
    return int(check and (demotes or bool(report.warnings)))


def _phase_lines() -> Iterator[str]:
    whole = timing.total()
    phases = {**timing.seconds, "starting and reporting": whole - sum(timing.seconds.values())}
    yield f"{'ms':>9}  phase"
    for name, seconds in (*phases.items(), ("the whole run", whole)):
        yield f"{seconds * 1e3:9.0f}  {name}"
    if not COMPILED:
        yield "Solving is slow, since the engine is not compiled. Install again with a C compiler."


def _rule_lines(rows: Iterable[ClauseProfile]) -> Iterator[str]:
    totals: dict[Origin, tuple[float, int]] = {}
    for row in rows:
        seconds, tuples = totals.get(row.clause, (0.0, 0))
        totals[row.clause] = seconds + row.seconds, tuples + row.tuples
    yield f"{'ms':>9} {'tuples':>10}  rule"
    for clause, (seconds, tuples) in sorted(totals.items(), key=lambda item: -item[1][0]):
        if tuples or seconds >= 1e-4:
            place = f"{'/'.join(Path(clause.file).parts[-2:])}:{clause.line}"
            yield f"{seconds * 1e3:9.2f} {tuples:10,}  {place}  {excerpt(clause.text)}"
