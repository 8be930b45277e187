"""Unfolds the derivation of a search into the edges that it followed, and those into ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from xdsl.ir import OpResult

from pydatalog_ir.datalog import Row
from pydatalog_ir.explain.crossings import CROSSINGS
from pydatalog_ir.explain.evidence import Evidence
from pydatalog_ir.explain.subjects import definition, function_of
from pydatalog_ir.reader import TextOp


class Goal(NamedTuple):
    """A row that stands for a path."""

    relation: str
    row: Row


class Hop(NamedTuple):
    """One edge: a row of `flow`, `enters` or `emerges`, or of `reaches` for a part seen before."""

    relation: str
    row: Row

    @property
    def ends(self) -> tuple[str, str]:
        return (self.row[2], self.row[1]) if self.relation == "enters" else self.row[-2:]


class Step(NamedTuple):
    label: str
    op: TextOp
    number: int = -1
    """The op's number, if it has a label."""
    focus: str = ""
    """The argument of `op` that is meant."""


_EDGES = {"flow": "flow", "known_flow": "flow", "enters": "enters", "emerges": "emerges"}
_FORWARD = ("varied", "varied_by", "known_varied_by")
_CALLS = ("through_call", "known_call")
_SUMMARIES = ("reaches", "known_reaches")


def order(relation: str, premises: Sequence[str]) -> list[int]:
    """Which premises of a rule are one level of a path, in the direction of the derivative."""
    if relation in _CALLS:
        inner = (name for name in premises if name in _SUMMARIES)
        return [premises.index(name) for name in ("enters", *inner, "emerges")]
    last = [at for at, name in enumerate(premises) if name in _EDGES or name in _CALLS]
    rest = [at for at, name in enumerate(premises) if name == relation]
    return [*rest, *last] if relation in _FORWARD else [*last, *rest]


def part_of(relation: str, row: Row) -> Goal | Hop:
    return Hop(_EDGES[relation], row) if relation in _EDGES else Goal(relation, row)


def parts(evidence: Evidence, goal: Goal) -> list[Goal | Hop]:
    premises = evidence.premises(*goal)
    return [part_of(*premises[at]) for at in order(goal.relation, [name for name, _ in premises])]


def hops(evidence: Evidence, *goals: Goal) -> list[Hop]:
    """A whole path. Each callee's part is unfolded once, or nested calls would multiply it."""
    found, seen = [], set()
    pending: list[Goal | Hop] = [*reversed(goals)]
    while pending:
        part = pending.pop()
        if isinstance(part, Hop):
            found.append(part)
        elif part.relation in _SUMMARIES and part in seen:
            found.append(Hop("reaches", part.row))
        else:
            seen.add(part)
            pending += reversed(parts(evidence, part))
    return found


def crossing(evidence: Evidence, hop: Hop) -> tuple[str, Row] | None:
    """The premise that says at which op an edge lies, if there is one."""
    if hop.relation == "flow":
        return evidence.crossings["flow"].get(hop.row)
    return hop if hop.relation in CROSSINGS else None


def steps(evidence: Evidence, hop: Hop) -> Iterator[Step]:
    """The ops that a derivative passes on an edge."""
    if premise := crossing(evidence, hop):
        column, label = CROSSINGS[premise[0]]
        number = premise[1][column]
        if label == "yielded":
            yield from _yield(evidence, hop.ends[0], evidence.ops[number], premise[1][column + 1])
        # What a call stores was shown inside it.
        elif label != "stored" or not _made_by_call(evidence, hop.ends[0]):
            yield Step(label, evidence.ops[number], number)
        if label in ("call", "back", "passed"):
            return
    if hop.relation == "flow":
        yield from arrival(evidence, hop.ends[1])


def _yield(evidence: Evidence, node: str, op: TextOp, place: str) -> Iterator[Step]:
    """A region's last op has no number, so it is found among the users of what it yields."""
    value = evidence.problem.facts.value_of(node)
    if value is not None and place.startswith("yield"):
        users = [cast(TextOp, use.operation) for use in value.uses]
        last = [user for user in users if user.parent_op() is op and user.next_op is None]
        yield from (Step("yielded", user) for user in last[:1])


def _made_by_call(evidence: Evidence, node: str) -> bool:
    return any(label == "back" for _, label in evidence.rows("handled_by", node))


def arrival(evidence: Evidence, node: str) -> Iterator[Step]:
    """The op that gives `node` its data."""
    if handlers := evidence.rows("handled_by", node):
        number, label = handlers[0]
        yield Step(label, evidence.ops[number], number)
    elif (value := evidence.problem.facts.value_of(node)) is not None:
        op = definition(value)
        if op is not function_of(op) or isinstance(value, OpResult):
            yield Step("", op)
