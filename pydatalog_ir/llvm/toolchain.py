"""The one LLVM of a run: its compilers and its library."""

from __future__ import annotations

import os
import re
import shutil
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydatalog_ir import programs
from pydatalog_ir.errors import InputError
from pydatalog_ir.llvm.library import Library
from pydatalog_ir.paths import real

OLDEST, NEWEST = 15, 22
"""The versions that are supported. A newer one is used only if it is asked for or alone."""
VARIABLES = {"clang": "CC", "clang++": "CXX", "flang": "FC"}
_COMPILER = re.compile(
    r"(?:\w[\w.]*-)*(?:\w*(?:clang|cc|c\+\+|g\+\+|cxx|CC|flang|fortran|fort|f90|f95|f77)|icp?x)"
    r"(?:\+\+|-new)?(?:-[\d.]+)?"
)
_SPELLINGS = {"flang": ("flang", "flang-new")}
_PROGRAMS = ("clang", "flang", "opt", "llvm-config")
"""Each of these shows that a version is installed, and where."""
_PRODUCER = re.compile(
    rb"(?<!Apple )(?:clang|flang|flang-new) version (\d+)\.|rustc version 1\.(\d+)"
)
_RUST_RELEASES = (70, 73, 78, 82, 87, 91, 95)
"""The first Rust 1.x with LLVM 16, with LLVM 17, and so on."""
_TYPED_POINTER = re.compile(rb'(?m)^[ \t]*(?:define|declare) [^;"\n]*\*')


class Toolchain(NamedTuple):
    version: int
    folder: Path | None = None
    """Where its programs are, if one of them was named."""

    def find(self, tool: str) -> str | None:
        """The program of this version, such as `clang++-19` for "clang++"."""
        names = _SPELLINGS.get(tool, (tool,))
        own = (shutil.which(name, path=self.folder) for name in names if self.folder)
        numbered = (shutil.which(f"{name}-{self.version}") for name in names)
        plain = (path for path in map(shutil.which, names) if path)
        fitting = (path for path in plain if version_of(path) == self.version)
        return next((path for each in (own, numbered, fitting) for path in each if path), None)

    def compiler(self, tool: str, file: str) -> str:
        if found := self.find(tool):
            return found
        name, version = tool.rstrip("+"), self.version
        conda = f"{tool.replace('+', 'x')}={version}"
        help = (
            f"install {name}-{version} (Debian, Ubuntu), {conda} (conda-forge) or llvm (Homebrew)"
        )
        message = f"reading this needs {tool} {version}, which is not on PATH"
        raise InputError(message, file, help=help)

    def loaded(self) -> Library | None:
        for file in self._library_files():
            with suppress(OSError):
                return _library(file, self.version)
        return None

    def library(self, file: str) -> Library:
        if found := self.loaded():
            return found
        message = f"reading this needs the shared library of LLVM {self.version}, libLLVM"
        raise InputError(message, file, help=how_to_install(self.version))

    def _library_files(self) -> Iterator[str]:
        """The one beside the compiler, then the system's, then that of its other programs."""
        version = self.version
        yield from _libraries_beside(self.folder) if self.folder else ()
        yield from (f"libLLVM.so.{version}.1", f"libLLVM-{version}.so.1", f"libLLVM-{version}.so")
        for program in filter(None, map(self.find, (*_PROGRAMS, "rustc"))):
            yield from _libraries_beside(_home(program))


def how_to_install(version: int) -> str:
    return f"install libllvm{version} (Debian, Ubuntu, conda-forge) or llvm@{version} (Homebrew)"


@cache
def _library(file: str, version: int) -> Library:
    return Library(file, version)


def _libraries_beside(folder: Path) -> Iterator[str]:
    """A folder such as /usr/lib may have those of several versions."""
    version = next(
        (version_of(str(p)) for name in (*_PROGRAMS, "rustc") if (p := folder / name).exists()), 0
    )
    for pattern in (f"libLLVM.so.{version}*", f"libLLVM-{version}*", "libLLVM.dylib"):
        yield from map(str, sorted(folder.parent.glob(f"lib*/{pattern}")))


def _home(program: str) -> Path:
    """The folder that a program is really in. rustup's `rustc` only stands for another."""
    if Path(program).name == "rustc":
        return Path(os.fsdecode(_output(program, "--print=sysroot").strip()), "bin")
    return real(Path(program)).parent


@cache
def _output(*command: str) -> bytes:
    with suppress(InputError):
        return programs.run(command, command[0]).stdout
    return b""


def version_of(program: str) -> int:
    """The major version of LLVM in a program, or 0 if it has none that is known."""
    if named := re.search(r"(?:/llvm-|/clang-)(\d+)(?:/bin/[^/]+)?$", str(real(Path(program)))):
        return int(named[1])
    said = _output(program, "-vV" if Path(program).name == "rustc" else "--version")
    stated = re.search(rb"(?:(?<!Apple )[cf]lang|flang-new|LLVM) version:? (\d+)|\A(\d+)\.\d", said)
    return int(stated[1] or stated[2]) if stated else 0


def of_program(program: str) -> Toolchain | None:
    """The toolchain that a compiler belongs to, if it is here and is a supported LLVM."""
    found = shutil.which(program)
    if found and (version := version_of(found)) >= OLDEST:
        home = _home(found)
        # A wrapper such as mpicc may be among the programs of another version.
        own = any(
            version_of(str(p)) == version for n in (*_PROGRAMS, "rustc") if (p := home / n).exists()
        )
        return Toolchain(version, home if own else None)
    return None


def of_option(given: str, file: str) -> Toolchain:
    """`--llvm` gives a version, or the folder that LLVM is installed in."""
    if given.isdecimal() and int(given) >= OLDEST:
        return Toolchain(int(given))
    inside = (str(Path(given, below, name)) for below in ("bin", "") for name in _PROGRAMS)
    if found := next(filter(None, map(of_program, inside)), None):
        return found
    help = f"give a version from {OLDEST} on, or the folder that has bin/clang"
    raise InputError(f"--llvm {given} names no LLVM that is supported", file, help=help)


def producer(data: bytes) -> int:
    """The version of LLVM that a module is meant for, or 0 if nothing says."""
    versions = [
        int(own) if own else OLDEST + bisect_right(_RUST_RELEASES, int(rust))
        for match in re.finditer(rb" version \d", data)
        for own, rust in _PRODUCER.findall(data[max(match.start() - 16, 0) : match.end() + 8])
    ]
    if max(versions, default=0) >= OLDEST:
        return max(versions)
    return OLDEST if b"*" in data and _TYPED_POINTER.search(data) else 0


def installed(tools: Iterable[str] = _PROGRAMS) -> list[int]:
    """The versions that have one of `tools` on PATH, the one to prefer first."""
    names = "|".join(re.escape(name) for tool in tools for name in _SPELLINGS.get(tool, (tool,)))
    pattern, found = re.compile(rf"(?:{names})(?:-(\d+))?"), set()
    for folder in filter(os.path.isdir, os.get_exec_path()):
        for match in filter(None, map(pattern.fullmatch, os.listdir(folder))):  # noqa: PTH208
            found.add(int(match[1] or version_of(str(Path(folder, match[0])))))
    return sorted((v for v in found if v >= OLDEST), key=lambda v: (v > NEWEST, abs(v - NEWEST)))


def newest(tools: Sequence[str] = ()) -> Toolchain:
    """The newest that has all these compilers or, if none is needed, that has a library."""
    if tools:
        versions = installed(tools)
        whole = (v for v in versions if all(map(Toolchain(v).find, tools)))
        return Toolchain(next(whole, (*versions, NEWEST)[0]))
    versions = [*installed(), *range(NEWEST, OLDEST - 1, -1)]
    return next((each for each in map(Toolchain, versions) if each.loaded()), Toolchain(NEWEST))


def nearest(version: int) -> Toolchain:
    """The one to read a module of `version` with. A newer LLVM reads what an older one wrote."""
    newer = map(Toolchain, range(version, NEWEST + 1))
    return next((each for each in newer if each.loaded()), Toolchain(version))


def of_environment(tools: Iterable[str] = VARIABLES) -> Toolchain | None:
    """The toolchain of the first of these compilers that `CC`, `CXX` or `FC` names."""
    return next(filter(None, (of_program(from_environment(tool)) for tool in tools)), None)


def from_environment(tool: str) -> str:
    """The variable may also have a launcher before the compiler, and flags after it."""
    words = os.environ.get(VARIABLES.get(tool, ""), "").split()
    return next(filter(is_compiler, words), "")


def is_compiler(word: str) -> bool:
    return bool(_COMPILER.fullmatch(Path(word).name))


def preferred() -> Toolchain:
    """For a module that names no producer."""
    own = of_environment()
    return own if own and own.loaded() else newest()
