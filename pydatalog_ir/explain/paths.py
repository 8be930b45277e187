"""The ops that lie on the edges of a path."""

from __future__ import annotations

from typing import NamedTuple, cast

from xdsl.ir import OpResult

from pydatalog_ir.datalog import Row
from pydatalog_ir.explain.crossings import CROSSINGS
from pydatalog_ir.explain.evidence import Evidence
from pydatalog_ir.explain.goals import Hop
from pydatalog_ir.explain.subjects import definition, is_home
from pydatalog_ir.ir import Op


class Step(NamedTuple):
    label: str
    op: Op
    number: int = -1
    """The op's number, if it has a label."""
    focus: str = ""
    """The argument of `op` that is meant."""


def crossing(evidence: Evidence, hop: Hop) -> tuple[str, Row] | None:
    """The premise that says at which op an edge lies, if there is one."""
    if hop.relation == "flow":
        return evidence.crossings["flow"].get(hop.row)
    return hop if hop.relation in CROSSINGS else None


def steps(evidence: Evidence, hop: Hop) -> list[Step]:
    """The ops that a derivative passes on an edge."""
    found = []
    if premise := crossing(evidence, hop):
        column, label = CROSSINGS[premise[0]]
        number = premise[1][column]
        if label == "yielded":
            found += _yield(evidence, hop.ends[0], evidence.ops[number], premise[1][column + 1])
        # What a call stores was shown inside it.
        elif label != "stored" or not _made_by_call(evidence, hop.ends[0]):
            found.append(Step(label, evidence.ops[number], number))
        if label in ("call", "back", "passed"):
            return found
    if hop.relation == "flow" and (step := arrival(evidence, hop.row[1])):
        found.append(step)
    return found


def _yield(evidence: Evidence, node: str, op: Op, place: str) -> list[Step]:
    """A region's last op has no number, so it is found among the users of what it yields."""
    value = evidence.problem.facts.value_of(node)
    for use in value.uses if value is not None and place.startswith("yield") else ():
        if (user := use.operation).next_op is None and user.parent_op() is op:
            return [Step("yielded", cast(Op, user))]
    return []


def _made_by_call(evidence: Evidence, node: str) -> bool:
    return any(label == "back" for _, label in evidence.rows("handled_by", node))


def arrival(evidence: Evidence, node: str) -> Step | None:
    """The op that gives `node` its data."""
    if handler := evidence.handlers.get(node):
        return Step(handler[1], evidence.ops[handler[0]], handler[0])
    if (value := evidence.problem.facts.value_of(node)) is None:
        return None
    op = definition(value)
    return Step("", op) if type(value) is OpResult or not is_home(op) else None
