"""`analyze opt`."""

from __future__ import annotations

from pathlib import Path

import click

from pydatalog_ir import files
from pydatalog_ir.cli.options import FILE, takes_module
from pydatalog_ir.ir import Source
from pydatalog_ir.optimizing import optimized
from pydatalog_ir.solving import Options


@click.command()
@takes_module
@click.option("-o", "--output", type=FILE, metavar="OUT", help="Write here. It may be FILE itself.")
def opt(source: Source, options: Options, output: Path | None) -> None:
    """Print the module with the demotions applied."""
    files.save(output, source.encode(optimized(source, options)))
