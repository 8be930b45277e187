"""Settles the sites by themselves, and then solves once more among their callers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from pydatalog_ir.datalog import Row
from pydatalog_ir.datalog.solution import OverBudgetError, TooManyRowsError
from pydatalog_ir.facts.sites import apply_demotions
from pydatalog_ir.rulesets.loading import load_with
from pydatalog_ir.sites import Site, Slot
from pydatalog_ir.solving import Outcome, Problem, settle
from pydatalog_ir.solving.callers import budget_with_callers

_VERDICTS = ("demoted", "dropped", "unneeded")


class Tuned:
    def __init__(
        self,
        problem: Problem,
        whole_program: bool,
        wanted: Collection[str],
        proofs: bool = False,
        alone: Outcome | None = None,
    ) -> None:
        """`alone` has the verdicts of the plain analysis, if that has been run."""
        self.problem = problem
        problem.rules = load_with(("tune.dl",), problem.options.rules)
        facts = problem.facts
        facts.tuning = True
        facts.relations["pattern"] = [(n, f"site{n}") for n in range(len(problem.sites))]
        apply_demotions(facts, set())
        alone = alone or settle(problem)
        apply_demotions(facts, {row for row in alone.solution["demoted"] if self._may_change(row)})
        self.alone = alone.after
        """The sites with the demotions that need no knowledge of their callers."""
        self._wanted, self._proofs = {*_VERDICTS, "higher_order", "callers_known", *wanted}, proofs
        # Callers that cost too much, or hide a call's target, are left out.
        budget = budget_with_callers(facts)
        problem.add_callers(alone.after, whole_program, follow=True)
        try:
            self.solve(budget)
            followed = bool(self.solution["callers_known"])
        except (OverBudgetError, TooManyRowsError):
            followed = False
        if not followed:
            problem.add_callers(alone.after, whole_program, follow=False)
            self.solve()
        self.homes = problem.facts.homes()
        self.functions = [function for _, function, _ in problem.facts.relations["site"]]

    def solve(self, rows: int = 0) -> None:
        self.solution = self.problem.solve(self._wanted, proofs=self._proofs, rows=rows)
        self._by_site: dict[str, dict[int, list[Row]]] = {}
        self.after = [self._verdict(number, site) for number, site in enumerate(self.problem.sites)]

    def _may_change(self, row: Row) -> bool:
        return self.problem.options.dataflow or row[1].startswith("ret")

    def rows(self, relation: str, site: int) -> list[Any]:
        """The other columns of a site's rows, in order."""
        if relation not in self._by_site:
            index = self._by_site[relation] = defaultdict(list)
            for row in sorted(self.solution[relation]):
                index[row[0]].append(row[1:])
        return self._by_site[relation].get(site, [])

    def _verdict(self, number: int, site: Site) -> Site:
        if self.rows("higher_order", number):
            return self.alone[number]
        demoted, dropped, unneeded = (
            {slot for (slot,) in self.rows(name, number) if self._may_change((number, slot))}
            for name in _VERDICTS
        )

        def final(name: str, slot: Slot) -> Slot:
            kind = "const" if name in demoted or name in dropped else slot.activity
            noneed = name in unneeded or slot.activity.endswith("noneed")
            noneed = noneed and (name.startswith("ret") or kind != "const")
            return slot._replace(activity=kind.removesuffix("noneed") + "noneed" * noneed)

        slots = tuple(final(*each) for each in site.slots())
        return site._replace(args=slots[: len(site.args)], rets=slots[len(site.args) :])
