"""Every module with expectation lines passes `analyze rules test`. The labels are a model's."""

from pathlib import Path

import pytest

import pydatalog_ir
from pydatalog_ir.authoring.cases import find_cases, run_case
from pydatalog_ir.solving import Options
from tests.tools import need_library

TESTS = Path(__file__).parent
CASES = find_cases([TESTS / "cases", TESTS / "programs" / "compiled"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    if case.suffix == ".ll":
        need_library()
    assert run_case(case, Options()) == []
    if "expect-error" not in case.read_text():
        assert pydatalog_ir.relations(case, "violated")["violated"] == []
