"""Chooses the edits that are certain, and has the compiler check them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pydatalog_ir.edits import Edit, apply
from pydatalog_ir.errors import InputError
from pydatalog_ir.fixing.arguments import Arguments, UncertainError, macros_with_effects
from pydatalog_ir.frontends.compiling import compile_all, macro_definitions
from pydatalog_ir.frontends.request import COMPILED
from pydatalog_ir.frontends.units import Unit
from pydatalog_ir.llvm.toolchain import Toolchain
from pydatalog_ir.report.build import Findings
from pydatalog_ir.report.model import Place
from pydatalog_ir.report.text import marker_changes
from pydatalog_ir.rewriter.calls import keeps_result, new_operands
from pydatalog_ir.sites import Site

_BYTES = "latin-1"
"""The compiler counts columns in bytes, and every byte must come back as it was."""
_STATEMENT_END = re.compile(
    r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|^[ \t]*#(?:.*\\\n)*.*\n|[{]|[;}](?:[ \t\r]*\n)?', re.M
)


class Change(NamedTuple):
    path: Path
    old: bytes
    new: bytes

    def diff(self) -> bytes:
        """For `patch -p1`. A tab ends a name that has spaces."""
        old, new = (re.findall(r".*\n|.+", data.decode(_BYTES)) for data in (self.old, self.new))
        name = bytes(self.path).decode(_BYTES) + "\t" * (" " in str(self.path))
        lines = unified_diff(old, new, f"a/{name}", f"b/{name}")
        ended = (
            line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n"
            for line in lines
        )
        return "".join(ended).encode(_BYTES)


class Patch:
    def __init__(
        self, findings: Findings, units: Sequence[Unit], toolchain: Toolchain, whole: bool
    ) -> None:
        """With `whole`, the units are all that the project builds."""
        self.findings, self.units, self.toolchain, self.whole = findings, units, toolchain, whole
        self._calls: defaultdict[Place | None, list[int]] = defaultdict(list)
        """The sites of each call. A template or an inlined function may have several."""
        for number, site in enumerate(findings.sites):
            self._calls[site.origin].append(number)
        lost = (w.cause for w in findings.warnings if w.cause.code == "active-into-const")
        self._losing = {number for cause in lost for number in cause.sites}
        self._applied = dict(enumerate(findings.problem.sites))
        self._causes: dict[int, str] = {}
        changes = self._changes()
        # The halves of a split pass change together or not at all.
        halves = {n for n, site in self._applied.items() if site.call and site.call.half}
        if any(self._applied[n] == findings.problem.sites[n] for n in halves & self._causes.keys()):
            self._causes = (
                dict.fromkeys(halves, "a half of a split pass is left alone") | self._causes
            )
            self._applied = dict(enumerate(findings.problem.sites))
            changes = self._changes(halves)
        self.changes = changes

    def _changes(self, excluded: frozenset[int] | set[int] = frozenset()) -> list[Change]:
        files: defaultdict[str, list[Place]] = defaultdict(list)
        sites, after = self.findings.problem.sites, self.findings.outcome.after
        for place, numbers in self._calls.items():
            if any(sites[n] != after[n] for n in numbers) and excluded.isdisjoint(numbers):
                if not self._losing.isdisjoint(numbers):
                    self._leave(numbers, "a derivative is lost there, and mending that may need it")
                elif place is None:
                    self._leave(numbers, "the call has no debug info")
                else:
                    files[place.file].append(place)
        return [
            change for file, places in files.items() if (change := self._change(Path(file), places))
        ]

    def _leave(self, numbers: Sequence[int], cause: str) -> None:
        self._causes |= dict.fromkeys(numbers, cause)
        self._applied |= {number: self.findings.problem.sites[number] for number in numbers}

    def _change(self, path: Path, places: list[Place]) -> Change | None:
        everyone = [number for place in places for number in self._calls[place]]
        if path.is_absolute() or not path.is_file():
            self._leave(everyone, "its file is not under the current folder")
            return None
        macros = macros_with_effects(
            macro_definitions(self._users(path) or self.units, self.toolchain)
        )
        text, edits = (old := path.read_bytes()).decode(_BYTES), []
        fortran = COMPILED.get(path.suffix.lower()) == "flang"
        starts = [0, *(line.end() for line in re.finditer("\n", text))]
        for place in places:
            try:
                offset = starts[min(place.line, len(starts)) - 1] + max(place.column - 1, 0)
                arguments = Arguments(text, offset, fortran, macros)
                self._require_all_instances(path, self._calls[place], arguments)
                edits += self._edits(self._calls[place], arguments)
            except UncertainError as uncertain:
                self._leave(self._calls[place], str(uncertain))
        if not edits:
            return None
        first = _statement_start(text, min(edits).start)
        declaration = Edit(
            first, first, "extern int enzyme_const;" + "\r" * ("\r\n" in text) + "\n"
        )
        for attempt in (edits, [declaration, *edits])[: 1 if fortran else 2]:
            new = apply(text, attempt).encode(_BYTES)
            if not (fault := self._fault(path, new)):
                return Change(path, old, new)
        self._leave(
            [n for n in everyone if self._applied[n] != self.findings.problem.sites[n]], fault
        )
        return None

    def _users(self, path: Path) -> list[Unit]:
        """The units that compile a file. A header has none."""
        return [unit for unit in self.units if unit.path.resolve() == path.resolve()]

    def _require_all_instances(self, path: Path, numbers: list[int], arguments: Arguments) -> None:
        """Another file may instantiate a template in a header, or compile it with other macros."""
        callees = {self.findings.names.callee(self.findings.problem.sites[n]) for n in numbers}
        named = all(
            callee.rpartition(":")[2] in re.findall(r"\w+", arguments[0]) for callee in callees
        )
        if not self._users(path) and not (self.whole and named):
            raise UncertainError("it is in a header, which files that were not given may use")

    def _edits(self, numbers: list[int], arguments: Arguments) -> list[Edit]:
        found = set()
        for number in numbers:
            before = self.findings.problem.sites[number]
            assert before.call
            self._applied[number] = self._certain(before, self.findings.outcome.after[number])
            if self._applied[number] != self.findings.outcome.after[number]:
                self._causes[number] = "it would change what the call returns"
            operands = list(new_operands(before, self._applied[number]))
            found.add(tuple(arguments.edits(before.call, operands)))
        if len(found) > 1:
            raise UncertainError("the call is compiled several times, with different verdicts")
        return [*found.pop()]

    def _certain(self, before: Site, after: Site) -> Site:
        """The demotions that leave the call's result as it is. Others only keep a derivative."""
        certain = after._replace(rets=before.rets)
        if keeps_result(before, certain, self.findings.problem.module):
            return certain
        pairs = zip(before.args, after.args, strict=True)
        return certain._replace(
            args=tuple(old if old.activity == "active" else new for old, new in pairs)
        )

    def _fault(self, path: Path, new: bytes) -> str:
        """Why the program does not compile with `new` for `path`, if it does not."""
        own = self._users(path)
        with TemporaryDirectory() as name:
            (draft := Path(name, path.name)).write_bytes(new)
            if own and own[0].compiler == "flang":
                moved = own[0]._replace(
                    path=draft, flags=(*own[0].flags, f"-I{path.resolve().parent}")
                )
                units = [moved if u is own[0] else u for u in self.units if u.compiler == "flang"]
            else:
                remap = ("-Xclang", "-remap-file", "-Xclang", f"{path.resolve()};{draft}")
                users = own or [unit for unit in self.units if unit.compiler.startswith("clang")]
                units = [unit._replace(flags=(*unit.flags, *remap)) for unit in users]
            try:
                compile_all(units, self.toolchain, Path(name))
            except InputError as error:
                return f"with the edit, {error.message}"
        return "" if units else "its source file was not given"

    def advice(self) -> Iterator[str]:
        """What is left for the user to do."""
        told: dict[str, None] = {}
        for number, cause in sorted(self._causes.items()):
            site, report = self._applied[number], self.findings.sites[number]
            args = [
                replace(v, before=s.activity) for v, s in zip(report.args, site.args, strict=True)
            ]
            if changes := [*marker_changes(site, replace(report, args=args))]:
                line = self.findings.names.line(site.op)
                told[
                    f"{line}: left for you, since {cause}"
                    + "".join(f"\n  help: {c}" for c in changes)
                ] = None
        yield from told


def _statement_start(text: str, offset: int) -> int:
    """The start of the line after the last thing that ends at file scope before `offset`."""
    depth = start = 0
    for token in _STATEMENT_END.finditer(text, 0, offset):
        depth += (token[0] == "{") - (token[0][0] == "}")
        if depth == 0 and token[0].endswith("\n"):
            start = token.end()
    return start
