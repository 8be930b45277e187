"""Has clang write a file's IR as the user's build makes it, before any of LLVM's passes has run.

The driver is asked for the command of its front end. There each option has one spelling, whatever
the user wrote, so what would write a file or run Enzyme can be taken out.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydatalog_ir import programs
from pydatalog_ir.errors import InputError
from pydatalog_ir.frontends.diagnostics import NAME_THE_PLUG_IN, compile_error
from pydatalog_ir.frontends.request import operand
from pydatalog_ir.frontends.units import Unit
from pydatalog_ir.paths import shown

_RAW = ("-emit-llvm-bc", "-disable-llvm-passes")
_WORD = r' "((?:\\.|[^"\\])*+)"'
_JOB = re.compile(rf"^(?:{_WORD})+$", re.MULTILINE | re.DOTALL)
_NOT_FOR_THE_DRIVER = re.compile(r"-[cSE]|-M{1,2}|--?save-temps.*|-fsyntax-only|-Werror.*")
_WITH_FILE = re.compile(
    r"-(?:o|MT|dependency-(?:file|dot)|header-include-file|serialize-diagnostic-file"
    r"|diagnostic-log-file|opt-record-\w+|stack-usage-file|split-dwarf-\w+|coverage-\w+-file"
    r"|module-dependency-dir|internal-stats-file)"
)
_DROPPED = re.compile(
    r"-(?:emit-(?:obj|llvm.*)|S|M[PGV]|ftime-trace.*|stats-file=.*|coverage-\w+-file=.*"
    r"|f(?:test-coverage|profile-.*|coverage-.*|sanitize.*|no-sanitize.*|embed-bitcode.*)"
    r"|f(?:lto.*|split-lto-unit|whole-program-vtables|virtual-function-elimination)"
    r"|f(?:thin-link-bitcode=.*|module-output.*|pass-plugin=.*|color-diagnostics)"
    r"|f(?:debug|file)-prefix-map=.*)"
)
"""Flags that write files, run Enzyme, or would hide the program's own code or names."""
_QUOTED_IN_ERROR = re.compile(rb"(?m)^(?:\S+: )?error: [^'\n]*'([^'\n]+)'")
PLUG_IN = re.compile(r"(?:Clang|LLVM|LLD)Enzyme(?:-(\d+))?")

_MARKER = re.compile(r'\n# (\d+) "(.*)"(.*)')
_ATTRIBUTE = re.compile(
    r"(?:\[\[[^\]\n]*?|__attribute__\s*\(\((?:(?!\)\))[^\"\n])*?)\b(enzyme(?:::|_)"
    r"(?:inactive|function_like|nofree|sparse_accumulate|shouldrecompute))\b"
)
_TEST_FOR_THE_PLUG_IN = re.compile(
    r"(?m)^[ \t]*#[ \t]*(?:el)?if(?:.*\\\n)*.*?(ENZYME_VERSION_\w+|(?<=attribute\()enzyme[\w:]+)"
)
_REGISTRATION = re.compile(
    r"(\b\w*__enzyme_(?:register_|function_like|inactive|allocation_like|shouldrecompute)\w*)"
    r"(?=((?:\s*\[[^\]]*\]|\)\s*\([^()]*\))?\s*=)?)"
)


def compile_with_clang(driver: str, unit: Unit, output: Path, action: Sequence[str] = _RAW) -> None:
    flags = [flag for flag in unit.flags if not _NOT_FOR_THE_DRIVER.fullmatch(flag)]
    while True:
        try:
            job = _front_end(driver, flags, unit, output.parent)
            if not any(map(PLUG_IN.search, unit.flags)):
                job += _in_place_of_the_plug_in(job, unit)
            _run([*job, *action, "-o", output], unit)
            return
        except _FailedError as failure:
            # A database may have been written for GCC. An error with no place names the flag.
            said: bytes = failure.args[0]
            quoted = {*map(os.fsdecode, _QUOTED_IN_ERROR.findall(said))} if unit.folder else set()
            kept = [flag for flag in flags if quoted.isdisjoint(_spellings(flag))]
            if kept == flags:
                raise compile_error(said, unit.path, unit.folder) from None
            flags = kept


def _spellings(flag: str) -> list[str]:
    """An error may quote a whole flag, its name or its value."""
    name, equals, value = flag.partition("=")
    return [flag, name + equals, value] if flag.startswith(("-m", "-f")) else [flag]


class _FailedError(Exception):
    """What the compiler said."""


def _run(command: Sequence[str | Path], unit: Unit) -> programs.Done:
    done = programs.run(command, unit.path, unit.folder)
    if done.returncode:
        raise _FailedError(done.stderr)
    return done


def jobs_in(said: bytes) -> list[list[str]]:
    """The commands that a driver prints for `-###`."""
    printed = (re.findall(_WORD, job[0], re.DOTALL) for job in _JOB.finditer(os.fsdecode(said)))
    return [[re.sub(r"\\(.)", r"\1", word) for word in job] for job in printed]


def _front_end(driver: str, flags: Sequence[str], unit: Unit, scratch: Path) -> list[str]:
    """Its command, with debug info, and with no action or output yet."""
    asked = [driver, "-###", *flags, "-c", "-g", "-gcolumn-info", "-w", operand(unit.path)]
    said = _run(asked, unit).stderr
    front_ends = [job for job in jobs_in(said) if job[1:2] == ["-cc1"]]
    if not front_ends or _QUOTED_IN_ERROR.search(said):
        raise _FailedError(said)
    job = [*_harmless(front_ends[-1], unit.folder or Path())]
    loads = any(word == "-load" and PLUG_IN.search(job[n + 1]) for n, word in enumerate(job[:-1]))
    caches = any(word.startswith("-fmodules-cache-path=") for word in job)
    return (
        job + ["-mllvm", "-enzyme-enable=0"] * loads + [f"-fmodules-cache-path={scratch}"] * caches
    )


def _harmless(job: Sequence[str], folder: Path) -> Iterator[str]:
    words = iter(job)
    for word in words:
        if word == "-mllvm":
            option = next(words)
            yield from [word, option] * (not option.lstrip("-").startswith("enzyme"))
        elif word == "-include-pch":
            # It may not be built yet, or be another compiler's. Its header is beside it.
            header = (precompiled := Path(next(words))).with_suffix("")
            if not (folder / header).is_file():
                yield from (word, str(precompiled))
            elif str(header) not in job:
                yield from ("-include", str(header))
        elif _WITH_FILE.fullmatch(word):
            next(words)
        elif not _DROPPED.fullmatch(word):
            yield word


def _needs_of_the_plug_in(text: str, unit: Unit) -> Iterator[tuple[Path, int, str]]:
    """The place and the name of each of its attributes in the preprocessed text, and each `#if`."""
    folder = unit.folder or Path()
    for found in _ATTRIBUTE.finditer(text) if "enzyme" in text else ():
        *_, last = _MARKER.finditer(text, 0, found.start())
        yield (
            folder / last[2],
            int(last[1]) + text.count("\n", last.end() + 1, found.start(1)),
            found[1],
        )
    if any("ENZYME_VERSION" in flag for flag in unit.flags):  # The user has defined it, or not.
        return
    own = {folder / name: None for _, name, kinds in _MARKER.findall(text) if "3" not in kinds}
    for file in filter(Path.is_file, own):
        source = file.read_text(errors="replace")
        for found in _TEST_FOR_THE_PLUG_IN.finditer(source):
            yield file, 1 + source.count("\n", 0, found.start()), found[1]


def _in_place_of_the_plug_in(job: Sequence[str], unit: Unit) -> list[str]:
    """Flags that keep a static registration, which clang would drop as unused.

    Source that needs more of Enzyme's plug-in than that is refused.
    """
    text = _run([*job, "-E"], unit).stdout.decode(errors="replace")
    for file, line, word in _needs_of_the_plug_in(f"\n{text}", unit):
        message = f"only Enzyme's plug-in for clang knows {word}"
        raise InputError(message, shown(file), line, help=NAME_THE_PLUG_IN)
    uses = [
        use
        for line in text.split("\n")
        if "__enzyme_" in line
        for use in _REGISTRATION.findall(line)
    ]
    unused = {name for name, _ in uses} - {name for name, is_set in uses if not is_set}
    return [f"-D{name}=__attribute__((used)) {name}" for name in sorted(unused)]
