"""The input as its user sees it: a text, and places in that."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pydatalog_ir.errors import InputError

if TYPE_CHECKING:
    from pydatalog_ir.ir.module import Module
    from pydatalog_ir.ir.ops import Value

Origin = tuple[str, int, int]
"""A file, a line and a column of the program that a module was compiled from."""


class Focus(NamedTuple):
    """What will be asked of a module, so that the rest of it need not be read."""

    functions: Sequence[str] = ()
    """The user has named these."""
    callers: bool = False
    """The code around the sites is needed too."""
    alone: bool = False
    """Nothing is needed but the named functions, not even the sites."""


class Asked(NamedTuple):
    """What Julia or Rust asks of Enzyme, in its own words, and where."""

    result_type: str
    types: Sequence[str]
    mode: str = ""
    annotations: Sequence[str] = ()
    result: str = ""
    """Its annotation, unless Enzyme is to guess that."""
    runtime_activity: bool = False
    shadows: Sequence[str] = ()
    """For each slot, the words of `shadow_is` in rules/schema/facts.dl."""
    place: Origin | None = None


class Member(NamedTuple):
    """A float in memory."""

    name: str
    offset: int
    size: int


class Cut(NamedTuple):
    """By name, what `tune` needs to know of a module whose sites' callers are read only in part."""

    unfollowed: set[str]
    """These are in the module for another reason, and their callers may be missing."""
    exposed: set[str]
    """Code that is not followed uses these."""


class Text:
    """It starts on line `first_line` of the file called `name`."""

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line

    def offset(self, position: int) -> int:
        """The character that a position stands for. Position 0 is the start of the text."""
        return position

    @cached_property
    def _line_starts(self) -> list[int]:
        ends = re.finditer("\r\n?|\n" if "\r" in self.text else "\n", self.text)
        return [0, *map(re.Match.end, ends)]

    def place(self, position: int) -> tuple[int, int]:
        """The line and the column."""
        index = bisect_right(self._line_starts, offset := self.offset(position)) - 1
        return self.first_line + index, offset - self._line_starts[index] + 1

    def line_numbers(self, offsets: Iterable[int]) -> list[int]:
        starts, before = self._line_starts, self.first_line - 1
        return [before + bisect_right(starts, offset) for offset in offsets]

    def line_at(self, position: int) -> str:
        """The whole line."""
        following = bisect_right(self._line_starts, self.offset(position))
        start, *end = self._line_starts[following - 1 : following + 1]
        return self.text[start : end[0] if end else None].rstrip("\r\n")

    def error(self, position: int, message: str, help: str = "") -> InputError:
        return InputError(message, self.name, *self.place(position), help=help)


class Source(Text, ABC):
    """The text of one module. `mlir/` and `llvm/` each implement this and `Module`."""

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        super().__init__(text, name, first_line)
        self.language = ""
        """Is "julia" or "compiled" if the user gave source code, and has never seen this text."""
        self.roots: Sequence[str] = ()
        """The symbols of the function that the user named, if a front end has looked it up.

        There is one for each configuration of the program.
        """
        self.asked: list[Asked] = []
        """What is asked of each of the `roots` or, in Julia, of each public function."""
        self.source_root: Path | None = None
        """Where else to look for the files that its debug info names."""
        self.arguments = name, ""
        """What asks for this module on a command line: before a command's own words, and after."""

    @abstractmethod
    def read(self) -> Module:
        """A new copy of the IR."""

    @abstractmethod
    def name_of(self, value: Value) -> str:
        """A value's name in the text. A value that has none there is `%_`."""

    @abstractmethod
    def plain(self, line: str) -> str:
        """A line of the text without its references to debug info."""

    @property
    @abstractmethod
    def directories(self) -> Mapping[str, str]:
        """Where the compiler ran, for each file that the debug info names."""

    @abstractmethod
    def origin_at(self, position: int) -> Origin | None:
        """Where the op at this position came from, even if the module cannot be read."""

    def split(self) -> Sequence[Source]:
        """The modules of a file that holds several. Joined, they give the text back."""
        return [self]

    def remarks(self) -> list[str]:
        """What a report should say about how the input was read."""
        return []

    def require_writable(self) -> None:
        """Raises an error if the text is of no use to a build."""

    def encode(self, text: str) -> bytes:
        """A new version of the text, in the form that the user's file had."""
        return text.encode()

    def error(self, position: int, message: str, help: str = "") -> InputError:
        if not self.language:
            return super().error(position, message, help)
        # The user has never seen this text, so the place is that of the line's debug info.
        file, line, column = (position and self.origin_at(position)) or (self.name, 1, 1)
        return InputError(
            message, file.removeprefix(f"{Path.cwd()}/"), line, column or 1, help=help
        )
