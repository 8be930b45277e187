"""Compares the rules with the imperative solver: `python -m tests.compare N [--start S]`."""

import argparse
import sys

from pydatalog_ir import datalog, imperative
from pydatalog_ir.imperative.relations import RELATIONS
from pydatalog_ir.reader import Source
from pydatalog_ir.solving import Options, Problem, load_rules
from tests.oracle.generator import module_from_seed

# Where a row has a node. Each solver adds nodes of its own, which cannot be compared.
NODE_COLUMNS = {"points_to": 0, "varied": 1, "useful": 1, "active": 1}
CELL_PORTS = ("in ", "out ")
NO_DATA = "none"  # A node of the rules, and also a word in the facts.


def problem_of(text):
    return Problem.of(Source(text, "<module>"), Options())


def disagreements(problem, rules=None):
    """One line for each row that only one of the two gives."""
    problem.solve(["points_to"])  # If that is over its budget, the facts now ask for less.
    rules, facts = rules or load_rules(), {**problem.facts.relations, "totals_wanted": [()]}
    ours, theirs = (solver.solve(rules, facts, RELATIONS) for solver in (datalog, imperative))
    stated = {item for rows in facts.values() for row in rows for item in row} - {NO_DATA}
    lines = []
    for name in RELATIONS:
        expected, found = set(ours[name]), set(theirs[name])
        if (at := NODE_COLUMNS.get(name)) is not None:
            expected = {r for r in expected if r[at] in stated or r[at].startswith(CELL_PORTS)}
        lines += [f"only the rules: {name}{row}" for row in sorted(expected - found)]
        lines += [f"only the imperative solver: {name}{row}" for row in sorted(found - expected)]
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many generated modules")
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    failures = 0
    for seed in range(arguments.start, arguments.start + arguments.count):
        if lines := disagreements(problem_of(module_from_seed(seed))):
            failures += 1
            print(f"seed {seed}: {len(lines)} rows differ", *lines[:10], sep="\n  ", flush=True)
    print(f"{arguments.count} modules, {failures} with a disagreement")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
