"""The engines that run the rules, behind one function."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from pydatalog_ir import datalog
from pydatalog_ir.datalog import Rules, Solution
from pydatalog_ir.datalog.solution import Proofs
from pydatalog_ir.rulesets.models import check_findings
from pydatalog_ir.solving.options import Options

ENGINES = (*datalog.ENGINES, "imperative")


def run(
    rules: Rules,
    facts: datalog.Facts,
    wanted: Collection[str],
    options: Options,
    *,
    proofs: Proofs = False,
    profile: bool = False,
    budgets: Mapping[str, int] | None = None,
) -> Solution:
    """Only the embedded engine records proofs and profiles, so it runs whenever those are asked."""
    engine = "embedded" if proofs or profile else options.engine
    if engine == "imperative":
        import pydatalog_ir.imperative as imperative

        solution: Solution = imperative.solve(rules, facts, wanted)
    else:
        solution = datalog.solve(
            rules,
            facts,
            wanted,
            engine=engine,
            jobs=options.jobs,
            proofs=proofs,
            profile=profile,
            budgets=budgets,
        )
    if options.rules and "finding" in wanted:
        check_findings(rules, facts, solution["finding"])
    return solution
