"""What holds of every generated module."""

import re
import shutil

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import pydatalog_ir
from pydatalog_ir.datalog import Rules
from pydatalog_ir.rulesets.loading import builtin_rules
from tests.compare import disagreements, problem_of
from tests.oracle.edits import demotable, demoted, renamed, reordered
from tests.oracle.generator import modules

LOW_BOUNDS = {"offset": 16, "depth": 1, "getter": 8, "cells": 2, "order": 8, "outputs": 1}
seeds = st.integers(0, 2**32)


def activities(text, when):
    """Of each slot of the one site, "before" or "after" the demotions."""
    (site,) = pydatalog_ir.analyze(text).to_json()["sites"]
    return [slot[when] for slot in site["args"] + site["rets"]]


def verdicts(text):
    """All of a report that mentions no name and no line."""
    report = pydatalog_ir.analyze(text).to_json()
    (site,) = report["sites"]
    slots = [(slot["after"], slot["reason"]) for slot in site["args"] + site["rets"]]
    return slots, {warning["code"] for warning in report["warnings"]}


@pytest.fixture(scope="module")
def low_bounds(tmp_path_factory):
    """The rules, with bounds that small modules pass."""
    folder = shutil.copytree(builtin_rules().parent, tmp_path_factory.mktemp("low") / "rules")
    text = (folder / "schema" / "bounds.dl").read_text()
    for name, value in LOW_BOUNDS.items():
        text, count = re.subn(rf'(?<=bound\("{name}", )\d+', str(value), text, count=1)
        assert count == 1
    (folder / "schema" / "bounds.dl").write_text(text)
    return Rules([folder / builtin_rules().name])


@given(modules())
def test_the_rules_and_the_imperative_solver_agree(text):
    """On points-to sets, the flow graph, value and memory activity, and what is kept and why."""
    assert disagreements(problem_of(text)) == [], text


@given(modules())
def test_they_agree_past_the_bounds(low_bounds, text):
    assert disagreements(problem_of(text), low_bounds) == [], text


@given(modules())
def test_the_invariants_hold(text):
    assert not problem_of(text).solve(["violated"])["violated"], text


@given(modules())
def test_rewriting_gives_the_reported_activities_and_is_idempotent(text):
    rewritten = pydatalog_ir.optimize(text)
    assert activities(rewritten, "before") == activities(text, "after"), text
    assert pydatalog_ir.optimize(rewritten) == rewritten, text


@given(modules(), seeds)
def test_renaming_values_changes_no_verdict(text, seed):
    assert verdicts(renamed(text, seed)) == verdicts(text), text


@given(modules(), seeds)
def test_reordering_functions_changes_no_verdict(text, seed):
    assert verdicts(reordered(text, seed)) == verdicts(text), text


@given(modules(), st.data())
def test_a_const_argument_makes_nothing_active(text, data):
    """No slot is kept, and no value or object is active, that was not before.

    That includes the slots that are kept only to avoid mixed activity. Warnings are another matter:
    taking a shadow away can cause `active-into-const` and `mixed-activity`.
    """
    arguments = [slot for slot in demotable(text) if slot.side == "args"]
    assume(arguments)
    fewer = demoted(text, data.draw(st.sampled_from(arguments)))

    for old, new in zip(activities(text, "after"), activities(fewer, "after"), strict=True):
        assert new.startswith("const") or new == old, fewer
    wanted = ["varied", "useful", "active", "active_object"]
    before, after = (problem_of(module).solve(wanted) for module in (text, fewer))
    for name in wanted:
        assert set(after[name]) <= set(before[name]), fewer
