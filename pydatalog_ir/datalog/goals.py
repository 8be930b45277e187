"""Answers one goal, such as `edge(a, b), b != "x"`."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from pydatalog_ir.datalog.checker import check_shape
from pydatalog_ir.datalog.loader import load
from pydatalog_ir.datalog.parser import parse_goal
from pydatalog_ir.datalog.rules import Rules, solve
from pydatalog_ir.datalog.solution import Row, Solution
from pydatalog_ir.datalog.syntax import Atom, Clause, Column, Program, Relation, variables, walk
from pydatalog_ir.datalog.typecheck import TypeChecker

GOAL_FILE = "<query>"


class Answer(NamedTuple):
    """`rows` is sorted. A goal with no variables has one empty row if it holds."""

    variables: tuple[str, ...]
    types: tuple[str, ...]
    rows: list[Row]


def ask(
    rules: Rules, goal: str, more: str, derive: Callable[[Collection[str]], Solution]
) -> Answer:
    """The values of the goal's variables, except those that begin with `_`.

    The goal and the rules in `more` are a small program. Its facts are the relations of `rules`
    that it reads, and `derive` solves for those.
    """
    declared: Program = pickle.loads(rules._cached("declarations", lambda: _declarations(rules)))
    own = load((), more)[0]
    program = replace(declared, relations={**declared.relations, **own.relations})
    body = parse_goal(goal, GOAL_FILE)
    shown = (v for v in variables(chain(*body.alternatives)).values() if v.name[0] != "_")
    clause = replace(body, heads=(Atom(GOAL_FILE, tuple(shown), body.place),))
    relation = Relation(GOAL_FILE, _columns(program, clause), "", body.place)
    atoms = [node for node in walk(chain(*body.alternatives)) if isinstance(node, Atom)]
    read = {atom.relation for atom in atoms} - own.relations.keys()
    solution = derive(read)
    inputs = {name: replace(declared.relations[name], is_input=True) for name in sorted(read)}
    relations = {**inputs, **own.relations, GOAL_FILE: relation}
    small = rules._with_program(Program({}, relations, (*own.clauses, clause), ()))
    found = solve(small, {name: solution[name] for name in read}, [GOAL_FILE])
    return Answer(
        tuple(column.name for column in relation.columns),
        tuple(column.type for column in relation.columns),
        sorted(found[GOAL_FILE]),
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


def _declarations(rules: Rules) -> bytes:
    return pickle.dumps(replace(rules.program, clauses=(), sources=()))
