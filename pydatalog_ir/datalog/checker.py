"""Everything that a program must pass before an engine sees it."""

from __future__ import annotations

from pydatalog_ir.datalog.core import flatten
from pydatalog_ir.datalog.schedule import Fold, Scan, schedule
from pydatalog_ir.datalog.strata import stratify
from pydatalog_ir.datalog.syntax import Clause, Program
from pydatalog_ir.datalog.typecheck import TypeChecker

# Python compiles at most 20 nested loops and 100 levels of indentation.
MAX_SCANS = 16
MAX_STEPS = 80


def check(program: Program) -> None:
    checker = TypeChecker(program)
    for clause in program.clauses:
        checker.check_atoms(clause.heads)
        for body in clause.alternatives:
            checker.check_atoms(body)
        check_bindings(clause)
        for body in clause.alternatives:
            checker.check_rule(clause.heads, body)
    stratify(program, program.relations)


def check_bindings(clause: Clause) -> None:
    """Every variable gets a value, in few enough steps."""
    for rule in flatten(clause):
        steps = schedule(rule)
        steps += [inner for step in steps if isinstance(step, Fold) for inner in step.steps]
        if len(steps) > MAX_STEPS or sum(isinstance(step, Scan) for step in steps) > MAX_SCANS:
            raise clause.place.error("this rule is too long", "split it into several")
