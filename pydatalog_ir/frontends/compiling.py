"""Chooses the toolchain, and has its compilers write each source file's IR."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pydatalog_ir import programs
from pydatalog_ir.errors import InputError
from pydatalog_ir.frontends.clang import PLUG_IN, compile_with_clang
from pydatalog_ir.frontends.diagnostics import compile_error
from pydatalog_ir.frontends.request import Request, operand, require_file
from pydatalog_ir.frontends.rust import compile_with_rustc
from pydatalog_ir.frontends.units import Unit
from pydatalog_ir.llvm import toolchain
from pydatalog_ir.llvm.toolchain import Toolchain

_FLANG_WITH_VALUE = ("-o", "-MF", "-MT", "-MQ", "-MJ", "-J", "-module-dir")
_NOT_FOR_FLANG = re.compile(
    r"-[cS]|-M(M?D?|P|[FTQJ].+)|-J.+|-Werror.*|-g(\d|line-.*|split-dwarf)|--coverage|-save-temps.*"
    r"|-f(lto|plugin|pass-plugin|sanitize|profile|time-trace|(save-)?optimization-record).*"
    r"|-f(debug|file)-prefix-map.*|-mllvm=--?enzyme.*"
)
_UNKNOWN_FLAG = re.compile(r"error: unknown argument:? '([^']*)'")


def toolchain_for(
    request: Request, units: Sequence[Unit], modules: Sequence[bytes] = (), *, rust: bool = False
) -> Toolchain:
    """`modules` are the inputs that are IR already. With `rust`, Cargo will add to those."""
    if request.llvm:
        return toolchain.of_option(request.llvm, request.name)
    tools = sorted({unit.compiler for unit in units} - {"rustc"})
    drivers = map(toolchain.of_program, dict.fromkeys(unit.driver for unit in units))
    versions = (v for unit in units for flag in unit.flags for v in PLUG_IN.findall(flag) if v)
    if named := next(filter(None, drivers), None) or next(map(Toolchain, map(int, versions)), None):
        return named

    def likely() -> Iterator[Toolchain | None]:
        if rust or any(unit.compiler == "rustc" for unit in units):
            yield toolchain.of_program("rustc")
        for tool in (*tools, *toolchain.VARIABLES) if tools else ():
            yield toolchain.of_environment([tool])
        if producer := max(map(toolchain.producer, modules), default=0):
            yield toolchain.nearest(producer)

    usable = (each for each in likely() if each and all(map(each.find, tools)))
    return next(usable, None) or (toolchain.newest(tools) if tools else toolchain.preferred())


def compile_all(units: Sequence[Unit], chosen: Toolchain, scratch: Path) -> dict[Unit, Path]:
    """The bitcode of each. A Fortran file that fails is tried again after the others."""
    outputs = {unit: scratch / f"{number}.bc" for number, unit in enumerate(units)}

    def compile(unit: Unit) -> None:
        require_file(unit.path)
        if unit.compiler == "rustc":
            compile_with_rustc(unit, outputs[unit])
        else:
            work = _compile_with_flang if unit.compiler == "flang" else compile_with_clang
            work(_driver(unit, chosen), unit, outputs[unit])

    pending = [unit for unit in outputs if unit.compiler == "flang"]
    programs.in_parallel(compile, [unit for unit in outputs if unit not in pending])
    while pending:
        errors = {}
        for unit in pending:
            try:
                compile(unit)
            except InputError as error:
                errors[unit] = error
        if len(errors) == len(pending):
            raise min(errors.values(), key=lambda error: "module file" in error.message)
        pending = [*errors]
    return outputs


def macro_definitions(units: Sequence[Unit], chosen: Toolchain) -> str:
    """The `#define` lines that hold at the end of each C or C++ file."""

    def listed(unit: Unit) -> str:
        with TemporaryDirectory() as name:
            compile_with_clang(_driver(unit, chosen), unit, Path(name, "macros"), ("-E", "-dM"))
            return Path(name, "macros").read_text(errors="replace")

    return "".join(programs.in_parallel(listed, [u for u in units if "clang" in u.compiler]))


def _driver(unit: Unit, chosen: Toolchain) -> str:
    """The very program that the user's build runs, if that is of the chosen version."""
    for named in (unit.driver, toolchain.from_environment(unit.compiler)):
        if (own := toolchain.of_program(named)) and own.version == chosen.version:
            return str(Path(shutil.which(named) or named).absolute())
    return chosen.compiler(unit.compiler, str(unit.path))


def _compile_with_flang(driver: str, unit: Unit, output: Path) -> None:
    """Fortran's modules go beside the output."""
    flags: list[str] = []
    for word in (words := iter(unit.flags)):
        if word in _FLANG_WITH_VALUE:
            next(words, "")
        elif word.lstrip("-").startswith("enzyme") and flags[-1:] == ["-mllvm"]:
            flags.pop()
        elif not _NOT_FOR_FLANG.fullmatch(word):
            flags.append(word)
    own = ["-O0", "-g", "-c", "-emit-llvm", "-module-dir", str(output.parent), "-o", str(output)]
    while True:
        done = programs.run([driver, *flags, *own, operand(unit.path)], unit.path, unit.folder)
        if not done.returncode:
            return
        # A database may have been written for GCC.
        foreign = {*_UNKNOWN_FLAG.findall(done.stderr.decode(errors="replace"))} & {*flags}
        if not (foreign and unit.folder):
            raise compile_error(done.stderr, unit.path, unit.folder)
        flags = [flag for flag in flags if flag not in foreign]
