"""Writes the rules of one stratum as steps of the machine."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from pydatalog_ir.datalog.core import Rule, mentions
from pydatalog_ir.datalog.plan import Code
from pydatalog_ir.datalog.schedule import Assign, Extreme, Fold, Probe, Scan, Step, binds, schedule
from pydatalog_ir.datalog.solution import CHARACTERS_PER_ROW
from pydatalog_ir.datalog.steps import Kind, step
from pydatalog_ir.datalog.store import EXTREME, FUNCTION, INDEX, SCRATCH, Spec
from pydatalog_ir.datalog.syntax import Atom, Call, Constant, Constraint, Term, Variable

_SHORT_CUTS = {"<": Kind.LESS, "<=": Kind.AT_MOST, "+": Kind.ADD, "-": Kind.SUBTRACT}
_MIRRORS = {">": "<", ">=": "<="}


class StratumWriter:
    """`own` are the stratum's relations. With `seeded`, they may have rows before a rule runs."""

    def __init__(self, own: Iterable[str], rules: Mapping[int, Rule], *, seeded: bool) -> None:
        self._own = {name: number for number, name in enumerate(own)}
        self._rules = rules
        self._alone = len(rules) == 1 and not seeded
        self._operands: dict[Spec, int] = dict(self._own.items())
        self._registers: dict[object, int] = {}
        self._frame: list[Any] = []
        self._serial = count()
        self._rule = 0

    def write(self) -> Code:
        code: list[int] = []
        entries = []
        for number, rule in self._rules.items():
            self._rule = number
            guard = len(code)
            code += self._guard(rule)
            starts: list[Atom | None] = [
                atom for atom in rule.premises if atom.relation in self._own
            ]
            for start in starts or [None]:
                trigger = self._own[start.relation] if start else -1
                entries.append((self._rule, trigger, guard, len(code)))
                code += self._join(rule, start)
        entries.sort(key=lambda entry: entry[1])
        flat = [number for entry in entries for number in entry]
        packed = array("i", code).tobytes(), array("i", flat).tobytes()
        return *packed, tuple(self._frame), tuple(self._operands)

    def _operand(self, spec: Spec) -> int:
        return self._operands.setdefault(spec, len(self._operands))

    def _register(self, key: object, first: object = 0) -> int:
        if key not in self._registers:
            self._registers[key] = len(self._frame)
            self._frame.append(first)
        return self._registers[key]

    def _temporary(self) -> int:
        return self._register(next(self._serial))

    def _constant(self, value: str | int | None) -> int:
        return self._register((value,), value)

    def _simple(self, term: Term) -> int:
        if isinstance(term, Constant):
            return self._constant(term.value)
        assert isinstance(term, Variable)
        return self._register(term.name)

    def _row(self, terms: Iterable[Term]) -> list[int]:
        return list(map(self._simple, terms))

    def _only(self, atom: Atom, columns: list[int]) -> list[int]:
        """The atom's registers in these columns, and spare ones in the others."""
        terms = enumerate(atom.terms)
        return [
            self._simple(term) if at in columns else self._register(-1 - at) for at, term in terms
        ]

    def _value(self, term: Term, code: list[int], result: int | None = None) -> int:
        """The register that has the term's value, after the steps that this adds to `code`."""
        if not isinstance(term, Call):
            return self._simple(term)
        result = self._temporary() if result is None else result
        if term.operator == "cat":
            parts = [self._value(_unwritten(part), code) for part in term.arguments]
            code += step(Kind.CAT, 0, result, *parts)
        else:
            arguments = [self._value(argument, code) for argument in term.arguments]
            code += self._call(term.operator, result, *arguments)
        return result

    def _call(self, name: str, result: int, *arguments: int) -> list[int]:
        kind = _SHORT_CUTS.get(name, Kind.CALL) if len(arguments) == 2 else Kind.CALL
        return step(kind, self._operand((FUNCTION, name)), result, *arguments)

    def _look_up(self, kind: Kind, source: Spec, row: list[int], keys: Iterable[int]) -> list[int]:
        keys = tuple(keys)
        outputs = [] if kind in (Kind.ABSENT, Kind.UNLESS) else row
        index = self._operand((INDEX, source, keys))
        return step(kind, index, *(row[column] for column in keys), *outputs)

    def _guard(self, rule: Rule) -> list[int]:
        """Fails if a premise from a lower stratum has no rows, or none with its symbols."""
        code = []
        for atom in rule.premises:
            if atom.relation not in self._own:
                named = [isinstance(t, Constant) and isinstance(t.value, str) for t in atom.terms]
                keys = [at for at in range(len(named)) if named[at]]
                code += self._look_up(Kind.PROBE, atom.relation, self._only(atom, keys), keys)
        return code + step(Kind.END)

    def _join(self, rule: Rule, start: Atom | None) -> list[int]:
        """The steps of a rule; with `start`, for a new row of that atom."""
        code = []
        if start:
            row = self._row(start.terms)
            free = [at for at, term in enumerate(start.terms) if isinstance(term, Variable)]
            read = self._only(start, free)
            code += step(Kind.ROW, self._own[start.relation], *read)
            for one, other in zip(row, read, strict=True):
                code += step(Kind.EQUAL, 0, one, other) if one != other else []
        steps = schedule(rule, start)
        results = mentions([rule.head]).keys()
        for at, each in enumerate(steps):
            # A loop that cannot change the head ends at its first match.
            settled = not any(results & mentions(binds(later)).keys() for later in steps[at:])
            code += self._step(each, Kind.SEARCH if settled else Kind.SCAN)
        return code + self._conclusion(rule, steps, recursive=start is not None)

    def _conclusion(self, rule: Rule, steps: Sequence[Step], *, recursive: bool) -> list[int]:
        name, row = rule.head.relation, self._row(rule.head.terms)
        code = []
        if recursive or not (self._alone and _makes_distinct_rows(rule, steps)):
            code += self._look_up(Kind.UNLESS, name, row, range(len(row)))
        code += step(Kind.APPEND, self._own[name], *row)
        proof = row + self._row(term for atom in rule.premises for term in atom.terms)
        code += step(Kind.RECORD, self._operand((SCRATCH, self._rule, len(proof))), *proof)
        assigned = [each for each in steps if recursive and isinstance(each, Assign)]
        built = self._row(each.variable for each in assigned if _is_concatenation(each.value))
        code += step(Kind.SPEND, CHARACTERS_PER_ROW, self._constant(self._rule), *built)
        return code + step(Kind.END)

    def _step(self, each: Step, loop: Kind = Kind.SCAN) -> list[int]:
        code: list[int] = []
        match each:
            case Constraint(operator):
                left, right = self._value(each.left, code), self._value(each.right, code)
                if operator in ("=", "!="):
                    code += step(Kind.EQUAL if operator == "=" else Kind.UNEQUAL, 0, left, right)
                elif operator in _MIRRORS:
                    code += self._call(_MIRRORS[operator], self._temporary(), right, left)
                else:
                    code += self._call(operator, self._temporary(), left, right)
            case Assign(variable, value):
                result = self._simple(variable)
                if (found := self._value(value, code, result)) != result:
                    code += step(Kind.MOVE, 0, result, found)
            case Scan(atom, keys) | Probe(atom, keys):
                kind = Kind.ABSENT if atom.negated else Kind.PROBE if type(each) is Probe else loop
                code += self._look_up(kind, atom.relation, self._row(atom.terms), keys)
            case Extreme(atom, keys, column, greatest, bounds):
                row = self._row(atom.terms)
                limits = [self._value(limit, code) for _, limit in bounds]
                operators = tuple(operator for operator, _ in bounds)
                spec = EXTREME, (INDEX, atom.relation, keys), column, greatest, operators
                key = [row[at] for at in keys]
                code += step(Kind.CALL, self._operand(spec), row[column], *key, *limits)
            case Fold():
                code += self._fold(each)
        return code

    def _fold(self, fold: Fold) -> list[int]:
        reduction = fold.reduction
        result, target = self._simple(reduction.result), self._simple(reduction.target)
        body = [number for each in fold.steps for number in self._step(each)]
        loops = any(isinstance(each, Scan) for each in fold.steps)
        adds = reduction.operator in ("count", "sum")
        if not adds and not loops:  # There is at most one match.
            return body + step(Kind.MOVE, 0, result, target)
        body += self._call("+" if adds else f"{reduction.operator}?", result, result, target)
        code = step(Kind.MOVE, 0, result, self._constant(0 if adds else None))
        code += step(Kind.BLOCK, 0, *body, *step(Kind.END))
        if loops:  # Once for each value of the variables that it is given.
            row = [*self._row(reduction.injected), result]
            memo, keys = (SCRATCH, (self._rule, next(self._serial)), len(row)), range(len(row) - 1)
            code += step(Kind.APPEND, self._operand(memo), *row) + step(Kind.END)
            code = step(Kind.BLOCK, 0, *self._look_up(Kind.ABSENT, memo, row, keys), *code)
            code += self._look_up(Kind.SEARCH, memo, row, keys)
        return code if adds else code + step(Kind.UNEQUAL, 0, result, self._constant(None))


def _makes_distinct_rows(rule: Rule, steps: Sequence[Step]) -> bool:
    """Does the head keep everything that tells one match from another?"""
    scanned = mentions(term for each in steps if isinstance(each, Scan) for term in binds(each))
    return scanned.keys() <= mentions([rule.head]).keys()


def _unwritten(term: Term) -> Term:
    """The number in `to_string(number)`, which `cat` can write by itself."""
    return term.arguments[0] if isinstance(term, Call) and term.operator == "to_string" else term


def _is_concatenation(term: Term) -> bool:
    """Is this a symbol that `cat` helped to build?"""
    if isinstance(term, Call) and term.operator in ("substr", "min", "max"):
        return any(
            map(_is_concatenation, term.arguments[: 1 if term.operator == "substr" else None])
        )
    return isinstance(term, Call) and term.operator == "cat"
