"""`analyze report`."""

from __future__ import annotations

from pathlib import Path

import click

from pydatalog_ir import files
from pydatalog_ir.cli.options import FILE, takes_module, tune_options
from pydatalog_ir.explain.page import render_page
from pydatalog_ir.ir import Source
from pydatalog_ir.report.text import no_site_help
from pydatalog_ir.solving import Options, problems
from pydatalog_ir.tuning.report import tuned_modules


@click.command()
@takes_module
@click.option("-o", "--output", type=FILE, metavar="OUT", required=True, help="The page to write.")
@tune_options
def report(source: Source, options: Options, output: Path, tune: bool, whole_program: bool) -> None:
    """Write the verdicts and their paths as one HTML page."""
    if output.exists() and Path(source.name).exists() and output.samefile(source.name):
        raise click.UsageError("the page would replace the module; give -o another name")
    modules = [*problems(source, options)]
    tuned = tuned_modules(source, options, whole_program) if tune else []
    page = render_page(source.name, modules, [each.found for each in tuned])
    files.save(output, page.encode())
    if not any(module.sites for module in modules):
        click.echo(
            f"{source.name}: there is no autodiff site\n  help: {no_site_help(modules)}", err=True
        )
