"""`analyze tune`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import click

from pydatalog_ir import files
from pydatalog_ir.cli.options import FILE, takes_module, whole_program_option
from pydatalog_ir.ir import Source
from pydatalog_ir.optimizing import require_sites
from pydatalog_ir.solving import Options
from pydatalog_ir.tuning.report import tuned_modules, tuning_lines, tuning_of


@click.command()
@takes_module
@click.option("-o", "--output", type=FILE, metavar="OUT", help="Write the tuned module here.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@whole_program_option
def tune(
    source: Source, options: Options, output: Path | None, as_json: bool, whole_program: bool
) -> None:
    """List what would make the derivative faster, or apply it."""
    if output is not None:
        require_sites(source, options)
    if as_json and str(output) == "-":
        raise click.UsageError("the module and the JSON cannot both go to standard output")
    modules = tuned_modules(source, options, whole_program)
    lines = [*tuning_lines(source.name, modules, applied=output is not None)]
    if output is not None:
        files.save(output, source.encode("".join(module.text() for module in modules)))
        sys.stdout.flush()
    if as_json:
        click.echo(json.dumps(tuning_of(source.name, modules).to_json(), indent=2))
    else:
        click.echo("\n".join(lines), err=output is not None)
