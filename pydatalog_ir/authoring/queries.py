"""Questions to the solved relations: one goal, or whole relations for use in Python."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydatalog_ir import datalog
from pydatalog_ir.authoring.names import Entity, Names
from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.goals import GOAL_FILE, ask
from pydatalog_ir.datalog.parser import parse_goal
from pydatalog_ir.errors import InputError
from pydatalog_ir.ir.source import Text
from pydatalog_ir.rulesets.extended import ExtendedRules
from pydatalog_ir.rulesets.interface import READ, access
from pydatalog_ir.rulesets.loading import extended_rules
from pydatalog_ir.rulesets.renaming import TOKEN, rename_text
from pydatalog_ir.solving import Problem, engines, settle

_VALUE_NAME = re.compile(r'"(%[\w$.#-]+(?:\[\d+\])?)"')
_NAMED = "value?named"


class Table(NamedTuple):
    variables: list[str]
    rows: list[list[Entity | str | int]]


class Relations(dict[str, list[Row]]):
    """The sorted rows of each relation. A node or an op has `name`, `function` and `line`."""

    def __init__(self, rows: dict[str, list[Row]], arities: dict[str, int]) -> None:
        super().__init__(rows)
        self._arities = arities

    def load_into_pydatalog(self) -> None:
        """Assert the rows as facts of this thread's pyDatalog. A dot in a name becomes `_`."""
        from pyDatalog import pyDatalog

        datalog.load_into_pydatalog(self)
        for name, arity in self._arities.items():
            if not self[name]:  # pyDatalog refuses a predicate that has never had a fact.
                pyDatalog.assert_fact(name.replace(".", "_"), *[None] * arity)
                pyDatalog.retract_fact(name.replace(".", "_"), *[None] * arity)


def solve_relations(problem: Problem, wanted: Sequence[str]) -> Relations:
    """By default, the `@read` relations and the user's own."""
    rules = extended_rules(problem.options.rules)
    whole, own, renamed, _ = rules.link
    if not wanted:
        written = {fresh: name for name, fresh in renamed.items()}
        wanted = [name for name, each in whole.relations.items() if access(each) == READ]
        wanted += [rename_text(name, written) for name in own.relations]
    linked = {name: rename_text(name, renamed) for name in wanted}
    solution = settle(problem, linked.values()).solution
    names = Names(problem.facts)

    def readable(type: str, value: Any) -> object:
        return value if type == "Site" else names.of(type, value)

    types = {name: [c.type for c in whole.relations[linked[name]].columns] for name in linked}
    rows = {
        name: [tuple(map(readable, types[name], row)) for row in sorted(solution[linked[name]])]
        for name in linked
    }
    return Relations(rows, {name: len(columns) for name, columns in types.items()})


def answer(problem: Problem, goal: str) -> Table:
    """The values of the goal's variables. A constant such as "%x" is any node of that name."""
    options, names = problem.options, Names(settle(problem).problem.facts)
    body = goal[: parse_goal(goal, GOAL_FILE).span.end].removesuffix(".")
    body, lookups, table = _look_up_values(body, names)
    rules = problem.rules
    renamed = rules.renamed if isinstance(rules, ExtendedRules) else {}
    facts = {**problem.facts.relations, "totals_wanted": [()]}
    try:
        text = f"{lookups}(\n{rename_text(body, renamed)}\n)"
        found = ask(rules, text, table, lambda wanted: engines.run(rules, facts, wanted, options))
    except InputError as error:
        if error.file != GOAL_FILE:
            raise
        place = (error.line - 1, error.column) if error.line > 1 else (1, 1)
        raise InputError(error.message, GOAL_FILE, *place, help=error.help) from None
    written = {fresh: name for name, fresh in renamed.items()}
    rows = [list(map(names.of, found.types, row)) for row in found.rows]
    return Table([written.get(name, name) for name in found.variables], rows)


def _look_up_values(goal: str, names: Names) -> tuple[str, str, str]:
    """The goal with a variable for each value's name, the atoms that bind them, and their rules."""
    lookups: list[str] = []
    rules = [f".decl {_NAMED}(constant: number, node: symbol)"]

    def variable(token: re.Match[str]) -> str:
        if not (found := _VALUE_NAME.fullmatch(token[0])):
            return token[0]
        name, number = found[1], len(lookups)
        nodes = [node for node in names.nodes() if name in (node.name, node.name.split("[")[0])]
        if not nodes:
            nearest = get_close_matches(name, {node.name for node in names.nodes()}, n=1)
            help = f"did you mean {nearest[0]}?" if nearest else ""
            message = f"no function that a site reaches has a value {name}"
            raise Text(goal, GOAL_FILE).error(token.start(), message, help)
        rules.extend(f'{_NAMED}({number}, "{node.id}").' for node in nodes)
        lookups.append(f"{_NAMED}({number}, _?{number}), ")
        return f"_?{number}".ljust(len(token[0]))

    return TOKEN.sub(variable, goal), "".join(lookups), "\n".join(rules) if lookups else ""
