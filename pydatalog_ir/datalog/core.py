"""Clauses as the flat rules that engines run.

A flat rule has one head and no disjunction. Its atoms hold only constants and variables, and a
positive one holds no variable twice and no wildcard. Casts are gone, and each division and each
aggregate is a literal of its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from pydatalog_ir.datalog.syntax import (
    WILDCARD,
    Aggregate,
    Atom,
    Call,
    Cast,
    Clause,
    Conjunction,
    Constant,
    Constraint,
    Term,
    Variable,
    variables,
)

DIVISIONS = ("/", "%")


@dataclass(frozen=True, slots=True)
class Reduction:
    """`result = operator target : { body }`, given the outer variables in `injected`.

    Nothing else binds `result`: the one other goal that has it says `variable = result`.
    """

    result: Variable
    operator: str
    target: Term
    body: tuple[Goal, ...]
    injected: tuple[Variable, ...]


Goal = Atom | Constraint | Reduction


@dataclass(frozen=True, slots=True)
class Rule:
    head: Atom
    body: tuple[Goal, ...]
    clause: Clause

    @property
    def premises(self) -> list[Atom]:
        return [goal for goal in self.body if isinstance(goal, Atom) and not goal.negated]

    def uses(self) -> Iterator[tuple[Atom, str]]:
        """Each atom of the body, with why its relation must be complete first, if it must."""
        for goal in self.body:
            if isinstance(goal, Atom):
                yield goal, "negation" if goal.negated else ""
            elif isinstance(goal, Reduction):
                yield from ((atom, "an aggregate") for atom in goal.body if isinstance(atom, Atom))


def flatten(clause: Clause) -> Iterator[Rule]:
    for body in clause.alternatives:
        for head in clause.heads:
            flattener = _Flattener(variables((head, *body)), count())
            flattener.add(body)
            terms = tuple(map(flattener.simple, head.terms))
            yield Rule(replace(head, terms=terms), tuple(flattener.goals), clause)


def mentions(goals: Iterable[Goal | Term]) -> dict[str, Variable]:
    """The variables through which goals meet the rest of their rule."""
    found: dict[str, Variable] = {}
    for goal in goals:
        found |= variables((goal.result, *goal.injected) if isinstance(goal, Reduction) else [goal])
    return found


def written_name(variable: Variable) -> str:
    """Empty for a variable that flattening made up."""
    return variable.name.partition("#")[0]


class _Flattener:
    """One scope: a rule's body or, with a `suffix` for its own variables, an aggregate's."""

    def __init__(self, outer: dict[str, Variable], serial: Iterator[int], suffix: str = "") -> None:
        self.goals: list[Goal] = []
        self._outer = outer
        self._serial = serial
        self._suffix = suffix

    def add(self, body: Conjunction) -> None:
        for literal in body:
            if isinstance(literal, Atom):
                self._add_atom(literal)
            else:
                left, right = self._expression(literal.left), self._expression(literal.right)
                self.goals.append(replace(literal, left=left, right=right))

    def simple(self, term: Term) -> Term:
        term = self._expression(term)
        return term if isinstance(term, Variable | Constant) else self._name(term)

    def _add_atom(self, atom: Atom) -> None:
        terms: list[Term] = []
        for term in atom.terms:
            if isinstance(term, Variable) and term.name == WILDCARD:
                terms.append(term if atom.negated else self._fresh(term))
            else:
                term = self.simple(term)
                repeated = isinstance(term, Variable) and term in terms and not atom.negated
                terms.append(self._name(term) if repeated else term)
        self.goals.append(replace(atom, terms=tuple(terms)))

    def _fresh(self, term: Term) -> Variable:
        return Variable(f"#{next(self._serial)}", term.place)

    def _name(self, term: Term) -> Variable:
        variable = self._fresh(term)
        self.goals.append(Constraint("=", variable, term, term.place))
        return variable

    def _expression(self, term: Term) -> Term:
        match term:
            case Variable(name="_"):
                raise term.place.error("`_` can only be an argument of an atom in a body")
            case Variable() if term.name not in self._outer:
                return replace(term, name=term.name + self._suffix)
            case Cast():
                return self._expression(term.term)
            case Call() if term.operator in DIVISIONS:
                return self._name(replace(term, arguments=tuple(map(self.simple, term.arguments))))
            case Call():
                return replace(term, arguments=tuple(map(self._expression, term.arguments)))
            case Aggregate():
                return self._reduce(term)
        return term

    def _reduce(self, aggregate: Aggregate) -> Variable:
        if self._suffix:
            help = "put the inner one in a relation of its own"
            raise aggregate.place.error("aggregates cannot be nested", help)
        for name, variable in variables([aggregate.target]).items():
            if name in self._outer:
                message = f"`{name}` is aggregated, so it cannot be used outside the aggregate"
                raise variable.place.error(message, "rename one of the two")
        result = self._fresh(aggregate)
        inner = _Flattener(self._outer, self._serial, result.name)
        inner.add(aggregate.body)
        target = inner.simple(aggregate.target)
        injected = tuple(v for name, v in variables(aggregate.body).items() if name in self._outer)
        body = tuple(inner.goals)
        self.goals.append(Reduction(result, aggregate.operator, target, body, injected))
        return self._name(result)
