"""What only the embedded engine promises: proofs, profiles, and work that stays linear."""

import os
import signal
import subprocess
import sys

import pytest

from pydatalog_ir.datalog import Rules, functors, solve, store
from tests.tools import interpreted_machine

GRAPH = """
.decl edge(a: number, b: number) .input edge
.decl reached(n: number)
reached(0).
reached(b) :- edge(a, b), reached(a).
"""


def chain(length):
    return [(n, n + 1) for n in range(length)]


def test_deep_recursion_and_its_proof():
    solution = solve(Rules([], GRAPH), {"edge": chain(100_000)}, ["reached"], proofs=True)
    assert len(solution["reached"]) == 100_001
    last = solution.derivation("reached", (100_000,))
    assert (last.clause.file, last.clause.line) == ("<rules>", 5)
    assert last.premises == (("edge", (99_999, 100_000)), ("reached", (99_999,)))
    assert solution.derivation("reached", (0,)).premises == ()
    assert solution.derivation("edge", (0, 1)) is None


def test_the_proof_is_shortest_across_mutually_recursive_relations():
    text = GRAPH + ".decl jumped(n: number) jumped(n + 9) :- reached(n), n = 0. "
    rules = Rules([], text + "reached(n) :- jumped(n).")
    solution = solve(rules, {"edge": chain(9)}, ["reached"], proofs=True)
    assert solution.derivation("reached", (9,)).premises == (("jumped", (9,)),)


def test_derivations_must_be_asked_for():
    with pytest.raises(ValueError, match="proofs=True"):
        solve(Rules([], GRAPH), {}, ["reached"]).derivation("reached", (0,))


def test_profile_tells_new_tuples_from_firing():
    rules = Rules([], GRAPH + "reached(n) :- reached(n).\nreached(n) :- edge(n, n).")
    profile = solve(rules, {"edge": chain(3)}, ["reached"], profile=True).profile
    summary = [(entry.clause.line, entry.tuples, entry.fired) for entry in profile]
    assert summary == [(5, 3, True), (6, 0, True), (7, 0, False)]
    assert profile[0].seconds > 0


def test_only_what_is_wanted_is_evaluated():
    rules = Rules([], GRAPH + ".decl endless(n: number) endless(0). endless(n + 1) :- endless(n).")
    assert dict(solve(rules, {}, ["reached"], max_tuples=10)) == {"reached": [(0,)]}


def test_facts_are_not_changed():
    facts = {"edge": chain(2)}
    rules = Rules([], GRAPH + "edge(7, 8). edge(b, a) :- edge(a, b).")
    assert len(solve(rules, facts, ["edge"])["edge"]) == 6
    assert facts == {"edge": chain(2)}


@pytest.fixture
def lookups(monkeypatch):
    """The width of the key, for each time that the machine looks into an index."""
    machine = interpreted_machine()
    log, find = [], machine.Index.last_row
    monkeypatch.setattr(store, "machine", machine)
    monkeypatch.setattr(machine.Index, "last_row", lambda i, *k: log.append(i.width) or find(i, *k))
    return log


def test_a_bounded_extreme_sorts_its_rows_once(lookups):
    text = (
        GRAPH
        + ".decl r(q: number, p: number) r(q, p) :- edge(q, _), p = max x : {edge(x, _), x < q}."
    )
    assert solve(Rules([], text), {"edge": chain(50)}, ["r"])["r"] == [(b, a) for a, b in chain(49)]
    assert lookups.count(0) == 3  # The guard, the scan and the sort.


def test_a_rule_with_an_empty_premise_joins_nothing(lookups):
    text = GRAPH + ".decl no(n: number) .decl r(n: number) r(c) :- edge(a, b), edge(b, c), no(a)."
    assert solve(Rules([], text), {"edge": chain(3)}, ["r"])["r"] == []
    assert set(lookups) == {0}


def test_indices_are_shared_and_then_freed(monkeypatch):
    built, build = [], store.Store.__missing__
    monkeypatch.setattr(
        store.Store, "__missing__", lambda db, spec: built.append((spec, {*db})) or build(db, spec)
    )
    text = """
        .decl two(a: number, c: number) two(a, c) :- reached(a), edge(a, b), edge(b, c).
        .decl r(a: number) r(a) :- two(a, b), two(b, _).
    """
    assert solve(Rules([], GRAPH + text), {"edge": chain(4)}, ["r"])["r"] == [(0,)]
    assert [spec for spec, _ in built].count((store.INDEX, "edge", (0,))) == 1
    assert {spec for spec in built[-1][1] if isinstance(spec, str)} == {"two", "r"}


@pytest.mark.parametrize("number", [2**30 - 1, 2**30, 2**31 - 1, -(2**30), -(2**30) - 1, -(2**31)])
def test_numbers_on_both_sides_of_the_machines_short_cuts(number):
    text = """.decl n(x: number) .input n .decl r(sum_: number, rest: number)
        r(x + y, x - y) :- n(x), n(y), y < x.  r(x + 1, x - 1) :- n(x), x <= x, x != 1."""
    low, high = sorted([1, number])
    expected = [(high + low, high - low), (number + 1, number - 1)]
    found = solve(Rules([], text), {"n": [(1,), (number,)]}, ["r"])["r"]
    assert set(found) == {tuple(map(functors.wrap, row)) for row in expected}


def test_a_fact_with_too_few_columns_is_refused():
    with pytest.raises(ValueError, match=r"\(1,\) does not have 2 columns"):
        solve(Rules([], GRAPH), {"edge": [(1,)]}, ["reached"])


def test_a_signal_ends_a_join_that_derives_nothing():
    text = GRAPH + ".decl r() r() :- edge(a, _), edge(b, _), edge(c, _), a + b + c < 0."
    rules, before = Rules([], text), signal.signal(signal.SIGALRM, signal.default_int_handler)
    solve(rules, {}, ["r"])
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            solve(rules, {"edge": chain(10_000)}, ["r"])
    finally:
        signal.signal(signal.SIGALRM, before)


def test_many_strata():
    rules = [f".decl r{n + 1}(x: number) r{n + 1}(x + 1) :- r{n}(x)." for n in range(1500)]
    text = "\n".join([".decl r0(x: number) r0(0).", *rules])
    assert solve(Rules([], text), {}, ["r1500"])["r1500"] == [(1500,)]


def test_rows_and_proofs_do_not_depend_on_the_hash_seed(tmp_path):
    script = """
from pydatalog_ir.datalog import Rules, solve
text = '''.decl e(a: symbol, b: symbol) .input e .decl p(a: symbol, b: symbol) .decl s(a: symbol)
p(a, b) :- e(a, b). p(a, c) :- p(a, b), p(b, c), s(c). s(a) :- p(_, a), e(a, _).'''
facts = {"e": [(f"n{n}", f"n{n * k % 11}") for n in range(1, 11) for k in (2, 3)]}
print(dict(solve(Rules([], text), facts, {"p", "s"})))
solution = solve(Rules([], text), facts, {"p", "s"}, proofs=True)
print([solution.derivation(name, row) for name in solution for row in solution[name]])
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ | {"PYTHONHASHSEED": seed, "XDG_CACHE_HOME": str(tmp_path / seed)},
        )
        for seed in "123"
    }
    assert len(outputs) == 1
