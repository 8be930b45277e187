"""What the language means, on every engine."""

import subprocess

import pytest

from pydatalog_ir.datalog import Rules, solve

MIN, MAX = -(2**31), 2**31 - 1
AWKWARD = ["", "a\tb", 'say "hi"', "back\\", '\\"', "two\nlines", "\r\n", "é∂😀", "X", "a,b", "{0}"]


def rows(text, engine, relation="r", **facts):
    return sorted(solve(Rules([], text), facts, [relation], engine=engine)[relation])


def computed(engine, expression, x, y):
    text = f".decl p(x: number, y: number) .input p .decl r(z: number) r({expression}) :- p(x, y)."
    return rows(text, engine, p=[(x, y)])


@pytest.mark.parametrize(
    ("expression", "x", "y", "expected"),
    [
        ("x / y", -7, 2, -3),
        ("x / y", 7, -2, -3),
        ("x % y", -7, 2, -1),
        ("x % y", 7, -2, 1),
        ("x - y - 1 + 2 * 3", 10, 4, 11),
        ("x bor y bxor 6 band 3 + 1", 1, 2, 7),
        ("x band y", -4, 0xFF, 0xFC),
        ("max(x, y, 0x10) + min(x, 0b11, 010)", 5, 6, 19),
        ("strlen(cat(to_string(x), to_string(y)))", -10, 5, 4),
    ],
)
def test_numbers(engine, expression, x, y, expected):
    assert computed(engine, expression, x, y) == [(expected,)]


@pytest.mark.parametrize(
    ("expression", "x", "y", "expected"),
    [
        ("x + y", MAX, 1, MIN),
        ("x - y", MIN, 1, MAX),
        ("x * y", 65536, 65537, 65536),
        ("-x + y", MIN, 0, MIN),
        ("(x + 1) / y", MAX, 2, -(2**30)),
    ],
)
def test_numbers_wrap_at_32_bits(engine, expression, x, y, expected):
    if engine == "souffle" and "64 bits" in subprocess.getoutput("souffle --version"):
        pytest.skip("this Soufflé is built with 64-bit numbers")
    assert computed(engine, expression, x, y) == [(expected,)]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('cat(s, "-", s)', "héllo-héllo"),
        ("to_string(strlen(s))", "6"),
        ("substr(s, 1, 3)", "él"),
        ("substr(s, 3, -1)", "llo"),
        ("substr(s, 9, 1)", ""),
        ("substr(s, -1, 1)", ""),
        ('min(s, "z")', "héllo"),
        (r'"\t\"\\\n"', '\t"\\\n'),
        ('"\'); raise SystemExit #"', "'); raise SystemExit #"),
    ],
)
def test_symbols(engine, expression, expected):
    text = f".decl p(s: symbol) .input p .decl r(s: symbol) r({expression}) :- p(s)."
    assert rows(text, engine, p=[("héllo",)]) == [(expected,)]


def test_a_pattern_matches_the_whole_symbol_and_a_bad_one_gives_no_answer(engine):
    text = """
        .decl p(s: symbol) .input p .decl r(pattern: symbol, matches: number)
        r(p, 1) :- p(p), match(p, "abc").
        r(p, 0) :- p(p), !match(p, "abc").
    """
    assert rows(text, engine, p=[("a.*",), ("b",), ("(",)]) == [("a.*", 1), ("b", 0)]


def test_awkward_symbols_survive(engine):
    text = """
        .decl p(s: symbol) .input p .decl r(a: symbol, b: symbol)
        r(s, t) :- p(s), p(t), s = t.
    """
    assert rows(text, engine, p=[(s,) for s in AWKWARD]) == sorted((s, s) for s in AWKWARD)


@pytest.mark.parametrize("engine", ["embedded", "pydatalog"])
def test_division_by_zero_has_no_value(engine):
    text = ".decl p(x: number) p(0). p(2). .decl r(x: number) r(6 / x) :- p(x)."
    assert rows(text, engine) == [(3,)]


@pytest.mark.parametrize(
    ("aggregate", "expected"),
    [
        ("max p : { at(k, p), p < q }", {20: 10, 25: 20, 30: 20, 35: 30}),
        ("max p : { at(k, p), q >= p }", {10: 10, 20: 20, 25: 20, 30: 30, 35: 30}),
        ("min p : { at(k, p), p > q }", {5: 10, 10: 20, 20: 30, 25: 30}),
        ("min p : { at(k, p), p >= q, p < q + 5 }", {10: 10, 20: 20, 30: 30}),
        ("max p : { at(k, p), p < q, p != 20 }", {20: 10, 25: 10, 30: 10, 35: 30}),
        ("min p : { at(k + 1, p), p < q }", {25: 22, 30: 22, 35: 22}),
        ("count : { at(k, p), p < q }", {5: 0, 10: 0, 20: 1, 25: 2, 30: 2, 35: 3}),
        ("sum o : { at(o, p), p > q + k }", {5: 5, 10: 4, 20: 3, 25: 1, 30: 0, 35: 0}),
    ],
)
def test_aggregates(engine, aggregate, expected):
    text = f"""
        .decl at(k: number, p: number) at(1, 30). at(1, 10). at(2, 22). at(1, 20).
        .decl ask(k: number, q: number) .input ask
        .decl r(q: number, value: number) r(q, value) :- ask(k, q), value = {aggregate}.
    """
    assert dict(rows(text, engine, ask=[(1, q) for q in (5, 10, 20, 25, 30, 35)])) == expected


def test_aggregate_in_a_recursive_rule(engine):
    text = """
        .decl at(p: number) at(2). at(5). at(9). at(20).
        .decl r(p: number) r(10). r(p) :- r(q), p = max x : { at(x), x < q }.
    """
    assert rows(text, engine) == [(2,), (5,), (9,), (10,)]


COMPONENTS = """
    .decl start(n: number) start(1).
    .comp Reach {
        .decl edge(a: number, b: number)
        .decl reached(n: number)
        reached(n) :- start(n).
        reached(b) :- reached(a), edge(a, b), 1 = count : edge(a, _).
    }
    .init left = Reach
    .init right = Reach
    left.edge(1, 2). right.edge(1, 3).
    .decl r(a: number, b: number)
    r(a, b) :- left.reached(a), right.reached(b), a != b.
"""


def test_instances_of_a_component_are_apart(engine):
    assert rows(COMPONENTS, engine) == [(1, 3), (2, 1), (2, 3)]
    assert rows(COMPONENTS, engine, "right.reached") == [(1,), (3,)]


def test_without_a_clause(engine):
    rules = Rules([], COMPONENTS)
    clause = next(c for c in rules.program.clauses if c.text.startswith("reached(b)"))
    assert len(solve(rules, {}, ["r"], engine=engine)["r"]) == 3
    assert solve(rules.without(clause), {}, ["r"], engine=engine)["r"] == []
    assert len(solve(Rules([], COMPONENTS), {}, ["r"], engine=engine)["r"]) == 3


def test_each_file_is_included_once(engine, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "main.dl").write_text(
        '.pragma "RamSIPS" "delta-max-bound"\n#include "sub/a.dl"\n.include "sub/b.dl"\n'
        "r(2) :- r(1), r(x), x < 2. .plan 0:(2, 1)\n// The end"
    )
    (tmp_path / "sub/a.dl").write_text('.once\n.include "b.dl"\n.include "../main.dl"\nr(1).')
    (tmp_path / "sub/b.dl").write_text('\ufeff.decl r(x: number)\n.output r(IO="stdout")')
    rules = Rules([tmp_path / "main.dl", tmp_path / "sub/a.dl"], "r(3).")
    assert sorted(solve(rules, {}, ["r"], engine=engine, jobs=2)["r"]) == [(1,), (2,), (3,)]


def test_declarations_keep_their_comments_and_places():
    program = Rules(
        [],
        """/** A node. */ .type Node <: symbol
        /**
         * An edge.
         *   Indented.
         */
        .decl edge(from: Node, to: Node)
        .input edge(rfc4180=true)
        /* Not a doc. */ .decl done()
        .output done
        done() :-
            edge("/** no */", _).""",
    ).program
    edge, done = program.relations.values()
    assert program.types["Node"].doc == "A node."
    assert (edge.doc, edge.place.line, edge.is_input) == ("An edge.\n  Indented.", 6, True)
    assert [(c.name, c.type) for c in edge.columns] == [("from", "Node"), ("to", "Node")]
    assert (done.doc, done.is_input, done.is_output) == ("", False, True)
    (clause,) = program.clauses
    assert (clause.place.line, clause.text.split()) == (
        10,
        ["done()", ":-", 'edge("/**', "no", '*/",', "_)."],
    )
