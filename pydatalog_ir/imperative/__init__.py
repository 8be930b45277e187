"""The analysis of docs/analysis.md as a plain worklist solver: a check on the rules.

It shares the input facts and the model tables with them, and nothing else. It is written to be
read, starting from `verdicts.Analysis`, and is slow on large modules.
"""

from __future__ import annotations

from collections.abc import Collection

from pydatalog_ir.datalog import Facts, Rules, Solution
from pydatalog_ir.errors import InputError
from pydatalog_ir.imperative.models import Models
from pydatalog_ir.imperative.program import Program
from pydatalog_ir.imperative.relations import RELATIONS
from pydatalog_ir.imperative.verdicts import Analysis

__all__ = ["solve"]


def solve(rules: Rules, facts: Facts, wanted: Collection[str]) -> Solution:
    """The `wanted` relations. `finding` is empty: a user's checks take a Datalog engine."""
    for name in sorted(set(wanted) - RELATIONS.keys()):
        message = f"the imperative engine does not compute `{name}`"
        raise InputError(message, str(rules.paths[0]), help="use --engine embedded")
    analysis = Analysis(Program(facts, Models(rules, facts)))
    return Solution({name: set(RELATIONS[name](analysis)) for name in wanted})
