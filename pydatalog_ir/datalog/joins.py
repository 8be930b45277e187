"""Writes the steps of one rule as nested Python loops.

Nothing that a user wrote enters the code except through `repr`: variables get numbered names.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from pydatalog_ir.datalog.core import mentions
from pydatalog_ir.datalog.expressions import Expressions, pack
from pydatalog_ir.datalog.schedule import Assign, Extreme, Fold, Probe, Scan, Step, binds
from pydatalog_ir.datalog.syntax import Atom, Constraint, Term
from pydatalog_ir.datalog.tables import Tables


class Code:
    """Lines of Python, and the indentation of the next."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.depth = 0

    def add(self, *lines: str) -> None:
        self.lines += [" " * self.depth + line for line in lines]

    def open(self, line: str) -> None:
        self.add(line)
        self.depth += 1

    @contextmanager
    def block(self, line: str = "") -> Iterator[None]:
        """Closes whatever is opened inside it."""
        depth = self.depth
        if line:
            self.open(line)
        yield
        self.depth = depth


class Join:
    """With `witnesses`, even a probe binds all the variables of its atom."""

    def __init__(self, tables: Tables, names: Mapping[str, str], *, witnesses: bool) -> None:
        self.code = Code()
        self.python = Expressions(names)
        self.reads: set[str] = set()
        self._tables = tables
        self._witnesses = witnesses

    def write(
        self, steps: Sequence[Step], head: Atom, conclusion: list[str], guard: str = ""
    ) -> None:
        """`guard` is a statement to run before the last loop that makes rows, if it is nested."""
        results = mentions([head]).keys()
        binders = [at for at, step in enumerate(steps) if results & mentions(binds(step)).keys()]
        settled = binders[-1] + 1 if binders else 0
        scans = [at for at, step in enumerate(steps[:settled]) if isinstance(step, Scan)]
        searches = []  # Loops that cannot change the head, and so end at their first match.
        for at, step in enumerate(steps):
            if guard and len(scans) > 1 and at == scans[-1]:
                self.code.add(guard)
            self._step(step, self._witnesses)
            if isinstance(step, Scan) and at >= settled:
                searches.append(self.code.depth - 1)
        self.code.add(*conclusion)
        if searches:
            self.code.add("break")
        for depth in reversed(searches[1:]):
            self.code.depth = depth
            self.code.add("else: continue", "break")

    def _step(self, step: Step, witnesses: bool = False) -> None:
        match step:
            case Constraint():
                self.code.open(f"if {self.python.condition(step)}:")
            case Assign():
                self._assign(step.variable, self.python.value(step.value))
            case Scan():
                self._scan(step)
            case Probe():
                self._probe(step, witnesses)
            case Extreme():
                self._extreme(step)
            case Fold():
                self._fold(step)

    def _read(self, table: str) -> str:
        """A stored table is fetched where it is read, so one that is never reached is not built."""
        self.reads.add(table)
        if table in self._tables.fetches:
            self.code.add(self._tables.fetches[table])
        return table

    def _assign(self, variable: Term, value: str) -> None:
        self.code.add(f"{self.python.value(variable)} = {value}")

    def _key(self, step: Scan | Probe | Extreme) -> tuple[tuple[int, ...], str]:
        columns = self._tables.key_columns(step.atom, step.keys)
        return columns, self.python.row([step.atom.terms[column] for column in columns])

    def _pattern(self, step: Scan | Probe) -> str:
        terms = enumerate(step.atom.terms)
        return pack(["_" if at in step.keys else self.python.value(term) for at, term in terms])

    def _matches(self, scan: Scan) -> str:
        columns, key = self._key(scan)
        if not columns:
            return self._read(self._tables.rows(scan.atom))
        return f"{self._read(self._tables.groups(scan.atom, columns))}.get({key}, ())"

    def _scan(self, scan: Scan) -> None:
        columns, key = self._key(scan)
        if len(columns) == 1:  # A test is cheaper than a call, and the key costs nothing to build.
            groups = self._read(self._tables.groups(scan.atom, columns))
            self.code.open(f"if {key} in {groups}:")
            rows = f"{groups}[{key}]"
        else:
            rows = self._matches(scan)
        self.code.open(f"for {self._pattern(scan)} in {rows}:")

    def _probe(self, probe: Probe, witnesses: bool) -> None:
        atom = probe.atom
        columns, key = self._key(probe)
        sign = "not " if atom.negated else ""
        witness = witnesses and not atom.negated and len(probe.keys) < len(atom.terms)
        if not columns:
            rows = self._read(self._tables.rows(atom))
            self.code.open(f"if {sign}{rows}:")
        elif witness:
            groups = self._read(self._tables.groups(atom, columns))
            self.code.open(f"if {key} in {groups}:")
            rows = f"{groups}[{key}]"
        else:
            members = self._read(self._tables.members(atom, columns))
            self.code.open(f"if {key} {sign}in {members}:")
        if witness:
            self.code.add(f"{self._pattern(probe)} = next(iter({rows}))")

    def _extreme(self, step: Extreme) -> None:
        columns, key = self._key(step)
        ordered = self._read(self._tables.ordered(step.atom, columns, step.column))
        self.code.open(f"if run := {ordered}.get({key}):")
        cuts: dict[str, list[str]] = {"<": [], ">": []}
        for operator, limit in step.bounds:
            search = "bisect_left" if operator in ("<", ">=") else "bisect_right"
            cuts[operator[0]].append(f"{search}(run, {self.python.value(limit)})")
        start, end = _tightest("max", cuts[">"], "0"), _tightest("min", cuts["<"], "len(run)")
        self.code.open(f"if (start := {start}) < (end := {end}):")
        found = "run[end - 1]" if step.greatest else "run[start]"
        self._assign(step.atom.terms[step.column], found)

    def _fold(self, fold: Fold) -> None:
        reduction = fold.reduction
        result = self.python.value(reduction.result)
        first, *rest = fold.steps
        if reduction.operator == "count" and isinstance(first, Scan) and not rest:
            self._assign(reduction.result, f"len({self._matches(first)})")
        elif any(isinstance(step, Scan) for step in fold.steps):
            memo, key = self._tables.memo(), self.python.row(reduction.injected)
            self.code.add(f"if {key} in {memo}: {result} = {memo}[{key}]")
            with self.code.block("else:"):
                self._accumulate(fold)
                self.code.add(f"{memo}[{key}] = {result}")
        elif reduction.operator in ("min", "max"):
            # There is at most one match, so the rest of the rule can go inside it.
            for step in fold.steps:
                self._step(step)
            self._assign(reduction.result, self.python.value(reduction.target))
            return
        else:
            self._accumulate(fold)
        if reduction.operator in ("min", "max"):
            self.code.open(f"if {result} is not None:")

    def _accumulate(self, fold: Fold) -> None:
        operator = fold.reduction.operator
        result = self.python.value(fold.reduction.result)
        target = self.python.value(fold.reduction.target)
        adds = operator in ("count", "sum")
        self.code.add(f"{result} = {0 if adds else None}")
        with self.code.block():
            for step in fold.steps:
                self._step(step)
            if adds:
                self.code.add(f"{result} += {target}")
            else:
                better = f"{target} {'<' if operator == 'min' else '>'} {result}"
                self.code.add(f"if {result} is None or {better}: {result} = {target}")
        if operator == "sum":
            self.code.add(f"{result} = wrap({result})")


def _tightest(function: str, cuts: list[str], default: str) -> str:
    if len(cuts) > 1:
        return f"{function}({', '.join(cuts)})"
    return cuts[0] if cuts else default
