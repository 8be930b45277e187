"""The user's own files as rows, with each mention of an analyzed variable picked out."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from pydatalog_ir.explain.page.listing import Listing
from pydatalog_ir.explain.subjects import definition
from pydatalog_ir.ir import Op, Value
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
    origins = {op: origin for op in listing.shown if (origin := debug.origin(op))}
    functions: defaultdict[tuple[str, int], dict[Op, None]] = defaultdict(dict)
    for op, origin in origins.items():
        functions[origin.file, origin.line][listing.homes[op]] = None
    variables: defaultdict[tuple[Op, str], list[tuple[int, int]]] = defaultdict(list)
    for number, value in enumerate(values, first):
        if variable := debug.variable(value):
            op = definition(value)
            line = origins[op].line if op in origins else 0
            variables[listing.homes[op], variable].append((line, number))
    for held in variables.values():
        held.sort()
    starts, names = {}, {name for _, name in variables}
    for file, op in {origin.file: op for op, origin in origins.items()}.items():
        if debug.is_own(op) and (lines := debug.lines(file)):
            starts[file] = len(data["source"])
            data["source"] += [[0, file], *_rows(file, lines, functions, variables, names)]

    @cache
    def place(file: str, line: int, symbol: str | None) -> tuple[str, int]:
        name = f" {debug.symbol(f'@{symbol}')}" if symbol else ""
        listed = file in starts and line <= len(debug.lines(file))
        return f"{file}:{line}{name}", starts[file] + line if listed else -1

    for op, at in origins.items():
        data["places"].setdefault(listing.row_of(op), place(at.file, at.line, op.form.defines))


def _rows(
    file: str,
    lines: Sequence[str],
    functions: Mapping[tuple[str, int], dict[Op, None]],
    variables: Mapping[tuple[Op, str], list[tuple[int, int]]],
    names: Container[str],
) -> Iterator[list[Any]]:
    """A name stands for the last value that had it. A line with no op goes with those above it."""
    owners: dict[Op, None] = {}
    last = 0
    for number, line in enumerate(lines, 1):
        if (file, number) in functions:
            owners, last = functions[file, number], number
        row: list[Any] = [number]
        text, done = line.rstrip("\r")[:_WIDTH], 0
        words = _WORD.finditer(text) if number - last < _HEADER_LINES else ()
        for word in [word for word in words if word[1] in names]:
            lists = (variables.get((owner, word[1])) for owner in owners)
            held = [own[max(bisect_left(own, (number + 1, 0)) - 1, 0)] for own in lists if own]
            if held:
                _, value = max((each for each in held if each[0] <= number), default=min(held))
                row += [text[done : word.start()], [word[1], value]]
                done = word.end()
        yield [*row, text[done:]]
