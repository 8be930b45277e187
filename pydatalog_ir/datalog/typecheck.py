"""Checks names, arities and types."""

from __future__ import annotations

import re
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from pydatalog_ir.datalog.functors import compile_pattern
from pydatalog_ir.datalog.syntax import (
    WILDCARD,
    Aggregate,
    Atom,
    Call,
    Cast,
    Column,
    Conjunction,
    Constant,
    Constraint,
    Literal,
    Place,
    Program,
    Term,
    Type,
    Variable,
    variables,
    walk,
)

NUMBER, SYMBOL = "number", "symbol"
TEXT_TESTS = ("contains", "match", "!contains", "!match")
_SIGNATURES = {
    "strlen": ((SYMBOL,), NUMBER),
    "substr": ((SYMBOL, NUMBER, NUMBER), SYMBOL),
    "to_string": ((NUMBER,), SYMBOL),
}


class Sort(NamedTuple):
    """What a term may hold: the subtypes that it can belong to.

    Constants and computed values have no members: they fit every type of their primitive.
    """

    name: str
    primitive: str
    members: frozenset[str] = frozenset()


def sorts(types: Mapping[str, Type]) -> dict[str, Sort]:
    """The sort of each declared or primitive type."""
    primitive = {NUMBER: NUMBER, SYMBOL: SYMBOL}
    for type in types.values():
        if type.name in primitive or type.name in ("float", "unsigned"):
            raise type.place.error(f"type `{type.name}` is built in")
        for base in type.bases:
            if base not in types and base not in primitive:
                raise type.place.unknown("type", base, [*primitive, *types])
    try:
        names = TopologicalSorter({name: type.bases for name, type in types.items()}).static_order()
        ordered = [types[name] for name in names if name in types]
    except CycleError as cycle:
        name = cycle.args[1][0]
        raise types[name].place.error(f"type `{name}` is defined by itself") from None

    roots = {name: {name} for name in primitive}  # With unions and aliases taken apart.
    above = {name: {name} for name in primitive}
    for type in ordered:
        if len({primitive[base] for base in type.bases}) > 1:
            raise type.place.error(f"type `{type.name}` mixes numbers and symbols")
        primitive[type.name] = primitive[type.bases[0]]
        parts = {root for base in type.bases for root in roots[base]}
        if type.is_subtype and len(parts) > 1:
            raise type.place.error(f"type `{type.name}` cannot be a subtype of a union")
        roots[type.name] = {type.name} if type.is_subtype else parts
        if type.is_subtype:
            above[type.name] = {type.name} | above[parts.pop()]
    return {
        name: Sort(name, primitive[name], frozenset(t for t in above if above[t] & roots[name]))
        for name in roots
    }


class TypeChecker:
    def __init__(self, program: Program) -> None:
        self._relations = program.relations
        self._sorts = sorts(program.types)
        for relation in program.relations.values():
            seen = set()
            for column in relation.columns:
                self._named(column.type, column.place)
                if column.name in seen:
                    raise column.place.error(f"`{relation.name}` has two columns `{column.name}`")
                seen.add(column.name)

    def check_atoms(self, literals: Conjunction) -> None:
        """Every atom names a relation and has its arity."""
        for atom in walk(literals):
            if not isinstance(atom, Atom):
                continue
            if atom.relation not in self._relations:
                raise atom.place.unknown("relation", atom.relation, self._relations)
            columns = self._relations[atom.relation].columns
            if len(columns) != len(atom.terms):
                declared = ", ".join(f"{column.name}: {column.type}" for column in columns)
                raise atom.place.error(
                    f"`{atom.relation}` has arity {len(columns)}, not {len(atom.terms)}",
                    f"it is declared as {atom.relation}({declared})",
                )

    def check_rule(self, heads: tuple[Atom, ...], body: Conjunction) -> dict[str, Sort]:
        """The sort of each variable of a rule whose variables are all bound."""
        scope: dict[str, Sort] = {}
        self._check_body(body, scope)
        for head in heads:
            for term, column in self._columns(head):
                found, declared = self._sort(term, scope), self._sorts[column.type]
                if found and not (_same_primitive(found, declared) and _within(found, declared)):
                    raise _mismatch(term, found, declared, f"`{column.name}` of `{head.relation}`")
        return scope

    def _named(self, name: str, place: Place) -> Sort:
        if name not in self._sorts:
            raise place.unknown("type", name, self._sorts)
        return self._sorts[name]

    def _columns(self, atom: Atom) -> zip[tuple[Term, Column]]:
        return zip(atom.terms, self._relations[atom.relation].columns, strict=True)

    def _check_body(self, body: Conjunction, scope: dict[str, Sort]) -> None:
        """Narrows the variables of `scope` until nothing changes."""
        atoms_first = sorted(body, key=lambda literal: isinstance(literal, Constraint))
        before = None
        while before != scope:
            before = dict(scope)
            for literal in atoms_first:
                self._check_literal(literal, scope)

    def _check_literal(self, literal: Literal, scope: dict[str, Sort]) -> None:
        if isinstance(literal, Atom):
            for term, column in self._columns(literal):
                sort = self._sorts[column.type]
                if literal.negated:
                    sort = Sort(sort.name, sort.primitive)
                if not (literal.negated and isinstance(term, Variable) and term.name not in scope):
                    self._narrow(term, sort, scope, f"`{column.name}` of `{literal.relation}`")
        elif literal.operator in TEXT_TESTS:
            for term in (literal.left, literal.right):
                self._expect(term, SYMBOL, scope, literal.operator)
            if literal.operator.endswith("match") and isinstance(literal.left, Constant):
                _check_pattern(literal.left)
        else:
            for one, other in ((literal.right, literal.left), (literal.left, literal.right)):
                if known := self._sort(one, scope):
                    self._narrow(other, known, scope, f"the other side of `{literal.operator}`")

    def _narrow(self, term: Term, sort: Sort, scope: dict[str, Sort], user: str) -> None:
        found = self._sort(term, scope) or sort
        common = found.members & sort.members
        if not _same_primitive(found, sort) or (found.members and sort.members and not common):
            raise _mismatch(term, found, sort, user)
        if isinstance(term, Variable) and term.name != WILDCARD:
            if not sort.members or (found.members and _within(found, sort)):
                scope[term.name] = found
            elif not found.members or _within(sort, found):
                scope[term.name] = sort
            else:
                names = (s.name for s in self._sorts.values() if s.members == common)
                scope[term.name] = Sort(next(names, found.name), found.primitive, common)

    def _expect(self, term: Term, primitive: str, scope: dict[str, Sort], operator: str) -> None:
        found = self._sort(term, scope)
        if found and found.primitive != primitive:
            raise _mismatch(term, found, Sort(primitive, primitive), f"an operand of `{operator}`")

    def _sort(self, term: Term, scope: dict[str, Sort]) -> Sort | None:
        """None while it rests on a variable that has no sort yet."""
        match term:
            case Variable():
                return scope.get(term.name)
            case Constant(value=str()):
                return Sort(SYMBOL, SYMBOL)
            case Constant(value=int(value)) if not -(2**31) <= value < 2**31:
                raise term.place.error("this number does not fit in 32 bits")
            case Call():
                return self._call_sort(term, scope)
            case Cast():
                sort = self._named(term.type, term.place)
                self._expect(term.term, sort.primitive, scope, "as")
                return sort
            case Aggregate():
                return self._aggregate_sort(term, scope)
        return Sort(NUMBER, NUMBER)

    def _call_sort(self, call: Call, scope: dict[str, Sort]) -> Sort | None:
        result = SYMBOL if call.operator == "cat" else NUMBER
        if call.operator in ("min", "max"):
            if not (first := self._sort(call.arguments[0], scope)):
                return None
            result = first.primitive
        alike = (result,) * max(2, len(call.arguments))
        operands, result = _SIGNATURES.get(call.operator, (alike, result))
        if len(operands) != len(call.arguments):
            raise call.place.error(
                f"`{call.operator}` has arity {len(operands)}, not {len(call.arguments)}"
            )
        for argument, primitive in zip(call.arguments, operands, strict=True):
            self._expect(argument, primitive, scope, call.operator)
        if call.operator in ("/", "%") and call.arguments[1] == Constant(0, call.place):
            raise call.place.error("division by zero")
        return Sort(result, result)

    def _aggregate_sort(self, aggregate: Aggregate, scope: dict[str, Sort]) -> Sort | None:
        inner = {name: scope[name] for name in variables(aggregate.body) if name in scope}
        self._check_body(aggregate.body, inner)
        self._expect(aggregate.target, NUMBER, inner, aggregate.operator)
        return self._sort(aggregate.target, inner)


def _same_primitive(one: Sort, other: Sort) -> bool:
    return one.primitive == other.primitive


def _within(inner: Sort, outer: Sort) -> bool:
    return inner.members <= outer.members


def _mismatch(term: Term, found: Sort, expected: Sort, user: str) -> Exception:
    what = f"`{term.name}`" if isinstance(term, Variable) else "this"
    help = f"convert it with as(..., {expected.name})" if _same_primitive(found, expected) else ""
    message = f"{what} has type {found.name}, but {user} has type {expected.name}"
    return term.place.error(message, help)


def _check_pattern(pattern: Constant) -> None:
    try:
        compile_pattern(str(pattern.value))
    except re.error as error:
        raise pattern.place.error(f"bad pattern: {error.msg}") from None
