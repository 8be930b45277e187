"""Plants each caller's mistake in right programs: `python -m tests.judge.planted N`.

A program prints pairs of one derivative, by Enzyme and by finite differences. A mistake counts only
if they then disagree, or if the program crashes.
"""

import math
import re
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

import pydatalog_ir

from . import builds
from .forms import Program

CODES = {
    "zero seed": "zero-derivative",
    "used-up seed": "zero-derivative",
    "unset gradient": "shadow-not-zeroed",
    "constant gradient": "shadow-not-zeroed",
    "stale gradient": "shadow-not-zeroed",
    "null shadow": "bad-shadow",
    "short shadow": "bad-shadow",
    "shallow shadow": "bad-shadow",
    "empty shadow": "bad-shadow",
    "noneed workspace": "noneed-is-read",
}
BODIES = (
    "EACH work[i] = sin(X[i]); double s = X[3]; EACH s += work[i] * work[n - 1 - i]; *out = s;",
    "EACH work[i] = X[i] * X[3]; *out = 0; EACH *out += exp(work[n - 1 - i]);",
    "work[0] = X[0]; for (int i = 1; i < n; i++) work[i] = work[i - 1] * X[i];"
    " *out = work[n - 1] * work[n / 2] + X[3];",
)
BATCH = 33


def _buffer(random, name, count, start):
    """A declaration of `count` doubles that start as "0", as "1", or unset."""
    home = random.choice(("stack", "heap"))
    made = f"double {name}[{count}]" if home == "stack" else f"double *{name} = malloc({8 * count})"
    if not start:
        return f"{made};"
    ways = [f"{made}; for (int i = 0; i < {count}; i++) {name}[i] = {start};"]
    ways += [f"double {name}[{count}] = {{{', '.join([start] * count)}}};"]
    if start == "0":
        ways += [
            f"{made}; memset({name}, 0, {8 * count});",
            f"double *{name} = calloc({count}, 8);",
        ]
        ways += [f"double *{name} = zeros({count});"]
    return random.choice(ways)


def program(number, mistake):
    random = Random(number)
    packed = mistake in ("shallow shadow", "empty shadow") or (
        mistake != "null shadow" and random.random() < 0.3
    )
    body = random.choice(BODIES).replace("X", "p->first" if packed else "p")
    shapes = ["descent"] if mistake == "stale gradient" else ["descent", "batches"]
    shape = random.choice(shapes + ["once"] * (mistake not in ("stale gradient", "used-up seed")))
    start = {"unset gradient": "", "constant gradient": "1"}.get(mistake, "0")
    lines = ["int n = at_run_time(4); double x[4] = {0.3, 0.6, 0.9, 1.2}, work[4] = {0}, out;"]
    lines += [_buffer(random, "dx", 3 if mistake == "short shadow" else 4, start)]
    lines += [_buffer(random, "dwork", 4, "0"), "double seed = 1, wanted = 0;"]
    if mistake == "zero seed":
        lines[-1] = "double seed = 0, wanted = 0;"
    own = {"shallow shadow": "x", "empty shadow": "0", "null shadow": "(double *)0"}.get(
        mistake, "dx"
    )
    lines += [f"Pair p = {{x}}, dp = {{{own}}};"] * packed
    primal, shadow = ("&p", "&dp") if packed else ("x", own)
    workspace = "enzyme_dupnoneed" if mistake == "noneed workspace" else "enzyme_dup"
    step = ["seed = 1;"] * (mistake not in ("zero seed", "used-up seed"))
    step += [
        f"x[3] += 1e-6; P_f({primal}, work, &out, n); wanted += out / 2e-6;",
        f"x[3] -= 2e-6; P_f({primal}, work, &out, n); wanted -= out / 2e-6; x[3] += 1e-6;",
        "EACH work[i] = 0;",
        f"__enzyme_autodiff(P_f, enzyme_dup, {primal}, {shadow}, {workspace}, work, dwork,"
        " enzyme_dup, &out, &seed, n);",
    ]
    shown = "SHOW(0), SHOW(wanted);" if mistake == "short shadow" else "SHOW(dx[3]), SHOW(wanted);"
    if shape == "descent":
        clear = random.choice(("memset(dx, 0, 24 + 8 * (n > 3));", "EACH dx[i] = 0;"))
        step += [shown, "for (int i = 0; i < 3; i++) x[i] -= 0.01 * dx[i];", "wanted = 0;"]
        step += [clear] * (mistake not in ("stale gradient", "short shadow"))
    if shape != "once":
        rounds = random.choice(("3", "n"))
        step = [f"for (int round = 0; round < {rounds}; round++) {{", *step, "}"]
    lines += [*step, *[shown] * (shape != "descent")]
    kernel = f"({'Pair' if packed else 'double'} *p, double *work, double *out, int n) {{ {body} }}"
    text = f"static void P_f{kernel}\nstatic APART void P_run(void) {{\n" + "\n".join(lines) + "\n}"
    return Program(number, text.replace("P_", f"p{number}_"), "")


def _is_right(numbers):
    pairs = zip(numbers[::2], numbers[1::2], strict=True)
    return bool(numbers) and all(math.isclose(a, b, rel_tol=1e-5) for a, b in pairs)


def judge(enzyme, batch):
    """How often each mistake is confirmed and found, and a line for each false alarm."""
    kinds = [None, *CODES]
    planted = {n: kinds[n % len(kinds)] for n in range(batch * BATCH, (batch + 1) * BATCH)}
    programs, level = [program(*each) for each in planted.items()], ("-O2", "-O0")[batch % 2]
    with TemporaryDirectory() as name:
        build = builds.ENZYMES[enzyme](Path(name), level)
        printed = {n: v for _, found in builds.taken(build, programs, "") for n, v in found.items()}
        (source,) = build.sources(programs, "")
        report = pydatalog_ir.analyze(source, flags=build.flags, llvm=build.version)
        lines = source.read_text().split("\n")
    warned = {(_owner(lines, warning.line), warning.code) for warning in report.warnings}
    tally, alarms = Counter(), []
    for number, mistake in planted.items():
        right = _is_right(printed.get(number, []))
        if mistake is None:
            tally["right programs"] += right
            alarms += [f"{level}: {code} in program {n}" for n, code in warned if n == number]
        elif not right or mistake == "unset gradient":  # Fresh memory is often zero by luck.
            tally[mistake, "confirmed"] += 1
            tally[mistake, "found"] += (number, CODES[mistake]) in warned
    return tally, alarms


def _owner(lines, line):
    return int(re.findall(r"static void p(\d+)_f", "\n".join(lines[:line]))[-1])


@click.command()
@click.argument("programs", type=int)
@click.option("--enzyme", type=click.Choice([*builds.ENZYMES]), default="opt")
def main(programs, enzyme):
    total, alarms = Counter(), []
    for batch in range(programs // BATCH):
        tally, found = judge(enzyme, batch)
        total, alarms = total + tally, alarms + found
    for mistake in CODES:
        click.echo(f"{mistake}: found {total[mistake, 'found']} of {total[mistake, 'confirmed']}")
    click.echo("\n".join([f"{total['right programs']} right, {len(alarms)} false alarms", *alarms]))


if __name__ == "__main__":
    main()
