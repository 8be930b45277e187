"""Holds each route to the user's own build, under each Enzyme: `python -m tests.judge.builds N`."""

import os
import re
import shutil
import subprocess
from collections import Counter
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pytest

from tests.tools import ANALYZE

from . import batches
from .forms import program_from_seed

LEVELS = ("-O2", "-O3", "-O0")
BATCH = 40
EARLY = ["-g", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-S", "-emit-llvm"]
MARKS = {
    "const": r"-> const|const: ",
    "dupnoneed": "noneed: ",
    "noalias": "nothing aliases",
    "alias scopes": "alias scope",
    "inactive load": "inactive: ",
    "reloaded load": "reloaded: ",
    "unrolled": "unrolled: ",
    "taped exp": "taped: ",
    "withdrawn": "it gets no ",
}
"""How the report shows each kind of mark."""


class RefusedError(Exception):
    """Its argument is what the tool said."""


class Build:
    """One of the three Enzymes, with the compiler that belongs to it."""

    variable, version = "", 0
    routes = ("tune", "tune, two files", "opt", "tune --whole-program")

    def __init__(self, folder, *flags):
        self.folder, self.numbers, self.marks = folder, count(), Counter()
        self.flags = [*flags, "-w", "-fno-math-errno", f"-I{batches.HERE}"]
        self.objects = []
        self.clang, self.enzyme = f"clang-{self.version}", os.environ.get(self.variable)

    def call(self, *command):
        quiet = {"LLVM_DISABLE_SYMBOLIZATION": "1", "CC": self.clang, "TMPDIR": str(self.folder)}
        options = {"cwd": self.folder, "env": os.environ | quiet, "errors": "replace"}
        done = subprocess.run(command, capture_output=True, timeout=600, check=False, **options)
        if done.returncode:
            raise RefusedError(done.stderr)
        return f"{done.stdout}\n{done.stderr}"

    def make(self, suffix, *command, after=()):
        output = self.folder / f"{next(self.numbers)}{suffix}"
        self.call(*command, "-o", output, *after)
        return output

    def sources(self, programs, route):
        calls = "".join(f"  RUN({p.number}, p{p.number}_run);\n" for p in programs)
        library = "\n".join(['#include "common.h"', *(p.library for p in programs), ""])
        own = "\n".join(['#include "prelude.h"', *(p.text for p in programs)])
        own += f"\nint main(void) {{\n{calls}}}\n"
        for number, text in enumerate([library, own] if "two" in route else [library + own]):
            (path := self.folder / f"part{number}.c").write_text(text)
            yield path

    def rewritten(self, route, given, after=()):
        command = [*ANALYZE, *route.partition(",")[0].split(), given]
        if route == "opt":
            self.count(self.call(*ANALYZE, given, *after))
            return self.make(".ll", *command, after=after)
        self.count(self.call(*command, "-o", output := f"{next(self.numbers)}.ll", *after))
        return self.folder / output

    def count(self, report):
        kinds = MARKS | {"pool": "from a pool", "gave up": "not tuned, since (?!it is built at)"}
        self.marks.update({kind: len(re.findall(words, report)) for kind, words in kinds.items()})

    def printed(self, programs, route, through_us):
        """What each program that runs to its end prints."""
        text = self.run([*self.sources(programs, route)], route, through_us)
        found = re.findall(r"^(\d+)((?: \S+)*) done$", text, re.MULTILINE)
        return {int(number): [*map(float, words.split())] for number, words in found}

    def early(self):
        """The flags that give IR as Enzyme would get it."""
        return [*self.flags, *EARLY]

    def run(self, sources, route, through_us):
        if route.startswith("cc"):
            return self.launched(sources, [*ANALYZE, "cc", "--verbose"] * through_us)
        modules = [self.make(".ll", self.clang, *self.early(), each) for each in sources]
        modules = [self.rewritten(route, each) if through_us else each for each in modules]
        return self.differentiate(self.make(".ll", f"llvm-link-{self.version}", "-S", *modules))


class PlugIn(Build):
    variable, version = "CLANG_ENZYME", 19
    routes = (*Build.routes, "tune, from source", "cc", "cc, two files")

    def early(self):
        return [*super().early(), f"-fplugin={self.enzyme}", "-mllvm", "-enzyme-enable=0"]

    def run(self, sources, route, through_us):
        if "source" not in route:
            return super().run(sources, route, through_us)
        if through_us:
            return self.differentiate(self.rewritten(route, *sources, ("--", *self.flags)))
        return self.differentiate(*sources)

    def launched(self, sources, launcher):
        """One file is given the plug-in. For several, Enzyme runs in the linker."""
        lld = Path(self.enzyme).with_name(f"LLDEnzyme-{self.version}.so")
        linker = [f"-fuse-ld=lld-{self.version}", f"-Wl,--load-pass-plugin={lld}"]
        own, linker = ("-flto", linker) if sources[1:] else (f"-fplugin={self.enzyme}", [])
        command = [*launcher, self.clang, *self.flags, own]
        objects = [f"{next(self.numbers)}.o" for _ in sources]
        said = [
            self.call(*command, "-c", s, "-o", o) for s, o in zip(sources, objects, strict=True)
        ]
        said.append(self.call(*command, *linker, *objects, *self.objects, "-lm", "-o", "launched"))
        self.count("".join(said))
        return self.call(self.folder / "launched")

    def differentiate(self, given):
        command = [
            self.clang,
            *self.flags,
            f"-fpass-plugin={self.enzyme}",
            given,
            *self.objects,
            "-lm",
        ]
        return self.call(self.make("", *command))


class Opt(Build):
    variable, version = "OPT_ENZYME", 15
    routes = (*Build.routes, "cc")

    def launched(self, sources, launcher):
        """This Enzyme cannot run in clang, so it is given the objects of an LTO build."""
        command = [*launcher, self.clang, *self.flags, "-flto", "-c", *sources]
        self.count(self.call(*command))
        objects = [source.with_suffix(".o").name for source in sources]
        return self.differentiate(self.make(".bc", f"llvm-link-{self.version}", *objects))

    def differentiate(self, module):
        loaded = [f"-load-pass-plugin={self.enzyme}", "-passes=enzyme"]
        done = self.make(".bc", f"opt-{self.version}", *loaded, module)
        return self.call(self.make("", self.clang, *self.flags, done, *self.objects, "-lm"))


class Wheel(Build):
    variable, version = "ENZYME_PYTHON", 22

    def differentiate(self, module):
        done = batches.enzyme(module)
        if done.returncode or "error: " in done.stderr:
            raise RefusedError(done.stderr)
        return done.stdout


ENZYMES = {"plug-in": PlugIn, "opt": Opt, "wheel": Wheel}


def is_installed(name):
    kind = ENZYMES[name]
    found = batches.enzyme_python() if kind is Wheel else os.environ.get(kind.variable)
    return bool(found and shutil.which(f"clang-{kind.version}"))


def require(name):
    """CI installs all but the plug-in for clang, which no one packages."""
    if not is_installed(name):
        missing = pytest.fail if os.environ.get("CI") and name != "plug-in" else pytest.skip
        missing(f"{ENZYMES[name].variable} names no Enzyme")


def taken(build, programs, route):
    """The groups of programs that the user's own build takes, and what they print."""
    pending = [programs]
    while pending:
        batch = pending.pop()
        try:
            yield batch, build.printed(batch, route, False)
        except RefusedError as refusal:
            named = re.findall(
                r"^(?:.*error: |define .*@(?:prep|diffe|augm)).*", str(refusal), re.M
            )
            blamed = {int(n) for line in named for n in re.findall(r"p(\d+)_", line)[:1]}
            if len(rest := [p for p in batch if p.number not in blamed]) < len(batch):
                pending += [rest] * bool(rest)
            elif len(batch) > 1:
                pending += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]


def judge_batch(enzyme, number):
    """The generated programs of one batch. Its number picks the route and the level."""
    choices = [*product(LEVELS, ENZYMES[enzyme].routes)]
    seeds = range(number * BATCH, (number + 1) * BATCH)
    return judge(enzyme, [*map(program_from_seed, seeds)], *choices[number % len(choices)])


def judge(enzyme, programs, level, route):
    """A tally, and a line for each fault."""
    kind = ENZYMES[enzyme]
    where, tally, faults = f"{enzyme}, {route}, {level}", Counter(), []
    with TemporaryDirectory() as name:
        build = kind(Path(name), level)
        groups = [*taken(build, programs, route)]
        if not (batch := [p for group, printed in groups for p in group if p.number in printed]):
            return tally, [f"{where}: Enzyme takes no program"]
        wanted = groups[0][1] if len(groups) == 1 else build.printed(batch, route, False)
        tally["Enzyme refuses it, or it crashes"] = len(programs) - len(batch)
        try:
            got = build.printed(batch, route, True)
        except RefusedError as refusal:
            return tally, [
                f"{where}: from {batch[0].number} on, it no longer builds: {str(refusal)[:600]}"
            ]
        for program in batch:
            if batches.same(wanted[program.number], got.get(program.number, [])):
                tally["the same numbers"] += 1
            elif _is_unsteady(kind, program, wanted[program.number], route, Path(name)):
                tally["left out: the user's own numbers depend on the optimization level"] += 1
            elif _varies(build, batch, program.number, wanted[program.number], route):
                tally["left out: the user's own numbers differ from run to run"] += 1
            else:
                faults.append(f"{where}: program {program.number} prints other numbers")
        return tally + Counter({f"marks: {k}": n for k, n in build.marks.items()}), faults


def _varies(build, batch, number, wanted, route):
    """Enzyme's code may read memory that nothing has set."""
    runs = (build.printed(batch, route, False).get(number, []) for _ in range(8))
    return not all(batches.same(wanted, again) for again in runs)


def _is_unsteady(kind, program, wanted, route, folder):
    for level in LEVELS:
        for _, printed in taken(kind(folder, level), [program], route):
            if not batches.same(wanted, printed.get(program.number, [])):
                return True
    return False


@click.command()
@click.argument("programs", type=int)
@click.option("--first", default=0, help="The first batch.")
@click.option("--enzyme", "enzymes", type=click.Choice([*ENZYMES]), multiple=True)
def main(programs, first, enzymes):
    totals = {name: Counter() for name in enzymes or filter(is_installed, ENZYMES)}
    for number, name in product(range(first, first + programs // BATCH), totals):
        tally, faults = judge_batch(name, number)
        totals[name] += tally + Counter(faults=len(faults))
        click.echo("\n".join([*faults, f"{name}, to batch {number}: {dict(totals[name])}"]))


if __name__ == "__main__":
    main()
