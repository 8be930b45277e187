"""`analyze fix`."""

from __future__ import annotations

import click

from pydatalog_ir import files, frontends
from pydatalog_ir.cli.options import takes_request
from pydatalog_ir.fixing.patch import Patch
from pydatalog_ir.frontends.compiling import toolchain_for
from pydatalog_ir.frontends.request import COMPILED
from pydatalog_ir.frontends.units import configurations
from pydatalog_ir.report.build import WANTED, Findings
from pydatalog_ir.solving import Options, Problem, settle


@click.command()
@takes_request
@click.option("--write", is_flag=True, help="Change the files, and print no patch.")
def fix(request: frontends.Request, options: Options, write: bool) -> None:
    """Print a patch that changes the markers in the source.

    Apply it with `patch -p1`. What is not certain is said on stderr, and left alone.
    """
    if options.function is not None:
        raise click.UsageError("fix changes the calls of __enzyme_*: leave out --function")
    if not (units := [*dict.fromkeys(unit for way in configurations(request) for unit in way)]):
        raise request.error(
            "fix needs the source", "give C, C++ or Fortran files, or their database"
        )
    findings = Findings(settle(Problem.of(frontends.load(request), options), WANTED))
    whole = not any(path.suffix.lower() in COMPILED for path in request.paths)
    patch = Patch(findings, units, toolchain_for(request, units), whole)
    for change in patch.changes:
        if write:
            files.save(change.path, change.new)
            click.echo(f"{change.path}: changed", err=True)
        else:
            files.save(None, change.diff())
    for line in [*patch.advice()] or ["There is nothing to change."] * (not patch.changes):
        click.echo(line, err=True)
