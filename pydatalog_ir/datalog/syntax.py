"""The syntax tree of a rule set."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from pydatalog_ir.errors import InputError

WILDCARD = "_"


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def error(self, message: str, help: str = "") -> InputError:
        return InputError(message, *self, help=help)

    def unknown(self, what: str, name: str, known: Iterable[str]) -> InputError:
        nearest = get_close_matches(name, list(known), n=1)
        help = f"did you mean `{nearest[0]}`?" if nearest else ""
        return self.error(f"unknown {what} `{name}`", help)


class Span(NamedTuple):
    """Offsets into the text of one source."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    place: Place = field(compare=False)


@dataclass(frozen=True, slots=True)
class Constant:
    value: str | int
    place: Place = field(compare=False)


@dataclass(frozen=True, slots=True)
class Call:
    """An operator or a functor."""

    operator: str
    arguments: tuple[Term, ...]
    place: Place


@dataclass(frozen=True, slots=True)
class Cast:
    term: Term
    type: str
    place: Place


@dataclass(frozen=True, slots=True)
class Aggregate:
    """`count` has the constant 1 as its target."""

    operator: str
    target: Term
    body: Conjunction
    place: Place


@dataclass(frozen=True, slots=True)
class Atom:
    relation: str
    terms: tuple[Term, ...]
    place: Place
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Constraint:
    """A comparison, or one of `contains`, `match`, `!contains` and `!match`."""

    operator: str
    left: Term
    right: Term
    place: Place


Term = Variable | Constant | Call | Cast | Aggregate
Literal = Atom | Constraint
Conjunction = tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class Clause:
    """A fact or a rule. Every head holds when any alternative does."""

    heads: tuple[Atom, ...]
    alternatives: tuple[Conjunction, ...]
    place: Place
    text: str
    span: Span

    @property
    def is_fact(self) -> bool:
        return self.alternatives == ((),)


@dataclass(frozen=True, slots=True)
class Type:
    """A subtype of its one base, or else the union of its bases."""

    name: str
    bases: tuple[str, ...]
    is_subtype: bool
    doc: str
    place: Place


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    place: Place


@dataclass(frozen=True, slots=True)
class Relation:
    name: str
    columns: tuple[Column, ...]
    doc: str
    place: Place
    is_input: bool = False
    is_output: bool = False
    input_parameters: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Source:
    """The text of a file. `omitted` is what Soufflé must not see when it is driven from here.

    That is its includes, `.once`, `.input` and `.output`, and any clause that was removed.
    """

    file: str
    text: str
    omitted: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Program:
    """A rule set with its includes read and its components instantiated, in source order."""

    types: Mapping[str, Type]
    relations: Mapping[str, Relation]
    clauses: tuple[Clause, ...]
    sources: tuple[Source, ...]

    @property
    def inputs(self) -> dict[str, Relation]:
        return {name: relation for name, relation in self.relations.items() if relation.is_input}


def children(node: Term | Literal) -> tuple[Term | Literal, ...]:
    match node:
        case Call():
            return node.arguments
        case Cast():
            return (node.term,)
        case Aggregate():
            return (node.target, *node.body)
        case Atom():
            return node.terms
        case Constraint():
            return (node.left, node.right)
    return ()


def walk(nodes: Iterable[Term | Literal], *, aggregates: bool = True) -> Iterator[Term | Literal]:
    """Every node in written order; what is inside aggregates only if `aggregates`."""
    for node in nodes:
        yield node
        if aggregates or not isinstance(node, Aggregate):
            yield from walk(children(node), aggregates=aggregates)


def variables(nodes: Iterable[Term | Literal]) -> dict[str, Variable]:
    """The first use of each named variable outside aggregates."""
    found: dict[str, Variable] = {}
    for node in walk(nodes, aggregates=False):
        if isinstance(node, Variable) and node.name != WILDCARD:
            found.setdefault(node.name, node)
    return found
