"""Turns solved relations into a Report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pydatalog_ir.report.model import Diagnostic, Report, SiteReport, Verdict
from pydatalog_ir.solving import Outcome

WANTED = ("reason", "warning", "finding")


def build_report(file: str, outcomes: Iterable[Outcome]) -> Report:
    sites, warnings = [], []
    for outcome in outcomes:
        problem, source = outcome.problem, outcome.problem.module.source
        reasons = defaultdict(set)
        for solution in outcome.solutions:
            for number, slot, words in solution["reason"]:
                reasons[number, slot].add(words)
        for number, (old, new) in enumerate(zip(problem.sites, outcome.after, strict=True)):
            args, rets = (
                [
                    Verdict(
                        f"{side}{n}",
                        a.activity,
                        b.activity,
                        ", ".join(sorted(reasons[number, f"{side}{n}"])),
                    )
                    for n, (a, b) in enumerate(zip(before, after, strict=True))
                ]
                for side, before, after in (
                    ("arg", old.args, new.args),
                    ("ret", old.rets, new.rets),
                )
            )
            sites.append(
                SiteReport(old.callee_name, old.mode, source.place(old.op.start)[0], args, rets)
            )
        for code, site, op, subject in sorted(outcome.solutions[0]["warning"]):
            where = problem.sites[site].op if op < 0 else problem.facts.ops[op]
            warnings.append(Diagnostic(code, subject, source.place(where.start)[0]))
    return Report(file, sites, warnings)
