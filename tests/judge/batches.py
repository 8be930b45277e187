"""Runs many programs as one module, since starting Enzyme costs seconds."""

import math
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.tools import find

HERE = Path(__file__).parent
FLAGS = "-w -fopenmp -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops"
_PROGRAM = re.compile(r"p(\d+)_")


@cache
def enzyme_python():
    """A Python that has `enzyme-ad`: that of ENZYME_PYTHON, or this one. None if neither has."""
    python = os.environ.get("ENZYME_PYTHON", sys.executable)
    probe = "import importlib.util as u, sys; sys.exit(not u.find_spec('enzyme_ad'))"
    return python if subprocess.run([python, "-c", probe], check=False).returncode == 0 else None


class Run(NamedTuple):
    numbers: dict[int, list[float]]
    """What each program that ran to its end printed."""
    mismatched: set[int]
    """The programs of which Enzyme says "Mismatched activity"."""
    blamed: set[int]
    """If Enzyme did not take the module, the programs that it names."""
    taken: bool


def compiled(programs, level, folder):
    calls = "".join(f"  RUN({p.number}, p{p.number}_run);\n" for p in programs)
    parts = ['#include "prelude.h"', *(p.text for p in programs), f"int main(void) {{\n{calls}}}\n"]
    source, module = folder / "batch.c", folder / "batch.ll"
    source.write_text("\n\n".join(parts))
    command = [find("clang"), level, *FLAGS.split(), "-I", HERE, "-S", "-emit-llvm", source]
    subprocess.run([*command, "-o", module], check=True, timeout=300)
    return module


@cache
def _server():
    command = [enzyme_python(), "-W", "ignore", HERE / "enzyme_run.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "2"}, **pipes)


class Done(NamedTuple):
    returncode: int
    stdout: str
    stderr: str
    kibibytes: int


def enzyme(module):
    """Differentiate a module and run it."""
    print(module, file=_server().stdin, flush=True)
    status, peak = map(int, _server().stdout.readline().split())
    printed = (Path(f"{module}.{end}").read_text(errors="replace") for end in ("out", "err"))
    return Done(status, *printed, peak)


def run(module):
    done = enzyme(module)
    printed = re.findall(r"^(\d+)((?: \S+)*) done$", done.stdout, re.MULTILINE)

    def named(pattern):
        lines = re.findall(pattern, done.stderr, re.MULTILINE)
        return {int(found[1]) for line in lines if (found := _PROGRAM.search(line))}

    return Run(
        {int(number): [*map(float, words.split())] for number, words in printed},
        named(r"^.*(?=Mismatched activity)"),
        named(r"^(?:error: |define .*@(?:preprocess|diffe|augmented)).*"),
        done.returncode == 0 and "error: " not in done.stderr,
    )


def taken(programs, level, folder):
    """Modules that Enzyme takes, with their programs and runs. It refuses the programs left out."""
    pending = [list(programs)]
    while pending:
        batch = pending.pop()
        module = compiled(batch, level, folder)
        if (found := run(module)).taken:
            yield batch, module, found
        elif len(rest := [p for p in batch if p.number not in found.blamed]) < len(batch):
            pending += [rest] * bool(rest)
        elif len(batch) > 1:
            pending += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]


def same(these, those):
    pairs = (pair for pair in zip(these, those, strict=False) if not all(map(math.isnan, pair)))
    close = all(math.isclose(a, b, rel_tol=1e-8, abs_tol=1e-11) for a, b in pairs)
    return close and len(these) == len(those)


def matches_differences(numbers):
    """A program's last two numbers are one derivative, by Enzyme and by finite differences."""
    return math.isclose(*numbers[-2:], rel_tol=1e-7, abs_tol=1e-7)
