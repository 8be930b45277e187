"""A derivation in full: each row once, with the rule that gave it and the rows that matched."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydatalog_ir.datalog import Row, Solution
from pydatalog_ir.rulesets.loading import builtin_rules
from pydatalog_ir.solving import Problem


def proof_lines(
    problem: Problem, solution: Solution, goals: Sequence[tuple[str, Row]]
) -> Iterator[str]:
    pending, seen = [*reversed(goals)], set()
    while pending:
        goal = pending.pop()
        if goal in seen or not (found := solution.derivation(*goal)):
            continue
        seen.add(goal)
        yield f"{_atom(problem, *goal)}  by {_file(found.clause.file)}:{found.clause.line}"
        for premise in found.premises:
            given = "" if solution.derivation(*premise) else "  from the module"
            yield f"    {_atom(problem, *premise)}{given}"
        pending += reversed(found.premises)


def _file(name: str) -> Path:
    path, home = Path(name), builtin_rules().parent
    return path.relative_to(home.parent) if path.is_relative_to(home) else path


def _atom(problem: Problem, relation: str, row: Row) -> str:
    """A node is followed by its value's name."""
    terms = []
    for term in row:
        value = problem.facts.value_of(term) if isinstance(term, str) and term else None
        name = "" if value is None else f" {problem.module.source.name_of(value)}"
        terms.append(json.dumps(term) + name)
    return f"{relation}({', '.join(terms)})"
