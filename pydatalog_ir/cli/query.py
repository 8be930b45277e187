"""`analyze query`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict

import click

from pydatalog_ir.authoring.queries import Table, answer
from pydatalog_ir.cli.options import takes_module
from pydatalog_ir.ir import Source
from pydatalog_ir.solving import Options, Problem


@click.command()
@takes_module
@click.argument("goal")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
def query(source: Source, options: Options, goal: str, as_json: bool) -> None:
    """Print the values for which GOAL holds.

    GOAL is the body of a rule, such as 'varied(site, node), !useful(site, node)'.
    """
    if options.split_input_file:
        raise click.UsageError("a query is about one module: leave out --split-input-file")
    table = answer(Problem.of(source, options), goal)
    if as_json:
        rows = [dict(zip(table.variables, row, strict=True)) for row in table.rows]
        document = {"version": 1, "variables": table.variables, "rows": rows}
        click.echo(json.dumps(document, indent=2, default=asdict))
    elif table.variables:
        click.echo("\n".join(_lines(table)))
    else:
        click.echo("yes" if table.rows else "no")


def _lines(table: Table) -> Iterator[str]:
    rows = [table.variables, *([_printable(str(cell)) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
