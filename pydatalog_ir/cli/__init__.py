"""The `analyze` command."""

from pydatalog_ir.cli.main import main

__all__ = ["main"]
