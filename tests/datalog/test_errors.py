"""Each fault in a rule file is reported at its place. `^` marks the place in these texts."""

import pytest

from pydatalog_ir.datalog import Rules, cache, solve
from pydatalog_ir.errors import InputError

PRELUDE = (
    ".type A <: number .type B <: number .type U = A | B .type S <: symbol "
    ".decl a(x: A) .decl b(x: B) .decl u(x: U) .decl n(x: number) .decl s(x: S) "
    ".decl edge(from: number, to: number)\n"
)
JOIN = "put the join in a relation of its own"

FAULTS = [
    # Syntax
    ("n(1) ^n(2).", "unexpected `n`", "`.`"),
    ("n(x) :- n(x^)", "unexpected end of text", ""),
    ("n(^$).", "unexpected character '$'", ""),
    ('s(^"open).', "string is never closed", ""),
    ("^/* open", "comment is never closed", ""),
    (r's(^"\d").', r"unknown escape `\d`", ""),
    (".decl ^count(x: number)", "`count` is a reserved word", ""),
    (".decl r(^input: number)", "`input` is a reserved word", ""),
    ("n(^range) :- n(range).", "`range` is a reserved word", ""),
    (".decl ^_(x: number)", "`_` is not a name", ""),
    (".decl ^p.q(x: number)", "cannot have a dot", ""),
    ("n(^2147483648).", "does not fit in 32 bits", ""),
    (f"n(^{'9' * 5000}).", "does not fit in 32 bits", ""),
    # Names
    ("n(x) :- ^egde(x, _).", "unknown relation `egde`", "did you mean `edge`?"),
    ("^.input egde", "unknown relation `egde`", "did you mean `edge`?"),
    (".decl r(^x: numbr)", "unknown type `numbr`", "did you mean `number`?"),
    ("^.type T <: Missing", "unknown type `Missing`", ""),
    ("n(^as(1, Missing)).", "unknown type `Missing`", ""),
    (".comp Graph {} ^.init g = Grahp", "unknown component", "did you mean `Graph`?"),
    ("^.decl n(y: symbol)", "relation `n` is declared twice", "<rules>:1"),
    ("^.type A <: symbol", "type `A` is declared twice", ""),
    (".comp C {} ^.comp C {}", "component `C` is declared twice", ""),
    (".comp C {} .init c = C ^.init c = C", "instance `c` is declared twice", ""),
    (".decl r(x: A, ^x: B)", "two columns `x`", ""),
    ('^.include "missing.dl"', "cannot read 'missing.dl'", ""),
    # Arity
    ("n(x) :- ^edge(x).", "`edge` has arity 2, not 1", "edge(from: number, to: number)"),
    ("^n(1, 2).", "`n` has arity 1, not 2", ""),
    ('s(^substr("a", 1)).', "`substr` has arity 3, not 2", ""),
    ('s(^cat("a")).', "`cat` has arity 2, not 1", ""),
    # Types
    ("^.type number <: symbol", "is built in", ""),
    ("^.type T = T", "defined by itself", ""),
    ("^.type T = A | S", "mixes numbers and symbols", ""),
    ("^.type T <: U", "subtype of a union", ""),
    ('n(^"one").', "this has type symbol, but `x` of `n` has type number", ""),
    ("n(x) :- n(x), s(^x).", "`x` has type number, but `x` of `s` has type S", ""),
    ("n(x) :- n(x), !s(^x).", "`x` has type number", ""),
    ("a(^x) :- b(x).", "`x` has type B, but `x` of `a` has type A", "as(..., A)"),
    ("a(^x) :- u(x).", "`x` has type U", "as(..., A)"),
    ("a(^y) :- y = max x : { b(x) }.", "`y` has type B", ""),
    ("n(x) :- a(x), b(^x).", "`x` has type A", ""),
    ("n(x) :- a(x), b(y), ^x < y.", "`x` has type A, but the other side of `<` has type B", ""),
    ("n(^x + 1) :- s(x).", "an operand of `+` has type number", ""),
    ("n(y) :- y = ^z + 1, z = x, s(x).", "`z` has type S", ""),
    ("a(as(^x, A)) :- s(x).", "an operand of `as`", ""),
    ('n(x) :- n(x), contains("a", ^x).', "an operand of `contains`", ""),
    ("n(y) :- y = sum ^x : { s(x) }.", "an operand of `sum`", ""),
    ('s(x) :- s(x), match(^"(", x).', "bad pattern", ""),
    ("n(1 ^/ 0).", "division by zero", ""),
    # Variables
    ("n(^x).", "variable `x` is not bound", ""),
    ("n(1) :- !n(^x).", "variable `x` is not bound", ""),
    ("n(1) :- n(x), x < ^y.", "variable `y` is not bound", ""),
    ("n(1) :- edge(^x + 1, _).", "variable `x` is not bound", ""),
    ("n(^y) :- edge(x, y); edge(x, _).", "variable `y` is not bound", ""),
    ("n(1) :- ^x = count : { edge(x, _) }.", "variable `x` is not bound", ""),
    ("n(y) :- y = max ^x : { edge(_, _) }.", "variable `x` is not bound", ""),
    ("n(^_) :- n(1).", "`_` can only be an argument", ""),
    # Aggregates
    ("n(y) :- a(x), y = max ^x : { a(x) }.", "`x` is aggregated", "rename"),
    ("n(y) :- y = ^count : { a(_); b(_) }.", "cannot have `;`", ""),
    ("n(y) :- y = count : { a(x), x = ^count : b(_) }.", "cannot be nested", ""),
    ("n(y) :- y = count : { a(x), edge(x, ^_) }.", "over a join cannot have `_`", JOIN),
    ("n(y) :- a(z), y = max x : { a(x), u(x), x < ^z }.", "`z` must be an argument", JOIN),
    # Cycles
    ("n(x) :- a(x), !^u(x). u(1) :- n(_).", "`n` depends on itself through neg", "n -> u -> n"),
    ("n(y) :- y = count : ^n(_).", "through an aggregate", "n -> n"),
    # Limits
    (f"n(1{' + 1' * 31} ^+ 1).", "more than 32 levels deep", ""),
    (f"n(1) :- ^{', '.join(['(a(1); b(1))'] * 9)}.", "more than 256 alternatives", ""),
    (f"n(1) :- ^{', '.join(['a(1)'] * 101)}.", "more than 100 literals", ""),
    (f"^n(x0) :- {', '.join(f'edge(x{i}, x{i + 1})' for i in range(18))}.", "too long", "split"),
]


@pytest.mark.parametrize(("text", "message", "help"), FAULTS, ids=[f[0][:40] for f in FAULTS])
def test_fault(text, message, help):
    with pytest.raises(InputError) as raised:
        solve(Rules([], PRELUDE + text.replace("^", "")), {}, [])
    error = raised.value
    assert message in error.message
    assert help in error.help
    assert (error.file, error.line, error.column) == ("<rules>", 2, text.index("^") + 1)


@pytest.mark.parametrize(
    "text",
    [
        "n(x) :- a(x). u(x) :- a(x); b(x).",
        "a(x) :- u(x), a(x), !b(x).",
        "a(x + 1) :- b(x).",
        "a(as(x, A)) :- b(x).",
        "a(y) :- y = count : b(_).",
        ".type Alias = A .type Small <: Alias .decl small(x: Small) a(x) :- small(x).",
        f"n(x0) :- {', '.join(f'edge(x{i}, x{i + 1}), x{i} > 0' for i in range(16))}, n(x16).",
        f"n({'(' * 5000}1{')' * 5000}) :- {'(' * 5000}a(1){')' * 5000}.",
    ],
    ids=range(8),
)
def test_what_the_checker_allows_runs(engine, text):
    assert solve(Rules([], PRELUDE + text + " n(7)."), {}, ["n"], engine=engine)["n"].count((7,))


def test_a_fault_is_placed_in_the_included_file(tmp_path):
    (tmp_path / "main.dl").write_text('.include "part.dl"')
    (tmp_path / "part.dl").write_bytes(b"// One\r\n\r\n  r(1).")
    with pytest.raises(InputError, match=r"part\.dl:3:3: error: unknown relation `r`"):
        solve(Rules([tmp_path / "main.dl"]), {}, [])


def test_unreadable_files(tmp_path):
    (tmp_path / "binary.dl").write_bytes(b"\xff\xfe\x00")
    (tmp_path / "huge.dl").write_bytes(b" " * (cache.MAX_RULE_BYTES + 1))
    reasons = {"binary.dl": "not UTF-8", "huge.dl": "larger", "": "regular", "none.dl": "No such"}
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=reason):
            solve(Rules([tmp_path / name]), {}, [])


def test_bad_requests(engine):
    rules = Rules([], PRELUDE)
    with pytest.raises(InputError, match="did you mean `edge`"):
        solve(rules, {}, ["edges"], engine=engine)
    with pytest.raises(InputError, match=r"`n` has facts but is not declared `\.input`"):
        solve(rules, {"n": [(1,)]}, ["n"], engine=engine)


def test_bad_engine_options():
    with pytest.raises(InputError, match="unknown engine"):
        solve(Rules([]), {}, [], engine="prolog")
    with pytest.raises(InputError, match="only the embedded engine"):
        solve(Rules([]), {}, [], engine="pydatalog", proofs=True)


def test_missing_souffle_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="install Soufflé"):
        solve(Rules([]), {}, [], engine="souffle")


def test_souffle_failure_names_the_rule_file(souffle):
    rules = Rules([], PRELUDE + "n(1). edge(1, 2). n(y) :- n(x), edge(x, y). .plan 0:(1, 2, 3)")
    with pytest.raises(InputError, match=r"souffle failed: Error: .*<rules>:2"):
        solve(rules, {}, ["n"], engine="souffle")


@pytest.mark.parametrize("engine", ["embedded", "pydatalog"])
@pytest.mark.parametrize(
    "text",
    [
        ".decl grows(x: number) grows(0).\ngrows(x + 1) :- grows(x).",
        '.decl grows(x: symbol) grows("a").\ngrows(cat(x, x)) :- grows(x).',
        ".decl grows(x: number, y: number)\ngrows(x, y) :- n(x), n(y).",
        ".decl grows(x: number, y: number)\ngrows(x, y) :- n(x), n(y); n(y), n(x).",
    ],
)
def test_the_limit_on_tuples_names_the_relation(engine, text):
    rules = Rules([], f".decl n(x: number) .input n {text}")
    with pytest.raises(InputError, match=r":2:1: .*`grows` is still growing at the limit of 1,000"):
        solve(rules, {"n": [(n,) for n in range(40)]}, ["grows"], engine=engine, max_tuples=1000)
