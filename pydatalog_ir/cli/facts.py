"""`analyze facts`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from pydatalog_ir.authoring.directory import OWN_RULES
from pydatalog_ir.authoring.export import export
from pydatalog_ir.cli.options import FILE, takes_module
from pydatalog_ir.ir import Source
from pydatalog_ir.rulesets.loading import builtin_rules
from pydatalog_ir.solving import Options, settle
from pydatalog_ir.solving.problem import Problem


@click.command()
@takes_module
@click.option("-o", "--output", type=FILE, required=True, metavar="DIR", help="Write here.")
def facts(source: Source, options: Options, output: Path) -> None:
    """Write the module's facts for Soufflé, and print the command that solves them."""
    if options.split_input_file:
        raise click.UsageError("a directory holds one module: leave out --split-input-file")
    if str(output) == "-":
        raise click.UsageError("facts are a directory, and cannot go to standard output")
    export(settle(Problem.of(source, options)).problem, output)
    shipped = builtin_rules()
    program = ["-I", shipped.parent, output / OWN_RULES] if options.rules else [shipped]
    command = ["souffle", "--no-preprocessor", "-F", output, "-D", output, *program]
    click.echo(shlex.join(map(str, command)))
