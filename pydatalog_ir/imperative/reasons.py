"""Why a slot is demoted, in a few words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.order import CellPort
from pydatalog_ir.imperative.values import conversions
from pydatalog_ir.imperative.verdicts import Analysis
from pydatalog_ir.imperative.warnings import subject

_CUTS = {
    "compared": r".*(cmp|compare|\.is_?finite|\.isnan).*",
    "rounded": r".*[.@](fpto[su]i|(floor|ceil|l*round|l*rint|nearbyint|trunc)[a-z_]*)",
    "printed": r".*(print|puts|putc|fwrite|Output|ostream|_ZNSo).*",
    "used for its size": r".*\.(dim|rank|get_dimension_size)",
    "passed to ignore_derivatives": r"enzyme\.ignore_derivatives",
}
"""The words for an inert op, by its name."""


def reasons(analysis: Analysis) -> Iterator[tuple[int, str, str]]:
    program, derivatives = analysis.program, analysis.derivatives
    fates = defaultdict(set)
    for node, fate in _ends(analysis):
        fates[node].add(fate)
    used: set[Node] = {source for _, _, source, _ in program.rows("passed")}
    used.update(row[-1] for relation in ("operand", "store") for row in program.rows(relation))

    for verdict in analysis.verdicts:
        for slot in verdict.demoted():
            # A pointer is judged by what is read from it.
            reached = derivatives.varied(slot.inputs - program.pointers)
            if slot.side == "ret":
                words = {"depends on no marked argument"}
            elif not (words := {f"only {fate}" for node in reached for fate in fates[node]}):
                consumed = any(
                    node in used or derivatives.graph.after[node] for node in slot.inputs
                )
                words = {"reaches no output" if consumed else "never used"}
            yield from ((verdict.site.number, slot.name, text) for text in words)


def _ends(analysis: Analysis) -> Iterator[tuple[Node, str]]:
    """Where a derivative can stop, and what stops it."""
    program = analysis.program
    for op in program.ops.values():
        if op.block.live and program.follows(op.name, "inert"):
            for fate, pattern in _CUTS.items():
                if re.fullmatch(pattern, op.name):
                    yield from ((node, fate) for node in op.inputs())
        for source, target in conversions(program, op):
            if source not in program.bits and target in program.bits:
                yield source, "rounded"
        if program.models.lists(op.name, "selects", "two_way"):
            yield from ((node, "used as a condition") for node in op.inputs(0))
    yield from ((index, "used as an index") for _, _, index, _ in program.rows("index"))
    for verdict in analysis.verdicts:
        frame = verdict.site.frame
        for slot in verdict.site.slots:
            yield from ((port, "returned in const results") for port in slot.ports)
        for owner in filter(subject, frame.objects.values()):
            for cell in frame.published(owner):
                yield CellPort("out", cell), "written to const memory"
