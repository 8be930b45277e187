"""The meaning of a program, computed the slow and obvious way from its syntax tree."""

import operator
import re
from ctypes import c_int32
from fractions import Fraction

from pydatalog_ir.datalog.syntax import Aggregate, Atom, Call, Cast, Constant, Variable, variables

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: int(Fraction(a, b)),
    "%": lambda a, b: a - b * int(Fraction(a, b)),
    "band": operator.and_,
    "bor": operator.or_,
    "bxor": operator.xor,
    "min": min,
    "max": max,
    "cat": lambda *parts: "".join(parts),
    "to_string": str,
    "strlen": lambda text: len(text.encode()),
    "substr": lambda text, start, length: text[start : start + length],
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": lambda part, whole: part in whole,
    "!contains": lambda part, whole: part not in whole,
    "match": re.fullmatch,
    "!match": lambda pattern, text: not re.fullmatch(pattern, text),
}


class NoValueError(Exception):
    pass


def evaluate(program, facts, levels):
    """`levels` lists the relations of each stratum, lowest first."""
    db = {name: set(facts.get(name, ())) for name in program.relations}
    for level in levels:
        size = None
        while size != (size := sum(map(len, db.values()))):
            for clause in program.clauses:
                for name, row, _ in list(consequences(clause, db)):
                    if name in level:
                        db[name].add(row)
    return db


def consequences(clause, db):
    """Each head row, with the rows that the positive atoms matched."""
    for body in clause.alternatives:
        for binding, premises in matches(body, {}, db):
            for head in clause.heads:
                try:
                    yield head.relation, tuple(value(t, binding, db) for t in head.terms), premises
                except NoValueError:
                    continue


def matches(body, binding, db):
    """Tries every combination of rows, then the other literals in written order."""
    atoms = [literal for literal in body if isinstance(literal, Atom) and not literal.negated]
    partial = [(binding, ())]
    for atom in atoms:
        partial = [
            (extended, (*premises, (atom.relation, row)))
            for known, premises in partial
            for row in db[atom.relation]
            if (extended := unify(atom, row, known)) is not None
        ]
    for known, premises in partial:
        try:
            if all(holds(literal, known, db) for literal in body if literal not in atoms) and all(
                agrees(atom, row, known, db) for atom, (_, row) in zip(atoms, premises, strict=True)
            ):
                yield known, premises
        except NoValueError:
            continue


def unify(atom, row, binding):
    binding = dict(binding)
    for term, item in zip(atom.terms, row, strict=True):
        if isinstance(term, Constant) and term.value != item:
            return None
        named = isinstance(term, Variable) and term.name != "_"
        if named and binding.setdefault(term.name, item) != item:
            return None
    return binding


def agrees(atom, row, binding, db):
    return all(
        term == Variable("_", None) or value(term, binding, db) == item
        for term, item in zip(atom.terms, row, strict=True)
    )


def holds(literal, binding, db):
    if isinstance(literal, Atom):
        for term in literal.terms:
            if term != Variable("_", None):
                value(term, binding, db)
        return not any(agrees(literal, row, binding, db) for row in db[literal.relation])
    if variables([literal.left]).keys() - binding.keys():
        binding[literal.left.name] = value(literal.right, binding, db)
    left, right = value(literal.left, binding, db), value(literal.right, binding, db)
    return OPERATORS[literal.operator](left, right)


def value(term, binding, db):
    match term:
        case Variable():
            return binding[term.name]
        case Constant():
            return term.value
        case Cast():
            return value(term.term, binding, db)
        case Call():
            arguments = [value(argument, binding, db) for argument in term.arguments]
            if term.operator in ("/", "%") and arguments[1] == 0:
                raise NoValueError
            result = OPERATORS[term.operator](*arguments)
            return c_int32(result).value if isinstance(result, int) else result
        case Aggregate():
            found = matches(term.body, dict(binding), db)
            values = [value(term.target, inner, db) for inner, _ in found]
            if term.operator in ("count", "sum"):
                return c_int32(sum(values)).value
            if not values:
                raise NoValueError
            return OPERATORS[term.operator](values)
