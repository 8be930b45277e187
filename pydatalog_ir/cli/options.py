"""The options that several subcommands share."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pydatalog_ir import frontends
from pydatalog_ir.cli.progress import progress
from pydatalog_ir.frontends import Request
from pydatalog_ir.sites.model import ANNOTATIONS
from pydatalog_ir.solving import ENGINES, Options

Command = Callable[..., Any]
FILE = click.Path(path_type=Path, allow_dash=True, readable=False)


def _words(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    plain = {annotation: activity for activity, annotation in ANNOTATIONS.items()}
    words = [word.strip().removeprefix("enzyme_") for word in text.split(",") if word.strip()]
    return [plain.get(word, word) for word in words]


rules_option = click.option(
    "--rules",
    multiple=True,
    type=FILE,
    metavar="FILE_OR_DIR",
    help="Add these facts and rules to the built-in ones. May be repeated.",
)
engine_option = click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default="embedded",
    show_default=True,
    help="What solves the rules.",
)
whole_program_option = click.option(
    "--whole-program", is_flag=True, help="Nothing outside calls or reads the module, but for main."
)
_SHARED = (
    click.argument("file", type=FILE, nargs=-1, required=True, metavar="FILE..."),
    click.option(
        "--function", metavar="NAME", help="Analyze this function, not the module's sites."
    ),
    click.option("--types", metavar="T1,T2", help="For Julia, the types of its arguments."),
    click.option(
        "--activity",
        metavar="A,B",
        callback=_words,
        help="Its arguments' activities. By default floats are active and pointers dup.",
    ),
    click.option("--ret-activity", metavar="A,B", callback=_words, help="Its results' activities."),
    click.option(
        "--mode", type=click.Choice(["reverse", "forward"]), default="reverse", help="Its mode."
    ),
    click.option("--dataflow/--no-dataflow", default=True, help="Without it, demote results only."),
    click.option(
        "--split-input-file", is_flag=True, help="Treat `// -----` as the end of a module."
    ),
    click.option(
        "--source-root", type=FILE, metavar="DIR", help="Look here for the files of the debug info."
    ),
    click.option(
        "--llvm",
        metavar="VERSION_OR_DIR",
        help="Use this LLVM, whatever the build or the module names.",
    ),
    rules_option,
    engine_option,
    click.option("-j", "--jobs", type=click.IntRange(1), default=1, help="Threads for Soufflé."),
)


def takes_module(command: Command) -> Command:
    """Give a command the files and the shared options, as its arguments `source` and `options`."""

    @takes_request
    @wraps(command)
    def run(request: Request, **given: Any) -> Any:
        return command(source=frontends.load(request), **given)

    return run


def takes_request(command: Command) -> Command:
    """As `takes_module`, with a `request` that is not loaded yet."""

    @wraps(command)
    def run(
        file: list[Path],
        types: str | None,
        source_root: Path | None,
        llvm: str | None,
        **given: Any,
    ) -> Any:
        options = Options(**{name: given.pop(name) for name in Options._fields})
        if options.function is None and (options.activity, options.ret_activity) != (None, None):
            raise click.UsageError("--activity and --ret-activity need --function")
        context = click.get_current_context()
        callers = context.command.name == "tune" or given.get("tune", False)
        flags = context.meta.get("flags", ())
        request = Request(
            file,
            flags,
            options.function,
            types,
            options.activity,
            source_root,
            callers,
            llvm,
            options.mode,
        )
        with progress():
            return command(request=request, options=options, **given)

    for option in reversed(_SHARED):
        run = option(run)
    return run


def tune_options(command: Command) -> Command:
    """Give a command the arguments `tune` and `whole_program`."""

    @click.option("--tune", is_flag=True, help="Show what `analyze tune` finds.")
    @whole_program_option
    @wraps(command)
    def run(**given: Any) -> Any:
        if given["whole_program"] and not given["tune"]:
            raise click.UsageError("--whole-program needs --tune")
        return command(**given)

    return run
