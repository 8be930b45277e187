"""Queries, fact files, and handing relations to pyDatalog."""

import subprocess

import pytest
from pyDatalog import pyDatalog

from pydatalog_ir.datalog import Rules, load_into_pydatalog, read_facts, solve, write_facts
from pydatalog_ir.datalog.goals import ask
from pydatalog_ir.errors import InputError

TEXT = """
.type Node <: symbol
.decl edge(from: Node, to: Node, weight: number)
.input edge(rfc4180=true)
.decl ready()
.input ready
.decl name(text: symbol, size: number)
.input name
.decl path(from: Node, to: Node)
path(a, b) :- edge(a, b, _).
path(a, c) :- path(a, b), edge(b, c, _).
"""
RULES = Rules([], TEXT)
FACTS = {"edge": [("a", "B", 1), ("B", "c", -2)]}
AWKWARD = ["", "a\tb", '"', '\\"', "back\\", "two\n\nlines\r\n", "\r", "é😀", "a,b", "x" * 200_000]


def query(goal, engine="embedded"):
    return ask(RULES, goal, "", lambda wanted: solve(RULES, FACTS, wanted, engine=engine))


def test_query(engine):
    goal = 'path("a", to), edge(_from, to, w), to != "x". // comment'
    answer = query(goal, engine)
    assert (answer.variables, answer.types) == (("to", "w"), ("Node", "number"))
    assert answer.rows == [("B", 1), ("c", -2)]


@pytest.mark.parametrize(
    ("goal", "types", "rows"),
    [
        ('path("a", "c")', (), [()]),
        ('path("c", _)', (), []),
        ("n = count : path(_, _)", ("number",), [(3,)]),
        ('path(x, "B"); x = "z"', ("symbol",), [("a",), ("z",)]),
    ],
)
def test_query_shapes(engine, goal, types, rows):
    answer = query(goal, engine)
    assert (answer.types, answer.rows) == (types, rows)


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("", "1:1: error: unexpected end"),
        ("pth(a, b)", "1:1: error: unknown relation `pth`"),
        ("path(a, b), !path(b, c)", "1:22: error: variable `c` is not bound"),
        ("path(a, 1)", "1:9: error: this has type number"),
        ("path(x, _); edge(_, _, x)", "1:6: error: `x` is both a number and a symbol"),
        ("ready(). ready() :- ready()", "1:10: error: unexpected `ready`"),
        ("__import__('os')", "1:12: error: unexpected character"),
    ],
)
def test_bad_query(goal, message):
    with pytest.raises(InputError, match=f"<query>:{message}"):
        query(goal)


def test_facts_round_trip(tmp_path):
    facts = {"edge": [(s, s, -1) for s in AWKWARD], "ready": [()], "name": [('"a" b', 3), ("", 0)]}
    write_facts(RULES.program, facts, tmp_path / "new")
    assert read_facts(RULES.program, tmp_path / "new") == facts


def test_plain_souffle_reads_the_facts(souffle, tmp_path):
    write_facts(
        RULES.program, {"edge": [(s, s, len(s.encode())) for s in AWKWARD], "ready": [()]}, tmp_path
    )
    check = ".decl same(s: Node)\n.printsize same\nsame(s) :- ready(), edge(s, s, strlen(s)).\n"
    (tmp_path / "rules.dl").write_text(TEXT + check)
    command = [souffle, "--no-preprocessor", "-F", tmp_path, tmp_path / "rules.dl"]
    assert subprocess.check_output(command, text=True).split() == ["same", str(len(AWKWARD))]


def test_bad_fact_files(tmp_path):
    with pytest.raises(InputError, match="cannot read facts"):
        read_facts(RULES.program, tmp_path)
    with pytest.raises(InputError, match=r"\.input name\(rfc4180=true\)"):
        write_facts(RULES.program, {"name": [("a\tb", 1)]}, tmp_path)
    (tmp_path / "name.facts").write_text("a\t1\nb\ttwo\n")
    with pytest.raises(InputError, match=r"name\.facts:2:1: error: expected a row of 2 columns"):
        read_facts(RULES.program, tmp_path)
    with pytest.raises(InputError, match="cannot write facts"):
        write_facts(RULES.program, {}, tmp_path / "name.facts")


def test_pydatalog_users_can_query_and_extend_a_solution():
    pyDatalog.clear()
    load_into_pydatalog(solve(RULES, FACTS, ["path", "edge"]))
    x, y, weight, path, edge, far = pyDatalog.create_terms("X, Y, W, path, edge, far")
    _ = far(x, y) <= path(x, y) & ~edge(x, y, 1) & edge(x, "B", weight)
    solve(RULES, FACTS, ["path"], engine="pydatalog")  # It leaves the user's database alone.
    assert far(x, y).data == [("a", "c")]
    assert set(pyDatalog.ask("path('a', Y)").answers) == {("B",), ("c",)}
    pyDatalog.clear()
