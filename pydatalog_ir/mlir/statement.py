"""The text of one op while it is being read: its names, and what lies between them."""

from __future__ import annotations

import re
from typing import Any

from xdsl.ir import Region

from pydatalog_ir import limits
from pydatalog_ir.errors import Malformed
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.names import RESULT_GROUP
from pydatalog_ir.mlir.scanner import REGION_START, RESULTS, Scanner
from pydatalog_ir.mlir.syntax import COMMENT, REGION, STRING, SUFFIX, VALUE

Pieces = set[tuple[Any, ...]]
"""The lines, without their names, that were found to end an op or to open a region."""

NAME = re.compile(rf"({VALUE}|\^{SUFFIX})")
NEXT_OP = rf'[ \t]*+(?:{RESULTS} = [a-z"]|[}}^]|"?[a-z]++\.[a-z]|return\b)'
"""The start of a line that cannot continue the op on the line before."""

_NEXT_OP = re.compile(NEXT_OP)
_NAME_OR_TEXT = re.compile(rf"{STRING}|{COMMENT}|({VALUE}|\^{SUFFIX})")
_REST_OF_LINE = re.compile(r'([^\r\n"/]*+)\r?\n')
_LEADING = re.compile(r'[\w ]*+(@[\w$.\-]++|@"[\w$.\-]++")(?!::)|[ (](-?\d+\.\d+(?:[eE][-+]\d+)?)')


class Statement:
    """An op whose text is being read."""

    def __init__(self, scanner: Scanner, results: str) -> None:
        self.scanner = scanner
        self.results = RESULT_GROUP.findall(syntax.blank_comments(results)) if results else []
        self.literals = [""]
        """The text between the names."""
        self.names: list[str] = []
        self.bound: set[int] = set()
        self.regions: list[Region] = []
        self.spans: list[tuple[int, int]] = []
        self.leading: tuple[str, str] | None = None
        """A placeholder in `literals`, and the symbol or the float after the op's name that it
        stands for. So calls of different functions read alike, and so do constants."""

    def advance(self, position: int, seen: Pieces) -> tuple[int, bool]:
        """Take in the text up to the next region or the op's end, as `Scanner.advance` does.

        A line that reads like an earlier one, up to its names, is not scanned again.
        """
        scanner, text = self.scanner, self.scanner.source.text
        key = None
        if not scanner.open and (line := _REST_OF_LINE.match(text, position)):
            opens = line[1].endswith("{")
            end = line.end(1) - opens
            if REGION_START.match(text, end) if opens else _NEXT_OP.match(text, line.end()):
                parts = NAME.split(self._with_placeholder(text[position:end]))
                key = (scanner.name, scanner.previous, opens, *parts[::2])
                if key in seen:
                    self._add_parts(parts)
                    scanner.previous = "}"
                    return end, opens
        stop, region = scanner.advance(position)
        piece = text[position:stop]
        if REGION in piece:
            raise scanner.source.error(position + piece.index(REGION), "unexpected NUL character")
        if key and (stop, region) == (end, opens) and not scanner.open:
            seen.add(key)
        self.add_text(self._with_placeholder(piece))
        return stop, region

    def _with_placeholder(self, text: str) -> str:
        found = not self.names and self.literals == [""] and _LEADING.match(text)
        if not found:
            return text
        placeholder, word = self.leading = ("@_", found[1]) if found[1] else ("0.0", found[2])
        return text.replace(word, placeholder, 1)

    def add_text(self, text: str) -> None:
        if '"' in text or "//" in text:
            parts, kept = [], 0
            for match in _NAME_OR_TEXT.finditer(text := syntax.blank_comments(text)):
                if match[1]:
                    parts += [text[kept : match.start()], match[1]]
                    kept = match.end()
            parts.append(text[kept:])
        else:
            parts = NAME.split(text)
        self._add_parts(parts)

    def _add_parts(self, parts: list[str]) -> None:
        self.literals[-1] += parts[0]
        self.literals += parts[2::2]
        self.names += parts[1::2]
        if len(self.names) > limits.VALUES_PER_OP:
            raise Malformed(f"this op names more than the limit of {limits.VALUES_PER_OP} values")

    def numbered(self) -> str:
        pieces = (
            f"{name[0]}{index}{literal}"
            for index, (name, literal) in enumerate(zip(self.names, self.literals[1:], strict=True))
        )
        return self.literals[0] + "".join(pieces)

    def take_location(self) -> str:
        last = self.literals[-1]
        if not last.endswith(")") or "loc(" not in last:
            return ""
        text = self.numbered()
        match = re.search(r"(?<!\s)\s*+\bloc\(( *)\)$", syntax.outline(text))
        if not match:
            return ""
        self.literals[-1] = last[: len(last) - len(match[0])]
        return text[slice(*match.span(1))]
