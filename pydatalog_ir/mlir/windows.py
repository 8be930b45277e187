"""Spans of MLIR text that are about to be edited."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydatalog_ir.edits import Edit
from pydatalog_ir.ir import Source
from pydatalog_ir.mlir import syntax


def line_break(source: Source, offset: int) -> str:
    """What starts a new line in the column of `offset`, with the line end that the text has."""
    line_start = offset - source.place(offset)[1] + 1
    indent = re.sub(r"\S", " ", source.text[line_start:offset])
    return (
        next((e for e in ("\r\n", "\r") if source.text.endswith(e, 0, line_start)), "\n") + indent
    )


class Window(NamedTuple):
    """A span of `original`. `code` is the span with its comments and regions blanked."""

    original: str
    start: int
    code: str

    @property
    def end(self) -> int:
        return self.start + len(self.code)

    def part(self, start: int, end: int | None = None) -> Window:
        return Window(self.original, self.start + start, self.code[start:end])

    def items(self) -> list[Window]:
        return [self.part(*span) for span in syntax.item_spans(self.code)]

    def drop_items(self, kept: Sequence[bool]) -> Iterator[Edit]:
        """Remove items of a comma-separated list, each with one comma. Comments stay."""
        items = self.items()
        last_kept = max((index for index, keep in enumerate(kept) if keep), default=0)
        for index, (item, keep) in enumerate(zip(items, kept, strict=True)):
            if keep:
                continue
            yield Edit(item.start, item.end)
            if index != last_kept:
                left = index if index < last_kept else index - 1
                start, end = items[left].end, items[left + 1].start
                if "//" in self.original[start:end]:
                    start = self.start + self.code.index(",", start - self.start)
                    end = start + 1
                yield Edit(start, end)
