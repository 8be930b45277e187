"""Time and peak memory of Enzyme's derivative, before and after `tune`, as a Markdown table.

    ENZYME_PYTHON=... python -m benchmarks.derivative [SOURCE...] [-- FLAGS]

A program prints its numbers to stdout, and `seconds S` to stderr. -DBY_HAND builds it as an expert
would have written it.
"""

import re
import subprocess
import tempfile
from pathlib import Path

import click

from benchmarks.run import ANALYZE, header, row
from tests.judge import batches
from tests.tools import find

HERE = Path(__file__).parent
FLAGS = "-O2 -g -w -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops"
RUNS = 3


def timed(module: Path) -> tuple[list[float], float, str]:
    """What it prints, its best time, and its cell of the table."""
    runs = [batches.enzyme(module) for _ in range(RUNS)]
    if runs[0].returncode:
        raise click.ClickException(f"Enzyme fails on {module.name}: {runs[0].stderr[-300:]}")
    seconds = min(float(re.findall(r"^seconds (\S+)", run.stderr, re.M)[0]) for run in runs)
    cell = f"{seconds:.3f} s, {runs[0].kibibytes >> 10} MB"
    return [*map(float, runs[0].stdout.split())], seconds, cell


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1)
def main(words: tuple[str, ...]) -> None:
    flags = [*FLAGS.split(), *(word for word in words if word.startswith("-"))]
    sources = [Path(word) for word in words if not word.startswith("-")]
    sources = sources or [HERE.parent / "examples/network.c", *sorted(HERE.glob("gains/*.c*"))]
    header("Program", "As written", "Tuned", "Speed-up", "By hand")
    with tempfile.TemporaryDirectory() as folder:
        plain, hand, tuned = (Path(folder, f"{name}.ll") for name in ("plain", "hand", "tuned"))
        for source in sources:
            for module, own in ((plain, []), (hand, ["-DBY_HAND"])):
                command = [find("clang"), *flags, *own, "-S", "-emit-llvm", source, "-o", module]
                subprocess.run(command, check=True)
            subprocess.run([ANALYZE, "tune", plain, "-o", tuned], check=True)
            (wanted, before, first), (got, after, second) = timed(plain), timed(tuned)
            if not batches.same(wanted, got):
                raise click.ClickException(f"{source} prints other numbers once it is tuned")
            by_hand = timed(hand)[2] if hand.read_text() != plain.read_text() else ""
            row(source.stem, first, second, f"{before / after:.1f}", by_hand)


if __name__ == "__main__":
    main()
