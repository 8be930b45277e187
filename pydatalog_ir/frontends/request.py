"""What the user gives."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydatalog_ir.errors import InputError
from pydatalog_ir.ir.source import Focus

COMPILED = {
    ".c": "clang",
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++"), "clang++"),
    **dict.fromkeys((".f", ".for", ".f90", ".f95", ".f03", ".f08"), "flang"),
    ".rs": "rustc",
}
"""The compiler for each suffix, in lower case."""


class Request(NamedTuple):
    paths: Sequence[Path]
    flags: Sequence[str] = ()
    function: str | None = None
    types: str | None = None
    activity: Sequence[str] | None = None
    source_root: Path | None = None
    callers: bool = False
    """The code around the sites is needed too."""
    llvm: str | None = None
    mode: str = "reverse"
    line: int = 0
    """Where `function` is defined, if that is known."""

    @property
    def name(self) -> str:
        return str(self.paths[0])

    @property
    def focus(self) -> Focus:
        return Focus(() if self.function is None else [self.function], self.callers)

    def error(self, message: str, help: str = "") -> InputError:
        return InputError(message, self.name, help=help)

    def arguments(self) -> tuple[str, str]:
        """For a shell, what asks the same again: before a command's own arguments, and after."""
        activity = None if self.activity is None else ",".join(self.activity)
        options = {"--function": self.function, "--types": self.types, "--activity": activity}
        options["--llvm"] = self.llvm
        options["--mode"] = None if self.mode == "reverse" else self.mode
        words = [word for pair in options.items() if pair[1] is not None for word in pair]
        words += ["--", *self.flags] * bool(self.flags)
        return shlex.join(map(str, self.paths)), "".join(f" {shlex.quote(str(w))}" for w in words)


def project_file(path: Path) -> Path:
    """A folder stands for the file that describes its project."""
    inside = (path / name for name in ("compile_commands.json", "Cargo.toml"))
    return next(filter(os.path.isfile, inside), path)


def operand(path: Path) -> str:
    """A path that no program takes for an option, or for a file of options."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def require_file(path: Path) -> None:
    if not path.exists():
        raise InputError("cannot read this: No such file or directory", str(path))
