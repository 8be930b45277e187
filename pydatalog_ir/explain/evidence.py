"""The analysis, solved with proofs and with rules/clients/explanations/."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.proofs import ProvedSolution
from pydatalog_ir.explain.crossings import COPIES, Crossings
from pydatalog_ir.explain.goals import PATHS, Goals
from pydatalog_ir.report.build import WANTED, Findings
from pydatalog_ir.rulesets.loading import load_with
from pydatalog_ir.solving import Problem, settle

_RELATIONS = (
    *("kept_for", "demoted", "reason", "labelled", "marked", "slot_input", "slot_output"),
    *("varied_by", "useful_to", "known_varied_by", "known_useful_to", "handled_by", "alias_read"),
    *("ends", "begins", "drawn_from", "evidence", "leaves"),
)
VALUES = ("varied", "useful", "active")
"""More relations, for questions about values."""


class Evidence:
    def __init__(
        self,
        problem: Problem,
        more: Collection[str] = (),
        asked: Sequence[str] = (),
        *,
        every_proof: bool = False,
    ) -> None:
        """Settles `problem`, which keeps these rules from then on."""
        self.problem = problem
        rules = ("analysis.dl", "clients/explanations/*.dl")
        problem.rules = load_with(rules, problem.options.rules)
        problem.facts.relations["asked"] = [(node,) for node in asked]
        proofs = every_proof or {*PATHS, *COPIES}
        self.findings = Findings(settle(problem, {*WANTED, *_RELATIONS, *more}, proofs=proofs))
        solution = self.findings.outcome.solution
        assert isinstance(solution, ProvedSolution)
        self.solution = solution
        self.names = self.findings.names
        self.ops = problem.facts.ops
        self.functions = {site: function for site, function, _ in problem.facts.relations["site"]}
        self.op_names = {op: name for op, name, _ in problem.facts.relations["op"]}
        self.handlers = {row[0]: row[1:] for row in reversed([*solution["handled_by"]])}
        """The op that each node first belongs to, and its label."""
        self.goals = Goals(solution)
        self.crossings = Crossings(solution)
        self._finder = cache(solution.finder)
        self._ranks: dict[str, dict[Row, int]] = {}

    def rows(self, relation: str, *prefix: Any) -> list[Row]:
        """The other columns of the rows that start with `prefix`, in the order of derivation."""
        width = len(prefix)
        return [row[width:] for row in self._finder(relation, width)(prefix)]

    def earliest(self, relation: str, candidates: Collection[Row]) -> Row | None:
        """The candidate that was derived first. Searches go breadth first, so it is the nearest."""
        found = [row for row in candidates if self._finder(relation, len(row))(row)]
        if len(found) < 2:
            return next(iter(found), None)
        if relation not in self._ranks:
            self._ranks[relation] = {row: n for n, row in enumerate(self.solution[relation])}
        return min(found, key=self._ranks[relation].__getitem__)
