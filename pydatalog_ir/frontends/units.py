"""Source files, and the commands that the user's build compiles them with."""

from __future__ import annotations

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydatalog_ir.errors import InputError
from pydatalog_ir.frontends.request import COMPILED, Request, project_file
from pydatalog_ir.llvm.toolchain import is_compiler
from pydatalog_ir.paths import real
from pydatalog_ir.response_files import expanded

_PRECOMPILES = re.compile(r"-emit-pch|(?:-x)?(?:c|c\+\+)-header")


class Unit(NamedTuple):
    path: Path
    flags: tuple[str, ...]
    folder: Path | None = None
    """Where its compiler runs, if a database lists it."""
    driver: str = ""
    """The compiler that the database names."""

    @property
    def compiler(self) -> str:
        """Which of LLVM's compilers is for its language."""
        own = COMPILED[self.path.suffix.lower()]
        as_cxx = own == "clang" and (self.path.suffix == ".C" or "++" in Path(self.driver).name)
        return "clang++" if as_cxx else own

    @property
    def level(self) -> str:
        """As LLVM names its pipelines, such as "O2"."""
        return "O2" if self.compiler == "rustc" else level_of(self.flags)


def level_of(flags: Sequence[str]) -> str:
    last = [flag[2:] for flag in ("-O0", *flags) if flag.startswith("-O")][-1]
    return "O" + {"": "1", "g": "1", **{level: level for level in "012sz"}}.get(last, "3")


def configurations(request: Request) -> list[list[Unit]]:
    """The programs to link. There are several if a database builds one file in several ways.

    Source files that are named beside a database are the only ones taken from it.
    """
    paths, flags = [*map(project_file, request.paths)], (*expanded(request.flags, Path()),)
    listed: defaultdict[Path, dict[Unit, None]] = defaultdict(dict)
    for database in (path for path in paths if path.suffix == ".json"):
        for unit in _database_units(database, flags):
            listed[unit.path][unit] = None
    named = {real(path): path for path in paths if path.suffix.lower() in COMPILED}
    files = [listed.get(key) or [Unit(path, flags)] for key, path in named.items()]
    files = files or [*listed.values()]

    def beside(unit: Unit) -> tuple[Unit, ...]:
        """A database does not say what is linked with what, but one target has like flags."""
        own = {*unit.flags}
        return tuple(
            unit if unit in ways else min(ways, key=lambda other: len(own ^ {*other.flags}))
            for ways in files
        )

    alternatives = [unit for ways in files if len(ways) > 1 for unit in ways]
    found = dict.fromkeys(map(beside, alternatives)) or [[unit for (unit,) in files]]
    return [[*units] for units in found]


def _database_units(database: Path, flags: Sequence[str]) -> Iterator[Unit]:
    """The entries of a compile_commands.json, whichever compiler they name."""
    try:
        for entry in json.loads(database.read_bytes()):
            folder = real(database).parent / entry["directory"]
            path = real(folder / entry["file"])
            words = [*expanded(entry.get("arguments") or shlex.split(entry["command"]), folder)]
            if path.suffix.lower() in COMPILED and not any(map(_PRECOMPILES.fullmatch, words)):
                driver, own = _split(words, folder, path)
                yield Unit(path, (*own, *flags), folder, driver)
    except OSError as error:
        raise InputError(f"cannot read this: {error.strerror}", str(database)) from None
    except json.JSONDecodeError as error:
        raise InputError(error.msg.lower(), str(database), error.lineno, error.colno) from None
    except (KeyError, TypeError, ValueError, AttributeError):
        help = "each entry has a directory, a file, and a command or arguments"
        raise InputError("this is not a compile_commands.json", str(database), help=help) from None


def _split(words: list[str], folder: Path, path: Path) -> tuple[str, list[str]]:
    """The compiler and its flags. A prefix such as `nice -n 5 ccache` may come before those."""
    end = words.index("--") if "--" in words else len(words)
    first_flag = next((n for n, word in enumerate(words) if word.startswith("-")), end)
    named = [n for n, word in enumerate(words) if is_compiler(word)]
    at = named[0] if named else first_flag - 1
    while at + 1 in named:  # As in `distcc clang`.
        at += 1
    rest = words[at + 1 :]
    flags = rest[: rest.index("--")] if "--" in rest else rest
    outputs = {n + step for n, word in enumerate(flags) if word == "-o" for step in (0, 1)}
    own = [w for n, w in enumerate(flags) if n not in outputs and real(folder / w) != path]
    driver = words[at] if named else ""
    return str(folder / driver) if "/" in driver else driver, own
