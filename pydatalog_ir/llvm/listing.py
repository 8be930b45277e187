"""Finds the lines of symbols and instructions in assembly, since LLVM keeps none of them.

The text is valid, as LLVM has parsed or printed it. It is searched only where a place is asked for.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

NAME = r'(?:"[^"]*+"|[-\w$.]++)'

_STRING_OR_COMMENT = re.compile(r'"[^"]*+"|;[^\n]*+')
_SYMBOL = re.compile(rf"\n[ \t]*+((?:define|declare)\b[^@]*+@({NAME})|@({NAME})\s*=)")
_TOP_LEVEL = re.compile(
    rf"\n[ \t]*+(?:(?:define|declare|attributes)\b|[@!$]{NAME}\s*=|%{NAME}\s*=\s*type\b)"
)
_WITHOUT_RESULT = (
    "atomicrmw|br|call|callbr|catchret|cleanupret|cmpxchg|fence|indirectbr|invoke|load|musttail"
    "|notail|resume|ret|store|switch|tail|unreachable"
)
_STATEMENT = re.compile(
    rf"[\n{{:][ \t]*+(?:(?P<other>{NAME}(?=:)|#dbg_|uselistorder\b|[\w ]*+@llvm\.dbg\.)"
    rf"|(%{NAME}\s*=|(?:{_WITHOUT_RESULT})\b))"
)
_RESULT = re.compile(rf"%{NAME}")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|\\)")


class Definition(NamedTuple):
    """The text of a function or a global."""

    start: int
    end: int
    instructions: Sequence[int]
    """Where each starts. Those that only carry debug info are left out."""


def unquote(name: str) -> str:
    """The content of a name or a string."""
    if "\\" not in name:
        return name[1:-1] if name.startswith('"') else name
    plain = _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1][1:] else m[1], name.encode())
    return (plain[1:-1] if name.startswith('"') else plain).decode(errors="backslashreplace")


def spelled(names: Sequence[str]) -> tuple[str, ...]:
    """The parameters with these names, as the assembly has them. An empty name is a number."""
    numbers = count()

    def quoted(name: str) -> str:
        if re.fullmatch(r"[-A-Za-z$._][-\w$.]*", name, re.ASCII):
            return name
        printable = (
            chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in name.encode()
        )
        return f'"{"".join(printable)}"'

    return tuple(f"%{quoted(name) if name else next(numbers)}" for name in names)


class Listing:
    def __init__(self, text: str) -> None:
        self.text = text
        self.definition = cache(self._definition)

    @cached_property
    def _starts(self) -> dict[str, int]:
        found = _SYMBOL.finditer(f"\n{self.text}")
        return {unquote(match[2] or match[3]): match.start(1) - 1 for match in found}

    def start(self, symbol: str) -> int:
        """A symbol that the parser has made up, as it does for an old intrinsic, has no text."""
        return self._starts.get(symbol, 0)

    def _definition(self, symbol: str) -> Definition:
        if symbol not in self._starts:
            return Definition(0, 0, ())
        following = _TOP_LEVEL.search(self.text, start := self._starts[symbol])
        own = self.text[start : following.start() if following else None]
        code = _STRING_OR_COMMENT.sub(_blanked, own).rstrip()
        statements = _STATEMENT.finditer(code) if code.startswith("define") else ()
        starts = [start + match.start(2) for match in statements if not match[1]]
        return Definition(start, start + len(code), starts)

    def result(self, offset: int) -> str:
        """The name that the instruction here gives its value, or nothing."""
        found = _RESULT.match(self.text, offset)
        return found[0] if found else ""


def _blanked(match: re.Match[str]) -> str:
    size = len(match[0])
    return " " * size if match[0][0] == ";" else f'"{"_" * (size - 2)}"'
