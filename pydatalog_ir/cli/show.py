"""`analyze FILE`."""

from __future__ import annotations

import json

import click

from pydatalog_ir.cli.options import takes_module
from pydatalog_ir.reader import Source
from pydatalog_ir.report.build import WANTED, build_report
from pydatalog_ir.solving import Options, problems, settle


@click.command()
@takes_module
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--check", is_flag=True, help="Exit with 1 if there is a demotion or a warning.")
def show(source: Source, options: Options, as_json: bool, check: bool) -> int:
    """Print the verdicts and the warnings."""
    report = build_report(source.name, (settle(p, WANTED) for p in problems(source, options)))
    verdicts = [verdict for site in report.sites for verdict in site.args + site.rets]
    if as_json:
        click.echo(json.dumps(report.to_json(), indent=2))
    else:
        for verdict in verdicts:
            click.echo(f"{verdict.name}  {verdict.before}  {verdict.after}  {verdict.reason}")
    return int(check and bool(report.warnings or any(v.before != v.after for v in verdicts)))
