"""The analysis solved once more, with proofs and with rules/clients/explanations/."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from pydatalog_ir import datalog
from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.proofs import ProvedSolution
from pydatalog_ir.explain.crossings import Crossings
from pydatalog_ir.report import build
from pydatalog_ir.rulesets.loading import load_with

_RELATIONS = (
    *("kept_for", "demoted", "reason", "labelled", "marked", "slot_input", "slot_output"),
    *("varied_by", "useful_to", "known_varied_by", "known_useful_to", "handled_by", "alias_read"),
    *("ends", "begins", "drawn_from", "evidence", "leaves"),
)
VALUES = ("varied", "useful", "active")
"""More relations, for questions about values."""


class Evidence:
    def __init__(
        self, findings: build.Findings, more: Collection[str] = (), asked: Sequence[str] = ()
    ) -> None:
        self.findings = findings
        self.names = findings.names
        self.problem = problem = findings.problem
        self.ops = problem.facts.ops
        self.functions = {site: function for site, function, _ in problem.facts.relations["site"]}
        self.op_names = {op: name for op, name, _ in problem.facts.relations["op"]}
        rules = load_with(("analysis.dl", "clients/explanations/*.dl"), problem.options.rules)
        facts = {**problem.facts.relations, "asked": [(node,) for node in asked]}
        solution = datalog.solve(rules, facts, {*_RELATIONS, *more}, proofs=True)
        assert isinstance(solution, ProvedSolution)
        self.solution = solution
        self.crossings = Crossings(solution)
        self._ranks: dict[str, dict[Row, int]] = {}

    def rows(self, relation: str, *prefix: Any) -> list[Row]:
        """The other columns of the rows that start with `prefix`, in the order of derivation."""
        return [row[len(prefix) :] for row in self.solution.starting_with(relation, prefix)]

    def earliest(self, relation: str, candidates: Collection[Row]) -> Row | None:
        """The candidate that was derived first. Searches go breadth first, so it is the nearest."""
        if relation not in self._ranks:
            self._ranks[relation] = {row: n for n, row in enumerate(self.solution[relation])}
        ranks = self._ranks[relation]
        return min((row for row in candidates if row in ranks), key=ranks.__getitem__, default=None)

    def premises(self, relation: str, row: Row) -> tuple[tuple[str, Row], ...]:
        found = self.solution.derivation(relation, row)
        return found.premises if found else ()
