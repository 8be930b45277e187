"""Text to syntax trees."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain, product
from math import prod
from typing import Any

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.tree import Meta

from pydatalog_ir.datalog import syntax
from pydatalog_ir.datalog.syntax import Atom, Clause, Conjunction, Place, Relation, Span, Term
from pydatalog_ir.errors import InputError

MAX_DEPTH = 32
MAX_ALTERNATIVES = 256
MAX_LITERALS = 100

# Soufflé's keywords that the subset has no use for. They cannot be names there.
_RESERVED = re.compile(
    "autoinc|bnot|bshl|bshr|bshru|btree_delete|debug_delta|eqrel|false|inline|input|land|lnot|lor"
    "|lxor|magic|mean|nil|no_inline|no_magic|ord|output|overridable|printsize|range|stateful"
    "|recursive_iteration_cnt|to_float|to_number|to_unsigned|true|__FILE__|__INCL__|__LINE__"
)
_ESCAPES = dict(zip("\"'\\abfnrtv", "\"'\\\a\b\f\n\r\t\v", strict=True))
_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*([\s\S]*?)\*/\s*')
_SPELLINGS = {"NAME": "a name", "NUMBER": "a number", "STRING": "a string", "$END": "the end"}

Alternatives = tuple[Conjunction, ...]


@dataclass(frozen=True)
class Include:
    """An include or, with no path, `.once`."""

    path: str | None
    place: Place
    span: Span


@dataclass(frozen=True)
class InputOutput:
    is_input: bool
    relations: tuple[str, ...]
    parameters: dict[str, str]
    place: Place
    span: Span


Member = Relation | InputOutput | Clause


@dataclass(frozen=True)
class Component:
    name: str
    members: tuple[Member, ...]
    place: Place


@dataclass(frozen=True)
class Instance:
    name: str
    component: str
    place: Place


Item = Member | syntax.Type | Include | Component | Instance


@lru_cache(maxsize=256)
def parse_file(text: str, file: str) -> tuple[Item, ...]:
    items: tuple[Item, ...] = _parse(text, file, "file")
    return items


def parse_goal(text: str, file: str) -> Clause:
    """A rule body, as a clause with no head."""
    goal: Clause = _parse(text, file, "goal")
    return goal


@cache
def _lark() -> Lark:
    return Lark.open(
        "grammar.lark",
        rel_to=__file__,
        parser="lalr",
        lexer="basic",
        start=["file", "goal"],
        propagate_positions=True,
    )


def _parse(text: str, file: str, start: str) -> Any:
    try:
        tree = _lark().parse(text, start)
        return _Builder(text, file).transform(tree)
    except UnexpectedInput as error:
        raise _syntax_error(error, text, file) from None
    except VisitError as error:
        raise error.orig_exc from None


def _syntax_error(error: UnexpectedInput, text: str, file: str) -> InputError:
    place = Place(file, error.line, error.column)
    if not isinstance(error, UnexpectedToken):
        rest = text[error.pos_in_stream :]
        if rest.startswith(('"', "/*")):
            what = "comment" if rest[0] == "/" else "string"
            return place.error(f"this {what} is never closed")
        return place.error(f"unexpected character {rest[0]!r}")
    found = "end of text" if error.token.type == "$END" else f"`{error.token[:40]}`"
    expected = sorted({_spell(name) for name in error.accepts or error.expected})
    if error.token.isidentifier() and error.token.type != "NAME" and "a name" in expected:
        return place.error(f"{found} is a reserved word", "choose another name")
    help = f"expected {' or '.join(expected)}" if len(expected) <= 5 else ""
    return place.error(f"unexpected {found}", help)


def _spell(terminal: str) -> str:
    if terminal in _SPELLINGS:
        return _SPELLINGS[terminal]
    pattern = _lark().get_terminal(terminal).pattern
    return f"`{pattern.value}`" if pattern.type == "str" else terminal.strip("_").lower()


def _doc_comments(text: str) -> dict[int, str]:
    """Each `/** */` comment without its stars, by the offset of what follows it."""
    return {
        found.end(): re.sub(r"(?m)^[ \t]*\* ?|[ \t\r]+$", "", found[1]).strip()
        for found in _STRING_OR_COMMENT.finditer(text)
        if found[1] and found[1].startswith("*")
    }


@v_args(meta=True, inline=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    """One method for each rule of the grammar. Bodies come out in disjunctive normal form."""

    def __init__(self, text: str, file: str) -> None:
        super().__init__(visit_tokens=False)
        self._text = text
        self._file = file
        self._docs = _doc_comments(text)

    def _at(self, node: Meta | Token) -> Place:
        return Place(self._file, node.line or 1, node.column or 1)

    def _name(self, token: Token, *, qualified: bool = False) -> str:
        if _RESERVED.fullmatch(token):
            help = "choose another name; what it does in Soufflé is not supported"
            raise self._at(token).error(f"`{token}` is a reserved word", help)
        if "." in token and not qualified:
            raise self._at(token).error(f"`{token}` cannot have a dot in it")
        return str(token)

    def _declared(self, token: Token) -> str:
        if token == syntax.WILDCARD:
            raise self._at(token).error("`_` is not a name")
        return self._name(token)

    def _string(self, token: Token) -> str:
        def unescape(escape: re.Match[str]) -> str:
            if escape[1] not in _ESCAPES:
                raise self._at(token).error(f"unknown escape `{escape[0]}`", r"write `\\` for `\`")
            return _ESCAPES[escape[1]]

        return re.sub(r"\\(.)", unescape, token[1:-1])

    def _shallow(self, term: Term) -> Term:
        level: list[Term | syntax.Literal] = [term]
        for _ in range(MAX_DEPTH):
            if not (level := [child for node in level for child in syntax.children(node)]):
                return term
        raise term.place.error(f"this expression is more than {MAX_DEPTH} levels deep")

    def _clause(self, meta: Meta, heads: tuple[Atom, ...], body: Alternatives) -> Clause:
        text = self._text[meta.start_pos : meta.end_pos]
        return Clause(heads, body, self._at(meta), text, _span(meta))

    def _limit(self, meta: Meta, alternatives: int) -> None:
        if alternatives > MAX_ALTERNATIVES:
            raise self._at(meta).error(f"this body has more than {MAX_ALTERNATIVES} alternatives")

    def file(self, meta: Meta, *items: Item | None) -> tuple[Item, ...]:
        return tuple(filter(None, items))

    def goal(self, meta: Meta, body: Alternatives) -> Clause:
        return self._clause(meta, (), body)

    def include(self, meta: Meta, path: Token) -> Include:
        return Include(self._string(path), self._at(meta), _span(meta))

    def once(self, meta: Meta) -> Include:
        return Include(None, self._at(meta), _span(meta))

    def pragma(self, meta: Meta, *words: Token) -> None:
        return None

    plan = pragma

    def type(self, meta: Meta, name: Token, sign: Token, *bases: Token) -> syntax.Type:
        doc = self._docs.get(meta.start_pos, "")
        names = tuple(map(str, bases))
        return syntax.Type(self._declared(name), names, sign == "<:", doc, self._at(meta))

    def component(self, meta: Meta, name: Token, *members: Member) -> Component:
        return Component(self._declared(name), members, self._at(meta))

    def instance(self, meta: Meta, name: Token, component: Token) -> Instance:
        return Instance(self._declared(name), str(component), self._at(meta))

    def relation(self, meta: Meta, name: Token, *columns: syntax.Column) -> Relation:
        doc = self._docs.get(meta.start_pos, "")
        return Relation(self._declared(name), columns, doc, self._at(meta))

    def column(self, meta: Meta, name: Token, type: Token) -> syntax.Column:
        return syntax.Column(self._declared(name), str(type), self._at(meta))

    def io(
        self, meta: Meta, word: Token, names: tuple[str, ...], *parameters: tuple[str, str]
    ) -> InputOutput:
        return InputOutput(word == ".input", names, dict(parameters), self._at(meta), _span(meta))

    def names(self, meta: Meta, *names: Token) -> tuple[str, ...]:
        return tuple(map(str, names))

    def parameter(self, meta: Meta, name: Token, value: Token) -> tuple[str, str]:
        return str(name), self._string(value) if value.type == "STRING" else str(value)

    def fact(self, meta: Meta, head: Atom) -> Clause:
        return self._clause(meta, (head,), ((),))

    def rule(self, meta: Meta, *parts: Any) -> Clause:
        *heads, body = filter(None, parts)
        return self._clause(meta, tuple(heads), body)

    def body(self, meta: Meta, *parts: Alternatives) -> Alternatives:
        self._limit(meta, sum(map(len, parts)))
        return tuple(chain(*parts))

    def conjunction(self, meta: Meta, *parts: Alternatives) -> Alternatives:
        self._limit(meta, prod(map(len, parts)))
        if sum(max(map(len, part)) for part in parts) > MAX_LITERALS:
            raise self._at(meta).error(f"this body has more than {MAX_LITERALS} literals")
        return tuple(tuple(chain(*choice)) for choice in product(*parts))

    def group(self, meta: Meta, body: Alternatives) -> Alternatives:
        return body

    def single(self, meta: Meta, literal: syntax.Literal) -> Alternatives:
        return ((literal,),)

    def negation(self, meta: Meta, sign: Token, atom: Atom) -> Alternatives:
        return ((replace(atom, negated=True),),)

    def comparison(self, meta: Meta, left: Term, operator: Token, right: Term) -> Alternatives:
        return ((syntax.Constraint(str(operator), left, right, self._at(operator)),),)

    def text_test(
        self, meta: Meta, sign: Token | None, name: Token, left: Term, right: Term
    ) -> Alternatives:
        return ((syntax.Constraint(f"{sign or ''}{name}", left, right, self._at(name)),),)

    def atom(self, meta: Meta, name: Token, *terms: Term) -> Atom:
        return Atom(self._name(name, qualified=True), terms, self._at(meta))

    def variable(self, meta: Meta, name: Token) -> Term:
        return syntax.Variable(self._name(name), self._at(meta))

    def number(self, meta: Meta, digits: Token) -> Term:
        if len(digits) > 40:
            raise self._at(meta).error("this number does not fit in 32 bits")
        return syntax.Constant(int(digits, 10 if digits.isdigit() else 0), self._at(meta))

    def string(self, meta: Meta, token: Token) -> Term:
        return syntax.Constant(self._string(token), self._at(meta))

    def minus(self, meta: Meta, sign: Token, term: Term) -> Term:
        if isinstance(term, syntax.Constant) and isinstance(term.value, int):
            return syntax.Constant(-term.value, self._at(meta))
        return self.infix(meta, syntax.Constant(0, self._at(meta)), sign, term)

    def infix(self, meta: Meta, left: Term, operator: Token, right: Term) -> Term:
        return self.call(meta, operator, left, right)

    def call(self, meta: Meta, operator: Token, *arguments: Term) -> Term:
        return self._shallow(syntax.Call(str(operator), arguments, self._at(operator)))

    def cast(self, meta: Meta, term: Term, type: Token) -> Term:
        return self._shallow(syntax.Cast(term, str(type), self._at(meta)))

    def count(self, meta: Meta, operator: Token, body: Alternatives) -> Term:
        return self.aggregate(meta, operator, syntax.Constant(1, self._at(meta)), body)

    def aggregate(self, meta: Meta, operator: Token, target: Term, body: Alternatives) -> Term:
        if len(body) > 1:
            help = "put the alternatives in a relation of their own"
            raise self._at(meta).error("an aggregate cannot have `;` in it", help)
        return self._shallow(syntax.Aggregate(str(operator), target, body[0], self._at(meta)))


def _span(meta: Meta) -> Span:
    return Span(meta.start_pos, meta.end_pos)
