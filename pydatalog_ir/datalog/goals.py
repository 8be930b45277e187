"""Answers one goal, such as `edge(a, b), b != "x"`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from pydatalog_ir.datalog.checker import check_shape
from pydatalog_ir.datalog.parser import parse_goal
from pydatalog_ir.datalog.rules import Rules, solve
from pydatalog_ir.datalog.solution import Facts, Row, Solution
from pydatalog_ir.datalog.syntax import Atom, Clause, Column, Program, Relation, Source, variables
from pydatalog_ir.datalog.typecheck import TypeChecker

GOAL_FILE = "<query>"


class Answer(NamedTuple):
    """`rows` is sorted. A goal with no variables has one empty row if it holds."""

    variables: tuple[str, ...]
    types: tuple[str, ...]
    rows: list[Row]
    solution: Solution


def query(
    rules: Rules,
    facts: Facts,
    goal: str,
    *,
    also: Collection[str] = (),
    engine: str = "embedded",
    jobs: int = 1,
) -> Answer:
    """The values of the goal's variables, except those that begin with `_`.

    The same run derives the relations in `also`, for the answer's `solution`.
    """
    program = rules.program
    name = "query?"
    while name in program.relations:
        name += "?"
    body = parse_goal(goal, GOAL_FILE)
    shown = (v for v in variables(chain(*body.alternatives)).values() if v.name[0] != "_")
    clause = replace(body, heads=(Atom(name, tuple(shown), body.place),))
    relation = Relation(name, _columns(program, clause), "", body.place)
    extended = replace(
        program,
        relations={**program.relations, name: relation},
        clauses=(*program.clauses, clause),
        sources=(*program.sources, _source(relation, clause)),
    )
    solution = solve(rules._with_program(extended), facts, [name, *also], engine=engine, jobs=jobs)
    return Answer(
        tuple(column.name for column in relation.columns),
        tuple(column.type for column in relation.columns),
        sorted(solution[name]),
        Solution({other: solution[other] for other in also}),
    )


def _columns(program: Program, clause: Clause) -> tuple[Column, ...]:
    """A variable whose type differs between alternatives has just its primitive type."""
    checker = TypeChecker(program)
    for body in clause.alternatives:
        checker.check_atoms(body)
    check_shape(clause)
    scopes = [checker.check_rule((), body) for body in clause.alternatives]
    columns = []
    for name, variable in variables(clause.heads).items():
        first, *others = {scope[name] for scope in scopes}
        if any(other.primitive != first.primitive for other in others):
            raise variable.place.error(f"`{name}` is both a number and a symbol")
        columns.append(Column(name, first.primitive if others else first.name, variable.place))
    return tuple(columns)


def _source(relation: Relation, clause: Clause) -> Source:
    declared = ", ".join(f"{column.name}: {column.type}" for column in relation.columns)
    head = f"{relation.name}({', '.join(column.name for column in relation.columns)})"
    text = f".decl {relation.name}({declared}) {head} :- {clause.text.removesuffix('.')}."
    return Source(GOAL_FILE, text, ())
