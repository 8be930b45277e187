"""Large modules get the right answer from a linear amount of work. Work is counted, not timed."""

import pytest

from benchmarks import shapes, stress
from pydatalog_ir import analyze
from pydatalog_ir.datalog.core import mentions
from pydatalog_ir.datalog.schedule import Scan, binds, schedule
from pydatalog_ir.datalog.strata import stratify
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.rulesets.loading import load_rules
from pydatalog_ir.solving import Options, Problem

VERDICTS = ["demoted", "unsettled", "warning", "reason"]


def after(text):
    return [[slot.after for slot in site.args + site.rets] for site in analyze(text).sites]


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_generated_shapes(shape):
    sites = after(shapes.module(shape, 3000))
    assert sites
    assert all(site == ["active", "active", "const", "active"] for site in sites)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("arguments", ["const", "active"] * 1500 + ["active"]),
        ("pointers", ["dup", "dup", "const"] * 1000 + ["active"]),
        ("depth", ["active", "const", "dup", "active"]),
        ("callers", ["active"] * 10 + ["const"] * 2 + ["active"]),
        ("buffer", ["active", "const", "const", "active"]),
        ("blocks", ["active", "const", "const", "active"]),
    ],
)
def test_awkward_shapes(shape, expected):
    """3,000 is past Python's recursion limit."""
    sites = after(stress.SHAPES[shape](3000))
    assert expected in sites


@pytest.mark.parametrize("shape", [*shapes.SHAPES, *stress.SHAPES])
def test_derived_tuples_grow_linearly(shape):
    def tuples(size):
        text = shapes.module(shape, size) if shape in shapes.SHAPES else stress.SHAPES[shape](size)
        solution = Problem.of(MlirSource(text, shape), Options()).solve(VERDICTS, profile=True)
        return sum(clause.tuples for clause in solution.profile)

    assert tuples(2400) <= 5 * tuples(600)


def test_no_rule_joins_on_a_position_or_a_lane_alone():
    """Such a join derives few tuples, but looks at all pairs of ops to find them."""
    program = load_rules().program
    weak = []
    for stratum in stratify(program, VERDICTS):
        for rule in stratum.rules:
            for start in [a for a in rule.premises if a.relation in stratum.relations] or [None]:
                bound = set(mentions([start] if start else []))
                for step in schedule(rule, start):
                    if isinstance(step, Scan) and "models" not in rule.clause.place.file:
                        columns = program.relations[step.atom.relation].columns
                        keys = {
                            column.name
                            for column, term in zip(columns, step.atom.terms, strict=True)
                            if bound & mentions([term]).keys()
                        }
                        if "lane" in keys and keys <= {"lane", "position"}:
                            weak.append(rule.clause.place)
                    bound |= mentions(binds(step)).keys()
    assert not weak
