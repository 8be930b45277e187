"""Gives the imported text back what it lost: lines, names of values, and Enzyme's marks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pydatalog_ir.llvm.assembly import NAME, Assembly, Definition
from pydatalog_ir.llvm.marks import marks_of
from pydatalog_ir.llvm.prepare import TAG
from pydatalog_ir.reader import syntax

_ALIAS = re.compile(r"#\w+")
_TAG = re.compile(rf'loc\("{TAG}":(\d+):(\d+)\)')
_LOCATION = re.compile(
    r"loc\((?:(#\w+)|fused<#\w+>\[(#\w+)\]|callsite\((#\w+) at (#\w+)\))\)(?=$|[,)])"
)
_SYMBOL = re.compile(rf"  llvm\.(?:func|mlir\.(?:global|alias|ifunc)) [^@]*({syntax.SYMBOL})")
_VALUE = re.compile(rf"{syntax.STRING}|%\w+")
_RESULT = re.compile(r"\s*(%\d+) = ")
_PARAMETER = re.compile(rf"\s%({NAME})\s*$")
_NOT_IN_NAMES = re.compile(r"[^-\w.]+", re.ASCII)


class Line(NamedTuple):
    text: str
    origin: int
    """The offset in the assembly of what it came from."""


def restored(imported: str, assembly: Assembly) -> list[Line]:
    lines = imported.split("\n")
    tags = _Tags(lines)
    marks = marks_of(assembly)
    found: list[Line] = []
    for definition, group in groupby(_owned(lines, assembly), lambda pair: pair[0]):
        own = [line for _, line in group]
        if definition is None:
            found += [Line(line, 0) for line in own if line.partition(" ")[0] not in tags.aliases]
            continue
        if definition.name in marks:
            own[0] = _marked(own[0], marks[definition.name])
        found += _definition(own, definition, assembly, tags)
    return found


class _Tags:
    """The locations that `prepare` added."""

    def __init__(self, lines: list[str]) -> None:
        self.aliases: set[str] = set()
        self._tags: dict[str, tuple[int, str]] = {}
        for line in lines:
            if not line.startswith("#"):
                continue
            alias, _, value = line.partition(" = ")
            if f'"{TAG}"' in value or not self.aliases.isdisjoint(_ALIAS.findall(value)):
                self.aliases.add(alias)
                if tag := _TAG.match(value):
                    self._tags[alias] = int(tag[1]), "unknown" if tag[2] == "1" else ""
                elif (location := _LOCATION.match(value)) and (found := self.read(location)):
                    self._tags[alias] = found

    def read(self, location: re.Match[str]) -> tuple[int, str] | None:
        """The line of the assembly and the real location, if this is a tag."""
        tag = self._tags.get(location[1] or location[2] or location[3])
        return tag and (tag[0], tag[1] or location[4] or "")


def _owned(lines: list[str], assembly: Assembly) -> Iterator[tuple[Definition | None, str]]:
    """Each line, with the function or the global that it is part of."""
    owner = None
    for line in lines:
        if not line.startswith(("   ", "  ^", "  }")):
            symbol = _SYMBOL.match(line)
            owner = assembly.definitions.get(syntax.unquote(symbol[1])) if symbol else None
        yield owner, line


def _marked(header: str, marks: dict[str, str]) -> str:
    written = ", ".join(f"{key} = {value}" if value else key for key, value in marks.items())
    flat = syntax.outline(header.removesuffix(" {"))
    if (brace := flat.find("{")) >= 0:
        return f"{header[: brace + 1]}{written}, {header[brace + 1 :]}"
    end = len(flat) if header.endswith(" {") else flat.rfind(" loc(")
    return f"{header[:end]} attributes {{{written}}}{header[end:]}"


def _definition(
    lines: list[str], definition: Definition, assembly: Assembly, tags: _Tags
) -> list[Line]:
    instructions = {assembly.source.place(i.start)[0]: i for i in definition.instructions}
    values = {}
    """The value that stands for each name of the assembly."""
    for position, span in enumerate(definition.parameters):
        if name := _PARAMETER.search(assembly.code, *span):
            values[assembly.written(name, 1)] = f"%arg{position}"
    found = []
    for line in lines:
        origin, pieces, done = definition.start, [], 0
        for location in _LOCATION.finditer(line):
            if (tag := tags.read(location)) and (instruction := instructions.get(tag[0])):
                before = line[done : location.start()]
                pieces += [before, f"loc({tag[1]})"]
                origin, done = origin if done else instruction.start, location.end()
                if line.startswith("  ^"):
                    values[instruction.result] = before[before.rfind("%") :].partition(":")[0]
                elif result := _RESULT.match(line):
                    values[instruction.result] = result[1]
        found.append(Line("".join(pieces) + line[done:], origin))
    spelled = {_NOT_IN_NAMES.sub("_", name.strip('"')): value for name, value in values.items()}
    names = {value: f"%{name}" for name, value in spelled.items() if name}

    def renamed(match: re.Match[str]) -> str:
        return match[0] if match[0][0] == '"' else names.get(match[0]) or f"%${match[0][1:]}"

    # An op's location ends its last line. A constant has none, and takes its function's place.
    for index in range(len(found) - 2, 0, -1):
        text, origin = found[index]
        if origin == definition.start and " loc(" not in text:
            found[index] = Line(text, found[index + 1].origin)
    return [Line(_VALUE.sub(renamed, text), origin) for text, origin in found]
