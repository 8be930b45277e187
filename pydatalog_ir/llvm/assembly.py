"""Where the globals, functions and instructions are in LLVM assembly. LLVM's parser checks it."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pydatalog_ir.reader import Source

NAME = r'(?:"[^"]*+"|[-\w$.]++)'
GLOBAL = re.compile(rf"@({NAME})")

_STRING_OR_COMMENT = re.compile(r'"[^"]*+"|;[^\n]*+')
_DEFINITION = re.compile(
    rf"^[ \t]*+(?:(define|declare)\b[^@]*+@({NAME})\s*\(|@({NAME})\s*=)", re.MULTILINE
)
_TOP_LEVEL = re.compile(
    rf"^[ \t]*+(?:(?:define|declare|attributes)\b|[@%!$]{NAME}\s*=)|\Z", re.MULTILINE
)
_WITHOUT_RESULT = (
    "atomicrmw|br|call|callbr|catchret|cleanupret|cmpxchg|fence|indirectbr|invoke|load|musttail"
    "|notail|resume|ret|store|switch|tail|unreachable"
)
_STATEMENT = re.compile(
    rf"[\n{{:](?P<indent>[ \t]*+)(?:(?P<other>{NAME}(?=:)|#dbg_|uselistorder\b)"
    rf"|%{NAME}\s*=|(?:{_WITHOUT_RESULT})\b)"
)
_RESULT = re.compile(rf"%({NAME})")
_NODE = re.compile(r"\n[ \t]*+!(\d{1,10})\s*+=\s*+([^\r\n]*+)")
_REFERENCE = re.compile(r"!(\d{1,10})")
_NODES = re.compile(rf"\n[ \t]*+!{NAME}\s*+=")
_OTHER_LINE = re.compile(
    r"\n[ \t]*+(?:(?:define|declare|attributes|target|source_filename|module|uselistorder)\b"
    rf"|[@%$^]{NAME}\s*=)"
)
_PARAMETER = re.compile(rf"\s%({NAME})\s*$")
_GROUP = re.compile(r"\n[ \t]*+attributes\s+(#\d+)[^\n]*")
_BRACKET = re.compile(r"[(\[{<]|([)\]}>])|(,)")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|\\)")


class Instruction(NamedTuple):
    start: int
    end: int
    result: str
    """Its name, without the `%`; empty if it has none."""


class Definition(NamedTuple):
    """A function, with or without a body, or a global."""

    name: str
    start: int
    header_end: int
    parameters: list[tuple[int, int]]
    instructions: Sequence[int] = ()
    """Where each starts."""
    ends: Sequence[int] = ()

    @property
    def end(self) -> int:
        return self.ends[-1] if self.ends else self.header_end


def unquote(name: str) -> str:
    """The content of a name or a string, as the reader will give it."""
    if "\\" not in name:
        return name[1:-1] if name.startswith('"') else name
    plain = _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1][1:] else m[1], name.encode())
    return (plain[1:-1] if name.startswith('"') else plain).decode(errors="backslashreplace")


def escaped(text: str) -> str:
    """A string, or a name after its sigil."""
    plain = (
        chr(b) if 32 <= b < 127 and chr(b) not in '"\\' else f"\\{b:02X}" for b in text.encode()
    )
    return f'"{"".join(plain)}"'


class Assembly:
    def __init__(self, source: Source, left_out: Sequence[tuple[int, int]] = ()) -> None:
        """`left_out` has the spans of whole definitions, in order."""
        self.source, self.text = source, source.text
        self.left_out = sorted((*left_out, *_node_spans(self.text)))
        """Those, and the lines that define metadata."""
        pieces, done = [], 0
        for start, end in (*self.left_out, (len(self.text),) * 2):
            pieces += [_STRING_OR_COMMENT.sub(_blanked, self.text[done:start]), " " * (end - start)]
            done = end
        self.code = "".join(pieces)
        """The text, with `_` within strings, and spaces for comments and for what is left out."""
        self.definitions = {found.name: found for found in self._definitions()}

    @cached_property
    def nodes(self) -> dict[int, str]:
        """The text of each numbered metadata node."""
        return {int(number): text for number, text in _NODE.findall(self.text)}

    @cached_property
    def _in_order(self) -> tuple[list[int], list[Definition]]:
        found = sorted(self.definitions.values(), key=lambda each: each.start)
        return [each.start for each in found], found

    def at(self, offset: int) -> tuple[Definition, Instruction]:
        """The definition around an offset, and the instruction there, or else its header."""
        starts, definitions = self._in_order
        own = definitions[bisect_right(starts, offset) - 1]
        if not (count := bisect_right(own.instructions, offset)):
            return own, Instruction(own.start, own.header_end, "")
        start = own.instructions[count - 1]
        return own, Instruction(start, own.ends[count - 1], self.result(start))

    def result(self, start: int) -> str:
        """The name that the instruction here gives its value."""
        found = _RESULT.match(self.text, start)
        return found[1] if found else ""

    def node(self, written: str) -> str:
        """The text of a node that is written out, or is a reference such as `!12`."""
        number = _REFERENCE.fullmatch(written)
        return self.nodes.get(int(number[1]), "") if number else written

    @cached_property
    def groups(self) -> dict[str, tuple[int, int]]:
        """The line of each attribute group, by its `#number`."""
        return {match[1]: match.span() for match in _GROUP.finditer(self.code)}

    def groups_with(self, word: str) -> set[str]:
        return {name for name, span in self.groups.items() if self.text.find(word, *span) >= 0}

    def parameter_names(self, function: Definition) -> list[str]:
        """Without the `%`; empty for one that has none."""
        found = (_PARAMETER.search(self.code, *span) for span in function.parameters)
        return [self.written(name, 1) if name else "" for name in found]

    def written(self, match: re.Match[str], group: int | str) -> str:
        """The text of a group that matched in `code`."""
        return self.text[slice(*match.span(group))]

    def _definitions(self) -> Iterator[Definition]:
        position = 0
        while match := _DEFINITION.search(self.code, position):
            name = unquote(self.written(match, 2 if match[1] else 3))
            start = match.end() - len(match[0].lstrip())
            parameters, position = self._items(match.end()) if match[1] else ([], match.end())
            if match[1] == "define" and (opener := self.code.find("{", position)) >= 0:
                position = self._closer(opener)
                yield Definition(name, start, opener, parameters, *self._body(opener, position))
            else:
                following = _TOP_LEVEL.search(self.code, position)
                assert following
                yield Definition(name, start, following.start(), parameters)

    def _items(self, start: int) -> tuple[list[tuple[int, int]], int]:
        """The items of the list that starts here, and where it ends."""
        found, depth = [], 0
        for match in _BRACKET.finditer(self.code, start):
            if depth == 0 and match.lastindex:
                found.append((start, match.start()))
                start = match.end()
                if match[1]:
                    return found, start
            elif not match[2]:
                depth += -1 if match[1] else 1
        return found, len(self.code)

    def _closer(self, opener: int) -> int:
        depth, position = 0, opener
        while (closer := self.code.find("}", position)) >= 0:
            if not (depth := depth + self.code.count("{", position, closer) - 1):
                return closer
            position = closer + 1
        return len(self.code)

    def _body(self, start: int, end: int) -> tuple[Sequence[int], Sequence[int]]:
        """An instruction runs until the next statement, which may be several lines on."""
        code, starts, ends, within = self.code, array("i"), array("i"), False
        for match in _STATEMENT.finditer(code, start, end):
            if within:
                ends.append(match.start())
            if within := match.lastgroup != "other":
                starts.append(match.end(1))
        ends.extend([end] * within)
        for at, last in enumerate(ends):
            if code[last - 1].isspace():
                ends[at] = starts[at] + len(code[starts[at] : last].rstrip())
        return starts, ends


def _node_spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while first := _NODES.search(text, end):
        other = _OTHER_LINE.search(text, first.end())
        yield first.start() + 1, (end := other.start() if other else len(text))


def _blanked(match: re.Match[str]) -> str:
    size = len(match[0])
    return " " * size if match[0][0] == ";" else f'"{"_" * (size - 2)}"'
