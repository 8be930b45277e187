"""Damaged modules get a verdict or an InputError, and nothing else.

`python -m tests.test_fuzz N` tries N inputs; pytest tries a seeded slice.
"""

import random
import re
import signal
import sys
import traceback

import pytest

from pydatalog_ir import InputError, analyze, optimize
from pydatalog_ir.mlir.parser import read
from pydatalog_ir.mlir.source import MlirSource
from tests.tools import CASES, COMPILED

TEXTS = [text for path in CASES + COMPILED if len(text := path.read_text()) < 30_000]
TOKEN = re.compile(r'"[^"\n]*"|[%@^#!]?[\w.$]+|->|\S')
JUNK = [
    *'(){}[]<>,:="%@^#!\n\0',
    "->",
    "//",
    "-1",
    "0",
    "9" * 40,
    "é",
    "%x#7",
    "^bb0",
    "?x",
    "loc(",
]


def damaged(seed):
    rng = random.Random(seed)
    text = rng.choice(TEXTS)
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        tokens = [match.span() for match in TOKEN.finditer(text)] or [(0, 0)]
        start, end = rng.choice(tokens)
        other = text[slice(*rng.choice(tokens))]
        lines = text.split("\n")
        line = rng.randrange(len(lines))
        alike = [text[a:b] for a, b in tokens if text[a : a + 1] == text[start : start + 1]]
        text = rng.choice(
            [
                text[: rng.randrange(len(text) + 1)],
                text[:start] + text[end:],
                text[:start] + other + text[end:],
                text[:start] + rng.choice(alike) + text[end:],
                text[:start] + rng.choice(alike) + text[end:],
                text[:start] + rng.choice(JUNK) + text[rng.choice((start, end)) :],
                "\n".join(lines[:line] + lines[line + 1 :]),
                "\n".join([*lines[:line], rng.choice(lines), *lines[line:]]),
                "\n".join(
                    [*lines[:line], rng.choice(rng.choice(TEXTS).split("\n")), *lines[line:]]
                ),
            ]
        )
    return text


def accepted(text):
    """Whether the module is taken. What is taken can be rewritten, and read again."""
    try:
        analyze(text)
    except InputError as error:
        assert re.match(r"<module>:\d+:\d+: error: \S", str(error))
        assert len(str(error)) < 600
        return False
    read(MlirSource(optimize(text), "rewritten"))
    return True


def test_damaged_modules():
    outcomes = {accepted(damaged(seed)) for seed in range(1500)}
    assert outcomes == {True, False}


@pytest.mark.parametrize("path", CASES[::9], ids=lambda path: path.stem)
def test_a_module_cut_inside_a_region_is_an_error(path):
    text = path.read_text()
    top = [op for block in read(MlirSource(text, "whole")).top.blocks() for op in block.op_list()]
    cuts = [cut for op in top for start, end in op.region_spans for cut in range(start + 1, end)]
    for cut in cuts[:: 1 + len(cuts) // 500]:
        with pytest.raises(InputError):
            read(MlirSource(text[:cut], "cut"))


def _hang(*_):
    raise TimeoutError


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, _hang)
    tally, places = {True: 0, False: 0, None: 0}, set()
    for seed in range(int(sys.argv[1])):
        signal.alarm(30)
        try:
            tally[accepted(damaged(seed))] += 1
        except Exception as error:
            tally[None] += 1
            if (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in places:
                places.add(place)
                print(f"seed {seed}: {place}: {error!r:.200}", flush=True)
    print(f"{tally[True]} accepted, {tally[False]} refused, {tally[None]} crashed or hung")
    sys.exit(bool(tally[None]))
