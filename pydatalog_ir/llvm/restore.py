"""Gives the imported text back what it lost: lines, names of values, and Enzyme's marks."""

from __future__ import annotations

import re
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
_VALUE = re.compile(r"(%\$\w+)", re.ASCII)
_TOP_LEVEL = re.compile(r"\n(?!   |  [\^}])")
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
    marks, texts, found = marks_of(assembly), [], Restored("", [], {})
    for text in _TOP_LEVEL.split(_UNTAGGED.sub("", imported.decode(errors="replace"))):
        lines, symbol = text.split("\n"), _SYMBOL.match(text)
        if not (own := symbol and assembly.definitions.get(syntax.unquote(symbol[1]))):
            texts.append(text)
            found.origins.extend([0] * len(lines))
            continue
        if own.name in marks:
            lines[0] = _marked(lines[0], marks[own.name])
        texts.append(_definition(lines, own, assembly, found))
    return found._replace(text="\n".join(texts))


def spelled(name: str) -> str:
    """A value of the assembly, as the imported text calls it."""
    return "%" + (name if name.isdecimal() else _NOT_IN_NAMES.sub("_", name.strip('"')))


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
        text, _, tags = line.partition("\0")
        # A constant has no tag, and takes its function's place. So does what LLVM has merged.
        origin = tags and int(tags[: tags.find(":")])
        callers: list[int] = []
        if "\0" in tags:
            origin, *callers = [int(tag) for tag in _TAG.findall(line) if tag != "0"] or [0]
        origins.append(origin := origin or own.start)
        if not tags:
            continue
        if (start := text[:5]) == "  ^bb":
            for value, _, location in _BLOCK_ARGUMENT.findall(line):
                if tag := _TAG.match(location):
                    values[assembly.result(int(tag[1]))] = value
            lines[index] = _BLOCK_ARGUMENT.sub(r"\1\2", line)
            continue
        lines[index] = text[: text.rfind(" loc(")]
        if callers:
            found.callers[len(origins) - 1] = callers
        elif start == "    %":
            values[assembly.result(origin)] = text[4 : text.find(" ", 4)]
        if start == "    ]":  # A switch has its tag on its last line.
            first = next((n for n in range(index, 0, -1) if lines[n].endswith("[")), 1)
            origins[first - index - 1 :] = [origin] * (index + 1 - first)
    unique = {spelled(name): value for name, value in values.items() if name}
    return _renamed("\n".join(lines), {f"%${value[1:]}": name for name, value in unique.items()})


def _renamed(text: str, names: dict[str, str]) -> str:
    """Each `%n` becomes `%$n`, and then what `names` has for that."""
    pieces = text.split('"')  # Within a string, the printer escapes a quote as a number.
    parts = _VALUE.split('"'.join(pieces[::2]).replace("%", "%$"))
    parts[1::2] = map(names.get, parts[1::2], parts[1::2])
    pieces[::2] = "".join(parts).split('"')
    return '"'.join(pieces)
