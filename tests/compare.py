"""Compares the core with the imperative solver: `python -m tests.compare N [--start S]`."""

import argparse
import sys

from pydatalog_ir import datalog, imperative
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.optimizing import rewritten
from pydatalog_ir.rulesets.loading import core_rules, load_rules
from pydatalog_ir.solving import Options, Problem, settle
from tests.oracle.generator import module_from_seed

CORE = core_rules()


def problem_of(text):
    return Problem.of(MlirSource(text, "<module>"), Options())


def optimized_by(rules, text):
    problem = problem_of(text)
    problem.rules = rules
    return rewritten(problem, settle(problem).after)


def disagreements(problem, rules=CORE):
    """One line for each row that only one of the two gives."""
    problem.rules = rules
    problem.solve(["points_to"])  # If that is over its budget, the facts now ask for less.
    facts, wanted = problem.facts.relations, imperative.RELATIONS
    ours, theirs = (solver.solve(rules, facts, wanted) for solver in (datalog, imperative))
    lines = []
    for name in wanted:
        expected, found = set(ours[name]), set(theirs[name])
        lines += [f"only the rules: {name}{row}" for row in sorted(expected - found)]
        lines += [f"only the imperative solver: {name}{row}" for row in sorted(found - expected)]
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many generated modules")
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--layers", action="store_true", help="give both the layers' hook rows")
    arguments = parser.parse_args()
    rules, failures = load_rules() if arguments.layers else CORE, 0
    for seed in range(arguments.start, arguments.start + arguments.count):
        if lines := disagreements(problem_of(module_from_seed(seed)), rules):
            failures += 1
            print(f"seed {seed}: {len(lines)} rows differ", *lines[:10], sep="\n  ", flush=True)
    print(f"{arguments.count} modules, {failures} with a disagreement")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
