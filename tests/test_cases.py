"""Every module with expectation lines passes `analyze rules test`. The labels are a model's."""

import os
import re
from pathlib import Path

import pytest

from pydatalog_ir.authoring.cases import find_cases, run_case
from pydatalog_ir.solving import Options

TESTS = Path(__file__).parent
CASES = find_cases([TESTS / "cases", TESTS / "programs" / "compiled"])
HAS_IMPORTER = any(
    re.fullmatch(r"mlir-translate(-\d+)?", path.name)
    for folder in os.get_exec_path()
    for path in Path(folder).glob("mlir-translate*")
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    if case.suffix == ".ll" and not HAS_IMPORTER:
        pytest.skip("mlir-translate is not on PATH")
    assert run_case(case, Options()) == []
