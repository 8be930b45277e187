"""Runs the `souffle` executable.

It gets the rule files' own text, one after another, less their includes and their `.input` and
`.output` lines. So it needs no preprocessor, and reads and writes just what was asked for.
"""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pydatalog_ir.datalog.factfiles import FactFile, numeric_columns
from pydatalog_ir.datalog.solution import Facts, Solution
from pydatalog_ir.datalog.syntax import Program, Source
from pydatalog_ir.errors import InputError

_QUOTED = {"rfc4180": "true"}
_WRITTEN_QUOTE = r'\""'  # Soufflé reads a quotation mark as "", but puts a backslash before it.
_OPTIONS = ["--no-preprocessor", "--no-warn", "--pragma=RamSIPS:delta-max-bound"]
_INSTALL = "install Soufflé 2.5 (https://souffle-lang.github.io/install), or use another engine"


def run(program: Program, facts: Facts, wanted: Sequence[str], jobs: int, name: str) -> Solution:
    """Errors are placed at `name`."""
    executable = shutil.which("souffle")
    if executable is None:
        raise InputError("there is no `souffle` on PATH", name, help=_INSTALL)
    lines = [
        *map(_stage, program.sources),
        *(f".input {relation}(rfc4180=true)" for relation in facts),
        *(f".output {relation}(rfc4180=true)" for relation in wanted),
    ]
    try:
        with TemporaryDirectory() as scratch:
            directory = Path(scratch)
            text = "".join(f"{line}\n" for line in lines)
            (directory / "rules.dl").write_bytes(text.encode(errors="surrogateescape"))
            for relation, rows in facts.items():
                FactFile(directory / f"{relation}.facts", _QUOTED).write(rows)
            command = [str(Path(executable).absolute()), *_OPTIONS, f"--jobs={jobs}", "rules.dl"]
            _execute(command, directory, name)
            solved = {}
            for relation in wanted:
                numeric = numeric_columns(program, program.relations[relation])
                file = FactFile(directory / f"{relation}.csv", _QUOTED)
                solved[relation] = sorted(file.read(numeric, quote=_WRITTEN_QUOTE))
            return Solution(solved)
    except OSError as error:
        raise InputError(f"cannot run souffle: {error.strerror}", name) from None


def _stage(source: Source) -> str:
    """The text with its omitted parts blank, under a line that gives Soufflé the file's name."""
    text = source.text
    for start, end in source.omitted:
        text = text[:start] + re.sub(r".", " ", text[start:end]) + text[end:]
    file = re.sub(r'["\\\r\n]', "?", source.file)
    return f'#line 1 "{file}"\n{text}'


def _execute(command: list[str], directory: Path, name: str) -> None:
    done = subprocess.run(command, cwd=directory, capture_output=True, check=False)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        lines.sort(key=lambda line: not line.startswith("Error"))
        reason = lines[0][:300] if lines else f"exit status {done.returncode}"
        raise InputError(f"souffle failed: {reason}", name)
