"""Writes one stratum as a Python function.

The function finds its relations' first rows in the store, leaves all of their rows there, and
returns how much of `room`, the number of rows that may still be derived, is left.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass

from pydatalog_ir.datalog.core import Rule, mentions
from pydatalog_ir.datalog.expressions import pack
from pydatalog_ir.datalog.joins import Code, Join
from pydatalog_ir.datalog.schedule import Assign, Scan, Step, binds, schedule
from pydatalog_ir.datalog.solution import CHARACTERS_PER_ROW
from pydatalog_ir.datalog.store import GROUPS, MEMBERS, Spec
from pydatalog_ir.datalog.strata import Stratum
from pydatalog_ir.datalog.syntax import Atom, Call, Constant, Constraint, Term, Variable
from pydatalog_ir.datalog.tables import Tables


@dataclass(frozen=True)
class _RuleCode:
    rule: int
    reads: set[str]
    lines: list[str]


class StratumWriter:
    """`rules` are those that need code, by number. `later` is what later strata will read."""

    def __init__(
        self,
        stratum: Stratum,
        rules: Mapping[int, Rule],
        later: Container[Spec],
        *,
        seeded: bool,
        proofs: bool,
        profile: bool,
    ) -> None:
        self.tables = Tables(stratum)
        self._arities = {name: len(r.columns) for name, r in stratum.relations.items()}
        self._rules = rules
        self._later = later
        self._seeded = seeded
        self._proofs = proofs
        self._profile = profile
        self._recursive = {n: rule for n, rule in rules.items() if self._own_premises(rule)}
        self._code = Code()

    def write(self) -> str:
        if self._recursive or self._proofs or self._profile:
            self._write_worklist()
        else:
            self._write_single_pass()
        function = Code()
        function.open("def stratum(db, room, proofs, fired, found, seconds):")
        function.add(*self.tables.prologue(), *self._code.lines, "return room")
        return "\n".join(function.lines)

    def _own_premises(self, rule: Rule) -> list[Atom]:
        return [atom for atom in rule.premises if atom.relation in self._arities]

    def _hand_over(
        self, kind: str, name: str, keys: tuple[int, ...], value: str, when: str
    ) -> None:
        """Keeps an index that had to be built anyway, if a later stratum has a use for it."""
        spec = (kind, name, self._arities[name], keys, None)
        if spec in self._later:
            self._code.add(f"if {when}: db[{spec!r}] = {value}")

    def _write_single_pass(self) -> None:
        code = self._code
        ((name, arity),) = self._arities.items()
        plans = {number: schedule(rule) for number, rule in self._rules.items()}
        first = next(iter(plans))
        distinct = len(plans) == 1 and not self._seeded
        distinct = distinct and _makes_distinct_rows(self._rules[first], plans[first])
        code.add("rows = []" if distinct else f"rows = dict.fromkeys(db[{name!r}])")
        code.add("room += len(rows)")
        for number, steps in plans.items():
            rule = self._rules[number]
            join = Join(self.tables, {}, witnesses=False)
            row = join.python.row(rule.head.terms)
            guard = f"if len(rows) > room: raise Overflow({number})"
            join.write(
                steps,
                rule.head,
                [f"rows.append({row})" if distinct else f"rows[{row}] = None"],
                guard,
            )
            self._write_once(rule, [*join.code.lines, guard])
        code.add(f"db[{name!r}] = {'rows' if distinct else 'list(rows)'}", "room -= len(rows)")
        if not distinct:
            self._hand_over(MEMBERS, name, tuple(range(arity)), "rows", "rows")

    def _write_once(self, rule: Rule, lines: list[str]) -> None:
        with self._code.block(f"if {self.tables.can_fire(rule)}:"):
            self._code.add(*lines)

    def _write_worklist(self) -> None:
        code = self._code
        numbers = self.tables.numbers
        for name, n in numbers.items():
            code.add(f"queue{n} = list(db[{name!r}])", f"seen{n} = set(queue{n})")
            code.add(f"rows{n} = db[{name!r}] = []")
            if self._proofs:
                code.add(f"proofs{n} = proofs[{name!r}]")
        for number, rule in self._rules.items():
            if number not in self._recursive:
                self._write_once(rule, self._join(number, None).lines)

        triggers: dict[str, list[_RuleCode]] = {name: [] for name in numbers}
        for number, rule in self._recursive.items():
            code.add(f"live{number} = bool({self.tables.can_fire(rule)})")
            for atom in self._own_premises(rule):
                triggers[atom.relation].append(self._join(number, atom))
        everything = [trigger for own in triggers.values() for trigger in own]
        for (_, keys), index in self.tables.growing.items():
            users = dict.fromkeys(f"live{t.rule}" for t in everything if index in t.reads)
            code.add(f"{index} = {'{}' if keys else '[]'}", f"keep_{index} = {' or '.join(users)}")

        with code.block(f"while {' or '.join(f'queue{n}' for n in numbers.values())}:"):
            if self._proofs:  # One level at a time, so that the first proof is a shortest one.
                code.add(*(f"level{n} = len(queue{n})" for n in numbers.values()))
            for name, own in triggers.items():
                self._write_drain(name, own)

        for name, n in numbers.items():
            columns = tuple(range(self._arities[name]))
            self._hand_over(MEMBERS, name, columns, f"seen{n}", f"seen{n}")
        for (name, keys), index in self.tables.growing.items():
            self._hand_over(GROUPS, name, keys, index, f"keep_{index}")

    def _write_drain(self, name: str, triggers: list[_RuleCode]) -> None:
        """Each waiting row enters the indices and then meets the rows that entered before it."""
        code = self._code
        n = self.tables.numbers[name]
        waiting = f"queue{n}[:level{n}]" if self._proofs else f"queue{n}"
        with code.block(f"if level{n}:" if self._proofs else f"if queue{n}:"):
            if triggers:
                with code.block(f"for new in {waiting}:"):
                    code.add(f"{pack([f'c{at}' for at in range(self._arities[name])])} = new")
                    self._write_indexing(name)
                    for trigger in triggers:
                        with code.block(f"if live{trigger.rule}:"):
                            code.add(*trigger.lines)
            code.add(f"rows{n} += {waiting}")
            code.add(f"del {waiting}" if self._proofs else f"queue{n}.clear()")

    def _write_indexing(self, name: str) -> None:
        for (relation, keys), index in self.tables.growing.items():
            if relation != name:
                continue
            with self._code.block(f"if keep_{index}:"):
                if keys:
                    key = pack([f"c{column}" for column in keys])
                    self._code.add(f"if (key := {key}) in {index}: {index}[key].append(new)")
                    self._code.add(f"else: {index}[key] = [new]")
                else:
                    self._code.add(f"{index}.append(new)")

    def _join(self, number: int, start: Atom | None) -> _RuleCode:
        """The code of a rule; with `start`, for a row of that atom that is in c0, c1, ..."""
        rule = self._rules[number]
        names = {}
        steps: list[Step] = []
        for column, term in enumerate(start.terms if start else ()):
            variable = term if isinstance(term, Variable) else Variable(f"#c{column}", term.place)
            names[variable.name] = f"c{column}"
            if isinstance(term, Constant):
                steps.append(Constraint("=", variable, term, term.place))
        steps += schedule(rule, start)
        join = Join(self.tables, names, witnesses=self._proofs)
        join.write(steps, rule.head, self._conclusion(number, join, steps))
        lines = join.code.lines
        if self._profile:
            lines = ["began = clock()", *lines, f"seconds[{number}] += clock() - began"]
        return _RuleCode(number, join.reads, lines)

    def _conclusion(self, number: int, join: Join, steps: list[Step]) -> list[str]:
        rule = self._rules[number]
        n = self.tables.numbers[rule.head.relation]
        code = Code()
        if self._profile:
            code.add(f"fired[{number}] = True")
        code.open(f"if (row := {join.python.row(rule.head.terms)}) not in seen{n}:")
        code.add(f"seen{n}.add(row)", f"queue{n}.append(row)", "room -= 1")
        for step in steps if number in self._recursive else ():
            if isinstance(step, Assign) and _is_concatenation(step.value):
                code.add(f"room -= len({join.python.value(step.variable)}) // {CHARACTERS_PER_ROW}")
        code.add(f"if room < 0: raise Overflow({number})")
        if self._profile:
            code.add(f"found[{number}] += 1")
        if self._proofs:
            values = [join.python.value(term) for atom in rule.premises for term in atom.terms]
            code.add(f"proofs{n}[row] = ({number}, {', '.join(values)})")
        return code.lines


def _makes_distinct_rows(rule: Rule, steps: list[Step]) -> bool:
    """Does the head keep everything that tells one match from another?"""
    scanned = mentions(term for step in steps if isinstance(step, Scan) for term in binds(step))
    return scanned.keys() <= mentions([rule.head]).keys()


def _is_concatenation(term: Term) -> bool:
    """Is this a symbol that `cat` helped to build?"""
    if isinstance(term, Call) and term.operator in ("substr", "min", "max"):
        return any(
            map(_is_concatenation, term.arguments[: 1 if term.operator == "substr" else None])
        )
    return isinstance(term, Call) and term.operator == "cat"
