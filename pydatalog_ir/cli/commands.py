"""Finds the subcommand, and turns every fault into a short message and an exit code."""

from __future__ import annotations

import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click

from pydatalog_ir.errors import InputError

_BROKEN_PIPE = 141
_DEFAULT = "show"
_COMMANDS = (
    "show",
    "opt",
    "tune",
    "fix",
    "tags",
    "why",
    "report",
    "facts",
    "query",
    "rules",
    "migrate",
)
"""Each is in the module of its name. Only the one that runs is imported."""


def _takes_flags(word: str) -> bool:
    """Otherwise `--` only ends the options."""
    from pydatalog_ir.frontends import is_source

    return is_source(Path(word))


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command = getattr(import_module(f"{__package__}.{cmd_name}"), cmd_name)
        assert isinstance(command, click.Command)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*_COMMANDS, "-h", "--help", "--version"):
            args = [_DEFAULT, *args]
        if "--" in args and any(map(_takes_flags, args[1 : (end := args.index("--"))])):
            args, ctx.meta["flags"] = args[:end], args[end + 1 :]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Click would make it 1, which means "found something".
            return _BROKEN_PIPE


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[COMMAND] FILE... [OPTIONS] [-- COMPILER FLAGS]",
    options_metavar="",
)
@click.version_option(package_name="pydatalog-ir")
def analyze() -> None:
    """Find the arguments and results of Enzyme's autodiff sites that need no derivative.

    `analyze FILE` is short for `analyze show FILE`. FILE is C, C++, Fortran, Rust, Julia, a
    compile_commands.json, a Cargo.toml, an object or archive built with -flto, LLVM IR, MLIR, or -
    for standard input.

    `analyze cc COMPILER ARGUMENT...` runs a command of your build, and tunes its derivatives.

    Exits with 0 on success, 1 when --check finds something, and 2 on bad input.
    """


def run() -> int:
    """Runs the command line, and gives the exit code."""
    try:
        code: int = analyze.main(prog_name="analyze", standalone_mode=False) or 0
        sys.stdout.flush()
        return code
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        return 2
    except SystemExit as exit:
        return int(exit.code or 0)
    except InputError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("analyze: error: out of memory")
    except BrokenPipeError:
        return _BROKEN_PIPE
    except OSError as error:
        return _fail(f"analyze: error: {error.filename or 'the output'}: {error.strerror}")


def _fail(message: str) -> int:
    with suppress(OSError):
        click.echo(message, err=True)
    return 2
