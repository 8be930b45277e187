"""Gives the imported text back what it lost: lines, names of values, and Enzyme's marks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pydatalog_ir.llvm.assembly import Assembly, Definition
from pydatalog_ir.llvm.marks import marks_of
from pydatalog_ir.llvm.prepare import TAG
from pydatalog_ir.reader import syntax

_SCOPE = re.compile(rf'fused<#llvm[^\n]*?>\["{TAG}":'.encode())
_TAG = re.compile(r"\x00(\d+)")
_BLOCK_ARGUMENT = re.compile(r"(%\w+)(: .*?) loc\((.*?)\)(?=, %|\):)")
_UNTAGGED = re.compile(r' loc\((?:unknown|"[^"]*"(?::\d+:\d+)?)\)')
_SYMBOL = re.compile(rf"  llvm\.(?:func|mlir\.(?:global|alias|ifunc)) [^@]*({syntax.SYMBOL})")
_VALUE = re.compile(rf"({syntax.STRING}|%\w+)")
_NOT_IN_NAMES = re.compile(r"[^-\w.]+", re.ASCII)


class Restored(NamedTuple):
    text: str
    origins: list[int]
    """For each line, the offset in the assembly of what it came from."""
    callers: dict[int, list[int]]
    """For a line that was inlined, the offsets of the calls, innermost first."""


def restored(imported: bytes, assembly: Assembly) -> Restored:
    if scope := _SCOPE.search(imported):  # Each tag repeats it, and the printer escapes a zero.
        imported = imported.replace(scope[0], b"\0")
    lines = _UNTAGGED.sub("", imported.decode(errors="replace")).split("\n")
    marks, texts, found = marks_of(assembly), [], Restored("", [], {})
    for definition, group in groupby(_owned(lines, assembly), lambda pair: pair[0]):
        own = [line for _, line in group]
        if definition is None:
            texts += own
            found.origins.extend([0] * len(own))
            continue
        if definition.name in marks:
            own[0] = _marked(own[0], marks[definition.name])
        texts.append(_definition(own, definition, assembly, found))
    return found._replace(text="\n".join(texts))


def spelled(name: str) -> str:
    """A value of the assembly, as the imported text calls it."""
    return "%" + (name if name.isdecimal() else _NOT_IN_NAMES.sub("_", name.strip('"')))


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
    return f"{header[: len(flat)]} attributes {{{written}}}{header[len(flat) :]}"


def _definition(lines: list[str], own: Definition, assembly: Assembly, found: Restored) -> str:
    """The lines with no tags, and with the assembly's names. Their origins are added to `found`."""
    values = {name: f"%arg{n}" for n, name in enumerate(assembly.parameter_names(own))}
    """The value that stands for each name of the assembly."""
    origins = found.origins
    for index, line in enumerate(lines):
        # A constant has no tag, and takes its function's place. So does what LLVM has merged.
        origin, *callers = [int(tag) for tag in _TAG.findall(line) if tag != "0"] or [own.start]
        if line.startswith("  ^"):
            for value, _, location in _BLOCK_ARGUMENT.findall(line):
                if tag := _TAG.match(location):
                    values[assembly.result(int(tag[1]))] = value
            lines[index] = _BLOCK_ARGUMENT.sub(r"\1\2", line)
        elif (zero := line.find("\0")) >= 0:
            lines[index] = line[: line.rfind(" loc(", 0, zero)]
            if callers:
                found.callers[len(origins)] = callers
            elif line.startswith("    %"):
                values[assembly.result(origin)] = line[4 : line.find(" ", 4)]
            for earlier in range(1, index) if line.startswith("    ]") else ():
                origins[-earlier] = origin  # A switch has its tag on its last line.
                if lines[index - earlier].endswith("["):
                    break
        origins.append(origin)
    unique = {spelled(name): value for name, value in values.items() if name}
    names = {value: name for name, value in unique.items()}
    parts = _VALUE.split("\n".join(lines))
    parts[1::2] = [
        names.get(part) or (part if part[0] == '"' else f"%${part[1:]}") for part in parts[1::2]
    ]
    return "".join(parts)
