"""One module of a build: its warnings, and its tuned form."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from pydatalog_ir.frontends.linking import Program, optimized_source
from pydatalog_ir.frontends.request import Request
from pydatalog_ir.llvm import editor
from pydatalog_ir.llvm.library import Library
from pydatalog_ir.optimizing import changes_of
from pydatalog_ir.report.build import WANTED, Findings
from pydatalog_ir.report.text import warning_lines
from pydatalog_ir.solving import Options, Problem, settle
from pydatalog_ir.solving.checking import hazard_of_a_second_run
from pydatalog_ir.tuning.marks import root_copies
from pydatalog_ir.tuning.report import TunedModule, site_lines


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

    def tuned(self, debug_info: bool) -> bytes:
        if hazard := hazard_of_a_second_run(self._problem):
            raise self._source.error(0, f"optimizing it once more would make {hazard.kind}")
        self._module = TunedModule(self._problem, whole_program=False, alone=self._alone)
        tuned = self._module.tuned
        changes = changes_of(self._problem, tuned.after, root_copies(tuned))
        return editor.bitcode(self._source, self._problem.module, changes, debug_info)

    def remarks(self) -> Iterator[str]:
        """What `tuned` has done."""
        return site_lines([self._module])
