"""On generated programs, every engine gives the meaning that the naive evaluator does."""

import shutil
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pydatalog_ir.datalog import Rules, solve, store
from tests.datalog import naive
from tests.datalog.programs import cases
from tests.tools import interpreted_machine


def expect(case, wanted=None, **options):
    rules = Rules([], case.text)
    expected = naive.evaluate(rules.program, case.facts, case.levels)
    solution = solve(rules, case.facts, wanted or expected, **options)
    found = {name: sorted(rows) for name, rows in solution.items()}
    assert found == {name: sorted(expected[name]) for name in wanted or expected}
    return rules.program, solution


@given(cases(), st.booleans())
def test_embedded(case, last_only):
    expect(case, case.levels[-1][:1] if last_only else None)


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
@given(cases())
def test_the_machine_does_the_same_compiled_and_interpreted(case):
    def everything():
        _, solution = expect(case, proofs=True, profile=True)
        proofs = [(row, solution.derivation(n, row)) for n in solution for row in solution[n]]
        return proofs, [entry._replace(seconds=0) for entry in solution.profile]

    assert store.machine.COMPILED and not interpreted_machine().COMPILED
    compiled = everything()
    with patch.object(store, "machine", interpreted_machine()):
        assert everything() == compiled


@given(cases())
def test_pydatalog(case):
    expect(case, engine="pydatalog")


@given(case=cases(for_souffle=True))
def test_souffle(souffle, case):
    expect(case, engine="souffle")


@given(cases())
def test_each_proof_is_an_instance_of_its_clause_and_rests_on_facts(case):
    program, solution = expect(case, proofs=True)
    instances = {c.place.line: set(naive.consequences(c, solution)) for c in program.clauses}
    unproved = {}
    for name, rows in solution.items():
        for row in rows:
            derivation = solution.derivation(name, row)
            assert (derivation is None) == (row in case.facts.get(name, ()))
            if derivation:
                assert (name, row, derivation.premises) in instances[derivation.clause.line]
                unproved[name, row] = derivation.premises
    while ready := [goal for goal in unproved if unproved.keys().isdisjoint(unproved[goal])]:
        for goal in ready:
            del unproved[goal]
    assert not unproved


@given(cases())
def test_a_rule_fires_when_its_body_matches(case):
    program, solution = expect(case, profile=True)
    assert {entry.clause.line: entry.fired for entry in solution.profile} == {
        clause.place.line: any(naive.consequences(clause, solution))
        for clause in program.clauses
        if not clause.is_fact
    }
