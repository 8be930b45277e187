"""Runs rules on pyDatalog.

pyDatalog does not finish on mutually recursive rules, and its arithmetic is Python's. So it is
asked one join at a time, and the fixed point, the functors and the aggregates are driven from here.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Any

from pyDatalog import Logic, pyDatalog, pyEngine

from pydatalog_ir.datalog import functors
from pydatalog_ir.datalog.core import Rule, mentions
from pydatalog_ir.datalog.schedule import Assign, Extreme, Fold, Probe, Scan, Step, binds, schedule
from pydatalog_ir.datalog.solution import CHARACTERS_PER_ROW, Facts, Row, Solution, overflow_error
from pydatalog_ir.datalog.strata import Stratum, stratify
from pydatalog_ir.datalog.syntax import Atom, Call, Constant, Constraint, Program, Term, Variable

_Binding = dict[str, Any]

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **functors.FUNCTORS,
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}


def load_into_pydatalog(relations: Facts) -> None:
    """Asserts rows, a solution's for example, as facts of this thread's pyDatalog.

    A dot in a relation's name becomes `_`. A relation with no rows stays unknown to pyDatalog.
    """
    Logic(True)
    for name, rows in relations.items():
        for row in rows:
            pyDatalog.assert_fact(name.replace(".", "_"), *row)


def run(program: Program, facts: Facts, wanted: Sequence[str], limit: int) -> Solution:
    users_logic = Logic(True)
    Logic()
    try:
        solver = _Solver(facts, limit)
        for stratum in stratify(program, wanted):
            solver.solve(stratum)
        return Solution({name: sorted(solver.rows[name]) for name in wanted})
    finally:
        Logic(users_logic)


class _Solver:
    def __init__(self, facts: Facts, limit: int) -> None:
        self.rows: dict[str, dict[Row, None]] = {}
        self._facts = facts
        self._limit = limit
        self._room = limit
        self._loaded: dict[str, int] = {}
        self._serial = count()

    def solve(self, stratum: Stratum) -> None:
        """Semi-naive: after the first round, each join starts from a row of the round before."""
        for name in stratum.relations:
            self.rows[name] = dict.fromkeys(self._facts.get(name, ()))
        new: dict[str, list[Row]] = {name: [] for name in stratum.relations}
        for rule in filter(self._can_fire, stratum.rules):
            self._conclude(rule, self._run(schedule(rule), [{}]), new)
        while any(new.values()):
            delta, new = new, {name: [] for name in stratum.relations}
            for rule in filter(self._can_fire, stratum.rules):
                for atom in rule.premises:
                    if bindings := list(_matches(atom, delta.get(atom.relation, ()))):
                        self._conclude(rule, self._run(schedule(rule, atom), bindings), new)

    def _can_fire(self, rule: Rule) -> bool:
        return all(self.rows[atom.relation] for atom in rule.premises)

    def _conclude(self, rule: Rule, bindings: list[_Binding], new: dict[str, list[Row]]) -> None:
        name = rule.head.relation
        for binding in bindings:
            row = _row(rule.head.terms, binding)
            if row not in self.rows[name]:
                self.rows[name][row] = None
                new[name].append(row)
                characters = sum(len(value) for value in row if isinstance(value, str))
                self._room -= 1 + characters // CHARACTERS_PER_ROW if rule.body else 0
        if self._room < 0:
            raise overflow_error(name, self._limit, *rule.clause.place)

    def _run(self, steps: Iterable[Step], bindings: list[_Binding]) -> list[_Binding]:
        for step in steps:
            if bindings:
                bindings = list(self._step(step, bindings))
        return bindings

    def _step(self, step: Step, bindings: list[_Binding]) -> Iterable[_Binding]:
        match step:
            case Constraint(name, left, right):
                return (b for b in bindings if _OPERATIONS[name](*_row((left, right), b)))
            case Assign(variable, value):
                return (b | {variable.name: _value(value, b)} for b in bindings)
            case Probe(atom):
                return (b for b, rests in self._join(step, bindings) if bool(rests) != atom.negated)
            case Scan():
                return (b | rest for b, rests in self._join(step, bindings) for rest in rests)
            case Extreme(atom, keys, column, _, bounds):
                tests = (Constraint(name, atom.terms[column], t, t.place) for name, t in bounds)
                return self._run([Scan(atom, keys), *tests], bindings)
        return self._fold(step, bindings)

    def _fold(self, fold: Fold, bindings: list[_Binding]) -> Iterator[_Binding]:
        reduction = fold.reduction
        values: dict[Row, list[int]] = {_row(reduction.injected, b): [] for b in bindings}
        groups = [dict(zip(mentions(reduction.injected), key, strict=True)) for key in values]
        for match in self._run(fold.steps, groups):
            values[_row(reduction.injected, match)].append(_value(reduction.target, match))
        for binding in bindings:
            own = values[_row(reduction.injected, binding)]
            if reduction.operator in ("count", "sum"):
                yield binding | {reduction.result.name: functors.wrap(sum(own))}
            elif own:
                yield binding | {reduction.result.name: _OPERATIONS[reduction.operator](own)}

    def _join(
        self, step: Scan | Probe, bindings: list[_Binding]
    ) -> Iterator[tuple[_Binding, list[_Binding]]]:
        """Each binding, with the values that the atom's other variables can take beside it.

        pyDatalog answers `joined(N, C0, C1, ...) <= key(N, C0) & relation(C0, C1, ...)`.
        """
        atom = step.atom
        keys = [_row([atom.terms[column] for column in step.keys], b) for b in bindings]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        rests: list[list[_Binding]] = [[] for _ in numbers]
        if self.rows[atom.relation]:
            serial = next(self._serial)
            _assert(f"key{serial}", ((number, *key) for key, number in numbers.items()))
            number = pyEngine.Var("N")
            columns = [pyEngine.Var(f"C{column}") for column in range(len(atom.terms))]
            joined = pyEngine.Literal(f"joined{serial}", [number, *columns])
            left = pyEngine.Literal(f"key{serial}", [number, *(columns[c] for c in step.keys)])
            right = pyEngine.Literal(self._load(atom.relation), columns)
            pyEngine.assert_(pyEngine.Clause(joined, [left, right]))
            free = {v.name: atom.terms.index(v) for v in mentions(binds(step)).values()}
            for at, *row in sorted(joined.ask()):
                rests[at].append({name: row[column] for name, column in free.items()})
            pyEngine.remove(joined.pred)
            pyEngine.remove(left.pred)
        return ((b, rests[numbers[key]]) for b, key in zip(bindings, keys, strict=True))

    def _load(self, relation: str) -> str:
        """Gives pyDatalog the rows that it does not have yet, and returns its name for them."""
        predicate = f"relation_{relation.encode().hex()}"
        rows = self.rows[relation]
        _assert(predicate, islice(rows, self._loaded.get(relation, 0), None))
        self._loaded[relation] = len(rows)
        return predicate


def _assert(predicate: str, rows: Iterable[Row]) -> None:
    for row in rows:
        fact = pyEngine.Literal(predicate, [pyEngine.Const(value) for value in row])
        pyEngine.assert_(pyEngine.Clause(fact, []))


def _matches(atom: Atom, rows: Iterable[Row]) -> Iterator[_Binding]:
    for row in rows:
        pairs = zip(atom.terms, row, strict=True)
        binding = {term.name: value for term, value in pairs if isinstance(term, Variable)}
        if _row(atom.terms, binding) == row:
            yield binding


def _row(terms: Iterable[Term], binding: _Binding) -> Row:
    return tuple(_value(term, binding) for term in terms)


def _value(term: Term, binding: _Binding) -> Any:
    if isinstance(term, Variable):
        return binding[term.name]
    if isinstance(term, Constant):
        return term.value
    assert isinstance(term, Call)
    return _OPERATIONS[term.operator](*_row(term.arguments, binding))
