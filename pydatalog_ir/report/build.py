"""Turns solved relations into a Report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pydatalog_ir.report import parts
from pydatalog_ir.report.model import Report, SiteReport, Verdict
from pydatalog_ir.report.warnings import warnings_of
from pydatalog_ir.report.wording import Names, listing
from pydatalog_ir.solving import Outcome

WANTED = (
    "reason",
    "warning",
    "finding",
    "past_bound",
    "kept_past",
    "needs_runtime_activity",
    "may_need_runtime_activity",
    "hands_down",
    "gradient_copied",
    "lost_through",
    "const_request",
    "mistake",
    "refuses_runtime_activity",
    *parts.WANTED,
)


class Findings:
    """What is reported of one module, still tied to its ops."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.problem = outcome.problem
        self.names = Names(outcome.problem)
        self.warnings = warnings_of(outcome, self.names)
        self.parts = parts.Parts(outcome.solution, self.names)
        self._reasons = _reasons(outcome)
        self._bounds = defaultdict(list)
        for site, slot, bound in sorted(outcome.solution["kept_past"]):
            self._bounds[site, slot].append(bound)
        self._mixed = {site for (site,) in outcome.solution["needs_runtime_activity"]}
        self._unsure = {site for (site,) in outcome.solution["may_need_runtime_activity"]}
        self.sites = [self._site(number) for number in range(len(outcome.after))]
        self.listed = self.sites[: len(self.problem.listed)]

    def _site(self, number: int) -> SiteReport:
        site, verdicts = self.problem.sites[number], []
        for (name, old), (_, new) in zip(
            site.slots(), self.outcome.after[number].slots(), strict=True
        ):
            verdicts.append(
                Verdict(
                    self.names.subject(site, name),
                    old.activity,
                    new.activity,
                    self._reasons.get((number, name), "") if old != new else "",
                    self._bounds[number, name],
                    self.parts.inactive(self.problem.copies(number), name),
                )
            )
        copies = self.problem.copies(number)
        mixed = not self._mixed.isdisjoint(copies)
        return SiteReport(
            site.callee_name,
            site.mode,
            *self.names.debug.place(site.op),
            self.names.debug.origin(site.op),
            verdicts[: len(site.args)],
            verdicts[len(site.args) :],
            mixed,
            mixed or self._unsure.isdisjoint(copies),
        )


def build_report(file: str, outcomes: Iterable[Outcome]) -> Report:
    return report_of(file, map(Findings, outcomes))


def report_of(file: str, modules: Iterable[Findings]) -> Report:
    report = Report(file, [], [])
    for findings in modules:
        report.sites.extend(findings.listed)
        report.warnings.extend(warning.diagnostic for warning in findings.warnings)
    return report


def _reasons(outcome: Outcome) -> dict[tuple[int, str], str]:
    words = defaultdict(list)
    for site, slot, reason in sorted(outcome.solution["reason"]):
        words[site, slot].append(reason)
    return {
        key: listing([first, *(other.removeprefix("only ") for other in others)])
        for key, (first, *others) in words.items()
    }
