"""A compiler's first error, as one of ours."""

from __future__ import annotations

import re
from pathlib import Path

from pydatalog_ir.errors import InputError
from pydatalog_ir.paths import shown

_CLANG_ERROR = re.compile(r"^(.+?):(\d+):(\d+): (?:fatal )?error: (.*)", re.MULTILINE)
_RUST_ERROR = re.compile(r"^error(?:\[\w+\])?: (.*)\n *--> (.+):(\d+):(\d+)", re.MULTILINE)
NAME_THE_PLUG_IN = "name the plug-in after --, as in -- -fplugin=/path/to/ClangEnzyme-19.so"


def compile_error(output: bytes, file: Path, folder: Path | None) -> InputError:
    said = output.decode(errors="replace")
    if found := _CLANG_ERROR.search(said):
        where, line, column, message = found.groups()
    elif found := _RUST_ERROR.search(said):
        message, where, line, column = found.groups()
    else:
        lines = [line for line in said.splitlines() if "error" in line] or [said.strip()]
        cause = lines[0].rpartition("error: ")[2] or "the compiler crashes"
        return InputError(f"this does not compile: {cause}", str(file))
    help = "give the compiler its flags after --, as in -- -I include" * ("not found" in message)
    help = NAME_THE_PLUG_IN if message.startswith("'enzyme/") else help
    place = shown((folder or Path()) / where), int(line), int(column)
    return InputError(f"this does not compile: {message}", *place, help=help)
