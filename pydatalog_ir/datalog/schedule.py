"""Puts the goals of a rule in the order that they run in."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydatalog_ir.datalog.core import DIVISIONS, Goal, Reduction, Rule, mentions, written_name
from pydatalog_ir.datalog.syntax import Atom, Call, Constant, Constraint, Term, Variable

_MIRRORS = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True, slots=True)
class Scan:
    """For each row that agrees with the atom on the columns `keys`."""

    atom: Atom
    keys: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Probe:
    """If there is such a row or, for a negated atom, if there is none."""

    atom: Atom
    keys: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Extreme:
    """For the greatest or least value in `column` of such rows that is within `bounds`."""

    atom: Atom
    keys: tuple[int, ...]
    column: int
    greatest: bool
    bounds: tuple[tuple[str, Term], ...]


@dataclass(frozen=True, slots=True)
class Assign:
    variable: Variable
    value: Term


@dataclass(frozen=True, slots=True)
class Fold:
    reduction: Reduction
    steps: tuple[Step, ...]


Step = Scan | Probe | Extreme | Assign | Fold | Constraint


def schedule(rule: Rule, start: Atom | None = None) -> list[Step]:
    """The steps of a rule; with `start`, those that follow a row of that atom."""
    goals = [goal for goal in rule.body if goal is not start]
    return _Scheduler(goals, mentions([start] if start else []), rule.head.terms).run()


def binds(step: Step) -> list[Term]:
    match step:
        case Scan(atom, keys) | Extreme(atom, keys):
            return [term for column, term in enumerate(atom.terms) if column not in keys]
        case Assign():
            return [step.variable]
        case Fold():
            return [step.reduction.result]
    return []


class _Scheduler:
    def __init__(
        self,
        goals: Iterable[Goal],
        bound: Iterable[str],
        results: Sequence[Term],
        *,
        every_row: bool = False,
    ) -> None:
        self._pending = list(goals)
        self._bound = set(bound)
        self._results = results
        self._every_row = every_row
        self._steps: list[Step] = []

    def run(self) -> list[Step]:
        """Filters first, then what gives one value, then the scan with most bound columns."""
        while choice := self._filter() or self._computation() or self._scan():
            goal, step = choice
            self._pending = [other for other in self._pending if other is not goal]
            self._guard_division(goal)
            self._steps.append(step)
            self._bound.update(mentions(binds(step)))
        for name, variable in mentions([*self._pending, *self._results]).items():
            if name not in self._bound and written_name(variable):
                raise variable.place.error(
                    f"variable `{written_name(variable)}` is not bound",
                    "use it in a positive atom of the body, or set it with `=`",
                )
        return self._steps

    def _known(self, *terms: Term) -> bool:
        return self._bound.issuperset(mentions(terms))

    def _keys(self, atom: Atom) -> tuple[int, ...]:
        return tuple(
            column
            for column, term in enumerate(atom.terms)
            if not isinstance(term, Variable) or term.name in self._bound
        )

    def _filter(self) -> tuple[Goal, Step] | None:
        for goal in self._pending:
            if isinstance(goal, Constraint) and self._known(goal.left, goal.right):
                return goal, goal
        for goal in self._pending:
            if isinstance(goal, Atom) and (self._known(*goal.terms) or self._binds_nothing(goal)):
                return goal, Probe(goal, self._keys(goal))
        return None

    def _binds_nothing(self, atom: Atom) -> bool:
        """Are the atom's unbound variables of no use to the rest of the rule?"""
        if atom.negated or self._every_row:
            return False
        others = mentions([*self._results, *(goal for goal in self._pending if goal is not atom)])
        return all(name in self._bound or name not in others for name in mentions([atom]))

    def _computation(self) -> tuple[Goal, Step] | None:
        results = [goal.result for goal in self._pending if isinstance(goal, Reduction)]
        for goal in self._pending:
            if isinstance(goal, Constraint) and goal.operator == "=":
                for one, other in ((goal.left, goal.right), (goal.right, goal.left)):
                    if isinstance(one, Variable) and one not in results and self._known(other):
                        return goal, Assign(one, other)
        for goal in self._pending:
            if isinstance(goal, Reduction) and self._known(*goal.injected):
                return goal, _fold(goal)
        return None

    def _scan(self) -> tuple[Goal, Step] | None:
        atoms = [goal for goal in self._pending if isinstance(goal, Atom) and not goal.negated]
        if not atoms:
            return None
        atom = max(atoms, key=lambda atom: len(self._bound.intersection(mentions([atom]))))
        return atom, Scan(atom, self._keys(atom))

    def _guard_division(self, goal: Goal) -> None:
        match goal:
            case Constraint(right=Call(operator, (_, Variable() as divisor))):
                if operator in DIVISIONS:
                    zero = Constant(0, goal.place)
                    self._steps.append(Constraint("!=", divisor, zero, goal.place))


def _fold(reduction: Reduction) -> Fold:
    every_row = reduction.operator in ("count", "sum")
    injected = mentions(reduction.injected)
    steps = _Scheduler(reduction.body, injected, [reduction.target], every_row=every_row).run()
    scans = [at for at, step in enumerate(steps) if isinstance(step, Scan)]
    if scans and not every_row and (extreme := _extreme(reduction, steps[scans[-1] :])):
        steps[scans[-1] :] = [extreme]
    return Fold(reduction, tuple(steps))


def _extreme(reduction: Reduction, steps: list[Step]) -> Extreme | None:
    """One search in place of a scan that binds the target and is followed only by its bounds."""
    scan, *tests = steps
    target = reduction.target
    if not isinstance(scan, Scan) or target not in binds(scan):
        return None
    bounds = []
    for test in tests:
        if not isinstance(test, Constraint) or test.operator not in _MIRRORS:
            return None
        if test.left == target:
            bounds.append((test.operator, test.right))
        elif test.right == target:
            bounds.append((_MIRRORS[test.operator], test.left))
        else:
            return None
    if mentions(limit for _, limit in bounds).keys() & mentions(binds(scan)).keys():
        return None
    column = scan.atom.terms.index(target)
    return Extreme(scan.atom, scan.keys, column, reduction.operator == "max", tuple(bounds))
