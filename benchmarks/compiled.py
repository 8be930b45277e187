"""`analyze` on compiled C++ beside the compiler, in CPU seconds, as a Markdown table.

python -m benchmarks.compiled [SHAPE...] [--times 10] [--commands]
"""

import re
import subprocess
import tempfile
from pathlib import Path

import click

from benchmarks import sources
from benchmarks.run import ANALYZE, Bench, header, row
from tests.tools import find

TARGETS = {
    "tree": (100, "-O2", 3),
    "parallel": (20, "-O2 -fopenmp", 3),
    "unrelated": (50_000, "-O0 -g", 1),
    "kinetics": (50_000, "-O0", 5),
    "solvers": (3, "-O0 -g", 2),
}
"""The size, the flags, and how many times the compiler's time `analyze` may take, besides SPARE."""
SPARE, MEGABYTES = 2, 600


@click.command()
@click.argument("shapes", nargs=-1, type=click.Choice([*TARGETS]))
@click.option("--times", default=1.0, help="Multiply each size by this.")
@click.option("--commands", is_flag=True, help="Also time why, query and report.")
@click.option("--runs", default=1, help="The fastest of this many runs counts.")
def main(shapes: tuple[str, ...], times: float, commands: bool, runs: int) -> None:
    header("Program", "clang", "Target", "analyze", "Met", *["why", "query", "report"] * commands)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), runs, [])
        source, module, output = (f"{folder}/program.{end}" for end in ("cpp", "ll", "out"))
        others = [["why", module, "0"], ["query", module, "demoted(site, slot)"]]
        others = [*others, ["report", module, "-o", output]] * commands
        for number, shape in enumerate(shapes or TARGETS):
            size, flags, multiple = TARGETS[shape]
            Path(source).write_text(sources.program(shape, size := int(size * times)))
            compiler = [f"{find('clang++')}", *flags.split(), "-I/usr/include/eigen3", source]
            subprocess.run([*compiler, "-S", "-emit-llvm", "-o", module], check=True)
            for command in [[module], *others] * (number == 0):  # Fills the caches.
                bench.best([ANALYZE, *command], 1)
            theirs = bench.best([*compiler, "-c", "-o", output]).cpu
            ours = bench.best([ANALYZE, module])
            verdicts = re.findall(r"(?m)^  arg\d +\S+ +(?:\w+ -> )?(\w+)", ours.output)
            if verdicts != sources.EXPECTED or "warning:" in ours.output:
                raise click.ClickException(f"the answer for {shape} is wrong")
            target = multiple * theirs + SPARE
            row(
                f"`{shape} {size}`, {flags}",
                f"{theirs:.1f} s",
                f"{target:.1f} s",
                f"{ours.cpu:.1f} s, {ours.megabytes:.0f} MB",
                "yes" if ours.cpu <= target and ours.megabytes < MEGABYTES else "no",
                *(f"{bench.best([ANALYZE, *command]).cpu:.1f} s" for command in others),
            )


if __name__ == "__main__":
    main()
