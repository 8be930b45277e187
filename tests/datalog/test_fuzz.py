"""Damaged rule files are refused with an InputError, or else they run."""

import os
import random
import re
from collections import Counter

from pydatalog_ir.datalog import Rules, embedded
from pydatalog_ir.datalog.compiler import compile_plan
from pydatalog_ir.errors import InputError

INPUTS = int(os.environ.get("FUZZ_INPUTS", "2000"))
SEEDS = [
    """/** A node. */ .type N <: number .type M <: number .type U = N | M
    .decl e(a: N, b: U) .input e(rfc4180=true) e(1, 0x2). // One edge.
    e(b + 1, a), e(a, a) :- (e(a, b); e(b, a), e(a, _), a < 3), !e2(_), b % 2 = 0. .plan 0:(1)
    .decl e2(a: symbol)""",
    r""".decl s(t: symbol, n: number) s("a\n", -1). .decl r(t: symbol) .output r
    r(cat(t, to_string(n / 2))) :- s(t, n), !match("b.*", t), contains("a", substr(t, 0, 1)).""",
    """.decl p(k: number, v: number) p(1, 2). .decl r(v: number) r(3). .pragma "a" "b"
    r(v) :- r(q), v = max x : { p(k, x), x < q }, k = min(count : p(_, _), as(q, number)).""",
    """.once .include "empty.dl"
    .comp C { .decl r() .decl n(x: number) n(1 band 3). r() :- 1 = sum x : { n(x) }. }
    .init c = C .decl z() z() :- !c.r().""",
]
PIECES = [re.findall(r'\s+|\.?\w+|"[^"\n]*"|:-|.', seed) for seed in SEEDS]
VOCABULARY = [*sorted({p for pieces in PIECES for p in pieces}), "\0", "é", "\ud800", '"', "9" * 12]


def damage(rng):
    pieces = list(rng.choice(PIECES))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randrange(len(pieces) + 1)
        old = "".join(pieces[at : at + 1])
        alike = [piece for piece in pieces if piece.isalnum() == old.isalnum()] or [old]
        options = [[], [rng.choice(VOCABULARY)], [old, old], [old, rng.choice(VOCABULARY)]]
        pieces[at : at + 1] = rng.choice([*options, [rng.choice(alike)], [rng.choice(alike)]])
    text = "".join(pieces)
    return text[: rng.randrange(len(text))] if rng.random() < 0.15 else text


def outcome(text):
    try:
        program = Rules([], text).program
        wanted = list(program.relations)
        plan = compile_plan(program)
        embedded.run(plan, {}, wanted, 1000, {}, proofs=False, profile=False)
    except InputError as error:
        assert 1 <= error.line <= text.count("\n") + 1, text
        assert error.column >= 1, text
        return "refused"
    return "ran"


def test_damaged_rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.dl").touch()
    assert {outcome(seed) for seed in SEEDS} == {"ran"}
    rng = random.Random(0)
    outcomes = Counter(outcome(damage(rng)) for _ in range(INPUTS))
    assert min(outcomes["ran"], outcomes["refused"]) > INPUTS // 20
