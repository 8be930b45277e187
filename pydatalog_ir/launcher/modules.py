"""One module of a build: its warnings, and its tuned form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path

from pydatalog_ir.frontends.linking import Program, optimized_source
from pydatalog_ir.frontends.request import Request
from pydatalog_ir.llvm import editor
from pydatalog_ir.llvm.library import Library
from pydatalog_ir.llvm.source import LlvmSource
from pydatalog_ir.optimizing import changes_of
from pydatalog_ir.report.build import WANTED, Findings
from pydatalog_ir.report.text import warning_lines
from pydatalog_ir.solving import Options, Outcome, Problem, settle
from pydatalog_ir.solving.checking import hazard_of_a_second_run
from pydatalog_ir.tuning.marks import root_copies
from pydatalog_ir.tuning.report import TunedModule, site_lines


class Plan(Enum):
    KEEP = "the compiler's own output stays, since nothing would gain"
    POOL = "Enzyme gets what it would without us, and only its tapes move to the pool"
    TUNE = "Enzyme gets the tuned module, before the vectorizer"


class Analyzed:
    def __init__(self, bitcode: bytes, name: str, level: str, api: Library) -> None:
        request = Request([Path(name)], callers=True)
        self._source = optimized_source([Program([bitcode], level)], api, request)
        self._problem = Problem.of(self._source, Options())
        self.has_sites = bool(self._problem.sites)
        self._alone = settle(self._problem, WANTED)

    def warnings(self, whole: bool) -> Iterator[str]:
        """Unless the module is all that Enzyme will see, a body may yet come from another file."""
        findings = Findings(self._alone)
        for warning in findings.warnings:
            if whole or warning.diagnostic.code != "unknown-call":
                yield from warning_lines(warning, findings.names.debug)

    def tune(self, circumstances: Iterable[str]) -> Planned:
        """`circumstances` are the words of `build_has`, in rules/clients/tuning/facts.dl."""
        self._problem.facts.relations["build_has"] = [(word,) for word in circumstances]
        return Planned(self._source, self._problem, self._alone)


class Planned:
    """A module that `tune` has solved, with the changes that would be made to it."""

    def __init__(self, source: LlvmSource, problem: Problem, alone: Outcome) -> None:
        self._source, self._problem = source, problem
        self._module = TunedModule(problem, whole_program=False, alone=alone)
        tuned = self._module.tuned
        self._changes = changes_of(problem, tuned.after, root_copies(tuned))

    def plan(self) -> Plan:
        """How much of the build may change. A derivative that is wrong must stay as it is."""
        taped = any(site.mode == "reverse" for site in self._problem.sites)
        solution, unchanged = self._module.tuned.solution, Plan.POOL if taped else Plan.KEEP
        if solution["unreliable"] or hazard_of_a_second_run(self._problem):
            return unchanged
        gains = self._changes or (taped and not solution["records_recurrence"])
        return Plan.TUNE if gains else unchanged

    def bitcode(self, debug_info: bool) -> bytes:
        return editor.bitcode(self._source, self._problem.module, self._changes, debug_info)

    def remarks(self) -> Iterator[str]:
        return site_lines([self._module])
