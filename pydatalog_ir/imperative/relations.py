"""The results, as rows of the relations that the rules give them in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from pydatalog_ir.datalog import Row
from pydatalog_ir.imperative import listing
from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.order import CellPort
from pydatalog_ir.imperative.reasons import reasons
from pydatalog_ir.imperative.verdicts import Analysis, Verdict
from pydatalog_ir.imperative.warnings import warnings

Rows = Callable[[Analysis], Iterable[Row]]


def _by_site(column: Callable[[Verdict], Iterable[str]]) -> Rows:
    return lambda analysis: (
        (verdict.site.number, item) for verdict in analysis.verdicts for item in column(verdict)
    )


def _names(nodes: Iterable[Node]) -> Iterator[str]:
    """The nodes of the input facts, and the ports of cells. The solver's others have no name."""
    for node in nodes:
        if isinstance(node, str):
            yield node
        elif isinstance(node, CellPort):
            yield f"{node.way} {node.cell.name}"


def _causes(analysis: Analysis) -> Iterator[Row]:
    for verdict in analysis.verdicts:
        for slot, causes in verdict.causes.items():
            yield from ((verdict.site.number, slot.name, cause) for cause in causes)


def _points_to(analysis: Analysis) -> Iterator[Row]:
    for frame in analysis.memory.frames.values():
        for node in _names(frame.pointees):
            yield from ((node, target.name, *at) for target, at in frame.pointees[node])


RELATIONS: dict[str, Rows] = {
    "demoted": _by_site(lambda verdict: (slot.name for slot in verdict.demoted())),
    "kept_for": _causes,
    "kept": lambda analysis: (row[:2] for row in _causes(analysis)),
    "unsettled": lambda analysis: [()] if analysis.is_unsettled() else [],
    "reason": reasons,
    "warning": warnings,
    "finding": lambda _: [],
    "past_bound": lambda analysis: analysis.program.past_bounds,
    "points_to": _points_to,
    "target_of": lambda analysis: (
        (op.number, name) for op, names in analysis.memory.targets.items() for name in names
    ),
    "varied": _by_site(lambda verdict: _names(listing.varied(verdict))),
    "useful": _by_site(lambda verdict: _names(listing.useful(verdict))),
    "active": _by_site(lambda verdict: _names(listing.active_nodes(verdict))),
    "active_object": _by_site(lambda verdict: (o.name for o in listing.active_objects(verdict))),
    "active_op": lambda analysis: ((op.number,) for op in listing.active_ops(analysis)),
}
