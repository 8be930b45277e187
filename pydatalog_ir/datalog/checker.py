"""Everything that a program must pass before an engine sees it."""

from __future__ import annotations

from collections.abc import Container

from pydatalog_ir.datalog.core import flatten
from pydatalog_ir.datalog.schedule import Fold, Scan, schedule
from pydatalog_ir.datalog.strata import stratify
from pydatalog_ir.datalog.syntax import (
    WILDCARD,
    Aggregate,
    Atom,
    Clause,
    Program,
    Variable,
    variables,
    walk,
)
from pydatalog_ir.datalog.typecheck import TypeChecker

# The machine recurses for each loop, and planning a rule is quadratic in its steps.
MAX_SCANS = 16
MAX_STEPS = 80


def check(program: Program) -> None:
    checker = TypeChecker(program)
    for clause in program.clauses:
        checker.check_atoms(clause.heads)
        for body in clause.alternatives:
            checker.check_atoms(body)
        check_shape(clause)
        for body in clause.alternatives:
            checker.check_rule(clause.heads, body)
    stratify(program, program.relations)


def check_shape(clause: Clause) -> None:
    """Every variable gets a value, in few enough steps, and aggregates are portable."""
    for rule in flatten(clause):
        steps = schedule(rule)
        steps += [inner for step in steps if isinstance(step, Fold) for inner in step.steps]
        if len(steps) > MAX_STEPS or sum(isinstance(step, Scan) for step in steps) > MAX_SCANS:
            raise clause.place.error("this rule is too long", "split it into several")
    for body in clause.alternatives:
        outer = variables((*clause.heads, *body))
        for node in walk(body):
            if isinstance(node, Aggregate):
                _check_join(node, outer)


def _check_join(aggregate: Aggregate, outer: Container[str]) -> None:
    """Soufflé moves an aggregate's join into a relation, which in two cases changes its value."""
    atoms = [atom for atom in aggregate.body if isinstance(atom, Atom) and not atom.negated]
    names = [v.name for v in walk(atoms) if isinstance(v, Variable) and v.name != WILDCARD]
    if len(atoms) < 2 and len(names) == len(set(names)):
        return
    help = "put the join in a relation of its own, and aggregate over that"
    columns = [term for atom in atoms for term in atom.terms]
    for variable in walk(aggregate.body):
        if not isinstance(variable, Variable):
            continue
        if variable.name == WILDCARD and aggregate.operator in ("count", "sum"):
            raise variable.place.error(
                f"a `{aggregate.operator}` over a join cannot have `_`", help
            )
        if variable.name in outer and variable not in columns:
            message = f"`{variable.name}` must be an argument of an atom that this aggregate joins"
            raise variable.place.error(message, help)
