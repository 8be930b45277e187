"""Writes the terms and constraints of a flat rule as Python expressions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pydatalog_ir.datalog.syntax import Call, Constant, Constraint, Term, Variable

_RING = ("+", "-", "*")
_BITWISE = {"band": "&", "bor": "|", "bxor": "^"}
_CONDITIONS = {
    "=": "{} == {}",
    "contains": "{} in {}",
    "!contains": "{} not in {}",
    "match": "match({}, {})",
    "!match": "match({}, {}) is False",
}
# Python compares integers fastest below 2**30, so only larger results pay for wrapping.
_SMALL = 2**30 - 1


def pack(values: Sequence[str]) -> str:
    """A row or a key. One of a single column is the bare value."""
    return values[0] if len(values) == 1 else f"({', '.join(values)})"


class Expressions:
    """`names` has the Python names of the variables that already have one."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = dict(names)

    def row(self, terms: Sequence[Term]) -> str:
        return pack([self.value(term) for term in terms])

    def condition(self, constraint: Constraint) -> str:
        template = _CONDITIONS.get(constraint.operator, f"{{}} {constraint.operator} {{}}")
        return template.format(self.value(constraint.left), self.value(constraint.right))

    def value(self, term: Term) -> str:
        if isinstance(term, Variable):
            return self._names.setdefault(term.name, f"v{len(self._names)}")
        if isinstance(term, Constant):
            return repr(term.value)
        assert isinstance(term, Call)
        if term.operator in _RING:
            return f"(n if -{_SMALL} <= (n := {self._unwrapped(term)}) <= {_SMALL} else wrap(n))"
        arguments = [self.value(argument) for argument in term.arguments]
        match term.operator:
            case "/" | "%":
                left, right = arguments
                native, exact = ("//", "divide") if term.operator == "/" else ("%", "remainder")
                plain = f"{left} {native} {right} if {left} >= 0 and {right} > 0"
                return f"({plain} else {exact}({left}, {right}))"
            case "band" | "bor" | "bxor":
                return f"({f' {_BITWISE[term.operator]} '.join(arguments)})"
            case "cat":
                return f"''.join({pack(arguments)})"
            case "to_string":
                return f"str({arguments[0]})"
        return f"{term.operator}({', '.join(arguments)})"

    def _unwrapped(self, term: Term) -> str:
        """Sums and products agree modulo 2**32, so a tree of them is wrapped once."""
        if isinstance(term, Call) and term.operator in _RING:
            return f"({f' {term.operator} '.join(map(self._unwrapped, term.arguments))})"
        return self.value(term)
