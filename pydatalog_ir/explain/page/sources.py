"""The user's own files as rows, with each mention of an analyzed variable picked out."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydatalog_ir.explain.page.listing import Listing
from pydatalog_ir.explain.subjects import definition
from pydatalog_ir.reader import TextOp, Value
from pydatalog_ir.report.debuginfo import DebugInfo

_WIDTH = 600
_WORD = re.compile(r'"(?:\\.|[^"\\])*"|//.*|(?<![\w.>])([^\W\d]\w*)')
_HEADER_LINES = 12


def add_source(
    data: dict[str, Any], listing: Listing, debug: DebugInfo, values: Sequence[Value], first: int
) -> None:
    """Adds to `source` the files that the ops come from, and to `places` where each row is in them.

    `first` is the number of the first of `values`.
    """
    if not debug.has_places:
        return
    shown = (op for op in listing.homes if not op.name.startswith("llvm.intr.dbg."))
    origins = {op: origin for op in shown if (origin := debug.origin(op))}
    functions: defaultdict[tuple[str, int], dict[TextOp, None]] = defaultdict(dict)
    for op, origin in origins.items():
        functions[origin.file, origin.line][listing.homes[op]] = None
    variables: defaultdict[tuple[TextOp, str], list[tuple[int, int]]] = defaultdict(list)
    for number, value in enumerate(values, first):
        op = definition(value)
        line = origins[op].line if op in origins else 0
        variables[listing.homes[op], debug.name(value)].append((line, number))
    for held in variables.values():
        held.sort()
    starts = {}
    for file in dict.fromkeys(origin.file for op, origin in origins.items() if debug.is_own(op)):
        if lines := debug.lines(file):
            starts[file] = len(data["source"])
            data["source"] += [[0, file], *_rows(file, lines, functions, variables)]
    for op, origin in origins.items():
        name = f" {debug.symbol(f'@{op.form.defines}')}" if op.form.defines else ""
        listed = origin.file in starts and origin.line <= len(debug.lines(origin.file))
        row = starts[origin.file] + origin.line if listed else -1
        data["places"].setdefault(listing.row_of(op), [f"{origin.file}:{origin.line}{name}", row])


def _rows(
    file: str,
    lines: Sequence[str],
    functions: Mapping[tuple[str, int], dict[TextOp, None]],
    variables: Mapping[tuple[TextOp, str], list[tuple[int, int]]],
) -> Iterator[list[Any]]:
    """A name stands for the last value that had it. A line with no op goes with those above it."""
    owners: dict[TextOp, None] = {}
    last = 0
    for number, line in enumerate(lines, 1):
        if (file, number) in functions:
            owners, last = functions[file, number], number
        row: list[Any] = [number]
        text, done = line.rstrip("\r")[:_WIDTH], 0
        for word in _WORD.finditer(text) if number - last < _HEADER_LINES else ():
            lists = (variables.get((owner, word[1])) for owner in owners)
            held = [own[max(bisect_left(own, (number + 1, 0)) - 1, 0)] for own in lists if own]
            if held:
                _, value = max((each for each in held if each[0] <= number), default=min(held))
                row += [text[done : word.start()], [word[1], value]]
                done = word.end()
        yield [*row, text[done:]]
