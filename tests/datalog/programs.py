"""Random Datalog programs that are well typed, stratified and finite."""

from typing import NamedTuple

from hypothesis import strategies as st

from pydatalog_ir.datalog.checker import check_shape
from pydatalog_ir.datalog.parser import parse_goal
from pydatalog_ir.errors import InputError

VALUES = {"number": [-2, -1, 0, 1, 2, 3], "symbol": ["", "a", "ab", 'B"\t']}
COMPARISONS = ["=", "!=", "<", "<=", ">", ">="]


class Case(NamedTuple):
    text: str
    facts: dict
    levels: list


def cases(*, for_souffle=False):
    """`for_souffle` avoids a zero divisor, two aggregates in one rule, and overflow."""
    return st.randoms(use_true_random=True).map(lambda rng: Generator(rng, for_souffle).case())


def constant(value):
    if isinstance(value, int):
        return str(value)
    return '"' + value.replace('"', r"\"").replace("\t", r"\t") + '"'


def is_portable(aggregate, scope):
    goal = ", ".join([*(f"{name} = 0" for name in scope), f"0 = {aggregate}"])
    try:
        check_shape(parse_goal(goal, "generated"))
    except InputError:
        return False
    return True


class Generator:
    def __init__(self, rng, for_souffle):
        self.rng = rng
        self.for_souffle = for_souffle
        self.columns = {}
        self.serial = 0
        self.freedom = 0  # How many more columns may range freely: it bounds the size of a join.

    def chance(self, probability):
        return self.rng.random() < probability

    def case(self):
        rng = self.rng
        levels = [[f"r{level}{n}" for n in range(rng.randint(1, 3))] for level in range(3)]
        lines, facts, lower = [], {}, []
        for level in levels:
            for name in level:
                arity = rng.choice([0, 1, 1, 2, 2, 2, 3])
                types = self.columns[name] = rng.choices(list(VALUES), [4, 1], k=arity)
                lines.append(
                    f".decl {name}({', '.join(f'c{n}: {t}' for n, t in enumerate(types))})"
                )
                if not lower or self.chance(0.4):
                    lines.append(f".input {name}")
                    facts[name] = list(dict.fromkeys(self.rows(name, rng.choice([0, 4, 9, 9]))))
                for row in self.rows(name, rng.choice([0, 0, 2])):
                    lines.append(f"{name}({', '.join(map(constant, row))}).")
            if lower:
                lines += [self.rule(level, lower) for _ in range(rng.randint(1, 5))]
            lower += level
        return Case("\n".join(lines), facts, levels)

    def rows(self, name, count):
        return [tuple(self.rng.choice(VALUES[t]) for t in self.columns[name]) for _ in range(count)]

    def fresh(self, type, scope):
        self.serial += 1
        scope[f"v{self.serial}"] = type
        return f"v{self.serial}"

    def simple(self, type, scope):
        names = [name for name in scope if scope[name] == type]
        if names and self.chance(0.85):
            return self.rng.choice(names)
        return constant(self.rng.choice(VALUES[type]))

    def expression(self, type, scope, depth=2):
        if depth == 0 or self.chance(0.5):
            return self.simple(type, scope)
        a, b = (self.expression("number", scope, depth - 1) for _ in range(2))
        s, t = (self.expression("symbol", scope, depth - 1) for _ in range(2))
        if type == "symbol":
            forms = [f"cat({s}, {t})", f"to_string({a})", f"substr({s}, 0, 1)", f"max({s}, {t})"]
        else:
            divisor = f"(({b} band 2) * 3 - 4)" if self.for_souffle else f"({b} + 1)"
            forms = [f"({a} {operator} {b})" for operator in ("+", "-", "*", "band", "bor", "bxor")]
            forms += [f"({a} / {divisor})", f"({a} % {divisor})", f"(-({a}))", f"strlen({s})"]
            large = 1000 if self.for_souffle else 2147483647
            forms += [f"min({a}, {b})", f"({a} * {large} + {b})", f"as({a}, number)"]
        return self.rng.choice(forms)

    def finite(self, type, scope):
        """An expression with few values, however often a rule feeds on itself."""
        term = self.expression(type, scope)
        return f"{term} % 4" if type == "number" else f"substr({term}, 0, 1)"

    def atom(self, name, argument):
        return f"{name}({', '.join(map(argument, self.columns[name]))})"

    def premise(self, names, scope):
        before = dict(scope)

        def argument(type):
            if self.freedom == 0:
                return self.simple(type, scope)
            if self.chance(0.15):
                self.freedom -= 1
                return "_"
            if self.chance(0.07):
                return self.expression(type, before)
            if self.chance(0.45 if type in scope.values() else 0.1):
                return self.simple(type, scope)
            self.freedom -= 1
            return self.fresh(type, scope)

        return self.atom(self.rng.choice(names), argument)

    def test(self, lower, scope):
        if self.chance(0.4):
            return "!" + self.atom(
                self.rng.choice(lower),
                lambda type: "_" if self.chance(0.2) else self.expression(type, scope, 1),
            )
        if self.chance(0.15):
            test = self.rng.choice(["contains", "!contains", "match", "!match"])
            return f'{test}("{self.rng.choice(["a", "a.*"])}", {self.simple("symbol", scope)})'
        type = "number" if self.chance(0.8) else "symbol"
        left, right = self.simple(type, scope), self.expression(type, scope)
        return f"{left} {self.rng.choice(COMPARISONS)} {right}"

    def aggregate(self, lower, scope):
        """Draws until it has one that the checker allows over a join."""
        while True:
            inner = dict(scope)
            self.freedom = 2
            atoms = [self.premise(lower, inner) for _ in range(self.rng.choice([1, 1, 1, 2]))]
            own = [name for name in inner if name not in scope and inner[name] == "number"]
            head, tests = "count", []
            if own and self.chance(0.85):
                target = self.rng.choice(own)
                head = f"{self.rng.choice(['min', 'max', 'min', 'max', 'sum'])} {target}"
                for _ in range(self.rng.choice([0, 1, 1, 2])):
                    sides = self.rng.sample([target, self.simple("number", scope)], 2)
                    tests.append(f" {self.rng.choice(COMPARISONS[1:])} ".join(sides))
            if self.chance(0.2):
                tests.append(self.test(lower, inner))
            text = f"{head} : {{ {', '.join(atoms + tests)} }}"
            if is_portable(text, scope):
                return text

    def rule(self, level, lower):
        rng = self.rng
        scope = {}
        self.freedom = 3
        body = [self.premise(lower + level * 2, scope) for _ in range(rng.choice([1, 2, 2, 3, 4]))]
        for _ in range(rng.choice([0, 1, 1, 2])):
            if self.chance(0.35) and not (self.for_souffle and "{" in "".join(body)):
                value = self.aggregate(lower, scope)
                known = self.chance(0.2)
                name = self.simple("number", scope) if known else self.fresh("number", scope)
                body.append(f"{name} = ({value}) % 5")
            elif self.chance(0.3):
                type = rng.choice(list(VALUES))
                value = self.finite(type, scope)
                body.append(f"{self.fresh(type, scope)} = {value}")
            elif self.chance(0.3):
                body.append(f"({self.test(lower, scope)}; {self.premise(level, dict(scope))})")
            else:
                body.append(self.test(lower, scope))

        def argument(type):
            return self.finite(type, scope) if self.chance(0.2) else self.simple(type, scope)

        heads = [self.atom(rng.choice(level), argument) for _ in range(rng.choice([1, 1, 1, 2]))]
        return f"{', '.join(heads)} :- {', '.join(body)}."
