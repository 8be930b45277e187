"""`analyze cc`: runs a compiler's command, and then builds its derivatives again, tuned.

Most files of a project have no site. This module is all that they cost, so it imports little.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from pydatalog_ir.errors import InputError
from pydatalog_ir.response_files import expanded

USAGE = """Usage: analyze cc [--warn-only] [--verbose] COMPILER ARGUMENT...

  Run a compiler's command, with warnings and a tuned derivative.

Options:
  --warn-only  Print the warnings, and keep the compiler's own output.
  --verbose    Say what is done at each site."""

_MAY_RUN_ENZYME = re.compile(r"Enzyme|-flto")
_ENTRY = re.compile(rb"__enzyme_(?:autodiff|fwddiff|augmentfwd|reverse|fwdsplit)")
_DECLARATION = re.compile(
    rb"(?m)^[\w \t:*&<>,.\"]*(?<!return)(?<=[\w>*&])[ \t*&]+__enzyme_\w+\s*\([^()]*\)[\w\s]*;"
)


class Switches(NamedTuple):
    warn_only: bool = False
    verbose: bool = False


def launch(words: list[str]) -> int:
    """Gives the compiler's exit code."""
    known = ("--warn-only", "--verbose")
    own = next((n for n, word in enumerate(words) if word not in known), len(words))
    switches, command = Switches(*(each in words[:own] for each in known)), words[own:]
    if not command or command[0].startswith("-"):
        asked = command[:1] in (["-h"], ["--help"])
        (sys.stdout if asked else sys.stderr).write(f"{USAGE}\n")
        return 0 if asked else 2
    try:
        arguments = [*expanded(command[1:], Path())]
    except (InputError, OSError):
        arguments = []  # The compiler will say what is wrong with its response file.
    try:
        if not any(map(_MAY_RUN_ENZYME.search, arguments)):
            os.execvp(command[0], command)
        code, headers = _run_listing_headers(command)
    except OSError as error:
        sys.stderr.write(f"analyze cc: error: cannot run {command[0]}: {error.strerror}\n")
        return 127
    if any(map(may_have_site, {*arguments, *headers, *_libraries(arguments)})):
        from pydatalog_ir.launcher.rebuilding import rebuild

        rebuild(command, switches._replace(warn_only=switches.warn_only or code != 0))
    return code if code >= 0 else 128 - code


def _run_listing_headers(command: Sequence[str]) -> tuple[int, list[str]]:
    with NamedTemporaryFile() as listed:
        asking = {"CC_PRINT_HEADERS": "1", "CC_PRINT_HEADERS_FILE": listed.name}
        # The descriptors stay open, since make's job server is among them.
        code = subprocess.call(command, env=os.environ | asking, close_fds=False)
        return code, os.fsdecode(listed.read()).splitlines()


def _libraries(arguments: Sequence[str]) -> Iterator[str]:
    """The archives that `-l` may find in a folder that `-L` names."""
    joined = re.sub(r"(?m)^(-[lL])\n", r"\1", "\n".join(arguments))
    for folder in re.findall(r"(?m)^-L(.+)", joined):
        yield from (f"{folder}/lib{name}.a" for name in re.findall(r"(?m)^-l(.+)", joined))


def may_have_site(file: str) -> bool:
    """A source or bitcode file names one of Enzyme's entry points, and does not just declare it."""
    with suppress(OSError, ValueError):
        if Path(file).is_file() and not re.search(r"Enzyme[^/]*\.(so|dylib)$", file):
            data = Path(file).read_bytes()
            return b"__enzyme_" in data and bool(_ENTRY.search(_DECLARATION.sub(b"", data)))
    return False
