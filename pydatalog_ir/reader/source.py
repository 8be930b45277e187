"""A module's text, and places in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pydatalog_ir.errors import InputError

_SPLIT_MARKER = re.compile(r"^[ \t]*// -----(?!-).*\n?", re.MULTILINE)
_LOCATION = re.compile(r'loc\("([^"]+)":([1-9]\d*):')


class Focus(NamedTuple):
    """What will be asked of a module, so that the rest of it need not be read."""

    function: str | None = None
    """The user has named this function."""
    callers: bool = False
    """The code around the sites is needed too."""


class Source:
    """The text of one module. It starts on line `first_line` of the file called `name`."""

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line
        self.language = ""
        """Is "julia" or "compiled" if the user gave source code, and has never seen this text."""
        self.simplified = False
        """LLVM has promoted the variables of `original`, and inlined its small functions."""
        self.root: str | None = None
        """The symbol of the function that the user named, if a front end has looked it up."""
        self.source_root: Path | None = None
        """Where else to look for the files that its debug info names."""
        self.arguments = name, ""
        """What asks for this module on a command line: before a command's own words, and after."""

    @property
    def original(self) -> str:
        """What the user gave, of which `text` may be a translation."""
        return self.text

    def parameter_names(self, function: str) -> list[str]:
        """What `original` says of a function's parameters, and `text` does not."""
        return []

    def variable(self, function: str, value: str) -> str:
        """The variable that `original` says a value is in."""
        return ""

    def location(self, offset: int) -> str:
        """What `original` says of where the op here came from. Ops that share it share places."""
        return ""

    def compiled_from(self, offset: int) -> Iterator[tuple[str, int, int]]:
        """The files, lines and columns that `original` gives the op here, innermost first."""
        return iter(())

    def encode(self, text: str) -> bytes:
        """A new version of `original`, in the form that the user's file had."""
        return text.encode()

    @cached_property
    def _line_starts(self) -> list[int]:
        ends = re.finditer("\r\n?|\n" if "\r" in self.text else "\n", self.text)
        return [0, *map(re.Match.end, ends)]

    def place(self, offset: int) -> tuple[int, int]:
        """The line and column of a character."""
        index = bisect_right(self._line_starts, offset) - 1
        return self.first_line + index, offset - self._line_starts[index] + 1

    def lines(self, offsets: Iterable[int]) -> list[int]:
        """The line that `place` gives for each."""
        starts, before = self._line_starts, self.first_line - 1
        return [before + bisect_right(starts, offset) for offset in offsets]

    def line_at(self, offset: int) -> str:
        """The whole line that holds a character."""
        following = bisect_right(self._line_starts, offset)
        start, *end = self._line_starts[following - 1 : following + 1]
        return self.text[start : end[0] if end else None].rstrip("\r\n")

    def error(self, offset: int, message: str, help: str = "") -> InputError:
        if not self.language:
            return InputError(message, self.name, *self.place(offset), help=help)
        # The user has never seen this text, so the place is that of the line's debug info.
        places = [*self.compiled_from(offset)]
        if offset and (found := _LOCATION.search(self.text, offset)):
            places.append((found[1], int(found[2]), 0))
        for file, line, column in places:
            file = file.removeprefix(f"{Path.cwd()}/")
            return InputError(message, file, line, column or 1, help=help)
        return InputError(message, self.name, help=help)

    def split(self) -> list[Source]:
        """The pieces between `// -----` lines. Joined, they give the text back."""
        cuts = [0, *(match.end() for match in _SPLIT_MARKER.finditer(self.text)), len(self.text)]
        return [
            Source(self.text[start:end], self.name, self.place(start)[0])
            for start, end in pairwise(cuts)
        ]
