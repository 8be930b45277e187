"""The user's own files as rows, with each mention of an analyzed variable picked out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePath
from typing import Any

from pydatalog_ir.explain.page.listing import Listing
from pydatalog_ir.explain.subjects import contents, definition
from pydatalog_ir.ir import Op, Value
from pydatalog_ir.report.debuginfo import DebugInfo

_WIDTH = 600
_WORD = re.compile(r"(?<![\w.>])[^\W\d]\w*")
_STRING = r'"(?:\\.|[^"\\\n])*"'
_C_COMMENT = r"//.*|/\*[\s\S]*?\*/"
_COMMENTS = {"f": "!.*", "j": r"#=[\s\S]*?=#|#.*", "p": "#.*"}
"""By the first letter of the suffix: Fortran, Julia and Python."""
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
    starts, variables = {}, _Variables(listing, debug, values, first)
    for file, op in {origin.file: op for op, origin in origins.items()}.items():
        if debug.is_own(op) and (lines := debug.lines(file)):
            starts[file] = len(data["source"])
            data["source"] += [[0, file], *_rows(file, lines, variables)]

    @cache
    def place(file: str, line: int, symbol: str | None) -> tuple[str, int]:
        name = f" {debug.symbol(f'@{symbol}')}" if symbol else ""
        listed = file in starts and line <= len(debug.lines(file))
        return f"{file}:{line}{name}", starts[file] + line if listed else -1

    for op, at in origins.items():
        data["places"].setdefault(listing.row_of(op), place(at.file, at.line, op.form.defines))


class _Variables:
    """A scope is one function of the source, as it is inlined at one place."""

    def __init__(self, listing: Listing, debug: DebugInfo, values: Sequence[Value], first: int):
        self.scopes: defaultdict[tuple[str, int], set[object]] = defaultdict(set)
        """Those that have code on a line."""
        for op in listing.shown:
            for place, scope in debug.scopes(op, listing.homes[op]):
                self.scopes[place.file, place.line].add(scope)
        self._held: defaultdict[tuple[object, str], list[tuple[int, int]]] = defaultdict(list)
        numbers = {id(value): number for number, value in enumerate(values, first)}

        def line(op: Op, home: Op, scope: object) -> int:
            return next((at.line for at, own in debug.scopes(op, home) if own == scope), 0)

        for value in values:
            home = listing.homes[definition(value)]
            for name, scope in debug.module.variables(value, home):
                for op, held in contents(value):
                    if id(held) in numbers:
                        self._held[scope, name].append((line(op, home, scope), numbers[id(held)]))
        self.names = {name for _, name in self._held}

    def values(self, name: str, scopes: set[object], line: int) -> list[int]:
        """In each scope, those that have the name on this line, or else last before it."""
        found: set[int] = set()
        for held in filter(None, (self._held.get((scope, name)) for scope in scopes)):
            nearest = max((at for at, _ in held if at <= line), default=min(held)[0])
            found.update(value for at, value in held if at == nearest)
        return sorted(found)


def _rows(file: str, lines: Sequence[str], variables: _Variables) -> Iterator[list[Any]]:
    """A line with no op goes with those above it."""
    comment = _COMMENTS.get(PurePath(file).suffix.lower()[1:2], _C_COMMENT)
    blanked = re.sub(f"{_STRING}|{comment}", lambda m: re.sub(".", " ", m[0]), "\n".join(lines))
    scopes: set[object] = set()
    last = 0
    for number, (line, code) in enumerate(zip(lines, blanked.split("\n"), strict=True), 1):
        if (file, number) in variables.scopes:
            scopes, last = variables.scopes[file, number], number
        row: list[Any] = [number]
        text, done = line.rstrip("\r")[:_WIDTH], 0
        words = _WORD.finditer(code, 0, len(text)) if number - last < _HEADER_LINES else ()
        for word in words:
            if word[0] in variables.names and (found := variables.values(word[0], scopes, number)):
                row += [text[done : word.start()], [word[0], *found]]
                done = word.end()
        yield [*row, text[done:]]
