"""`analyze tags`."""

from __future__ import annotations

import click

from pydatalog_ir.cli.options import takes_module
from pydatalog_ir.ir import Source
from pydatalog_ir.report.tags import tag_listing
from pydatalog_ir.solving import Options, problems


@click.command()
@takes_module
def tags(source: Source, options: Options) -> None:
    """List the tagged values, as Enzyme's print-activity-analysis does."""
    found = problems(source, options, every_function=True)
    for line in [line for problem in found for line in tag_listing(problem)]:
        click.echo(line)
