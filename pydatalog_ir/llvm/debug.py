"""Reads places and the names of variables from the debug info of LLVM assembly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from pydatalog_ir.llvm.assembly import NAME, Assembly, Definition, unquote

RECORD = re.compile(
    rf"dbg[_.](?:value|declare|assign)\((?:metadata )?[^,\n]*%({NAME}), (?:metadata )?(!\d+)(.*)"
)
"""Says that a value is that of a variable, or its address."""

_FIELD = re.compile(r'[(,\s](\w++): ("[^"]*+"|[^,()]*+)')
_LOCATION = re.compile(r"!dbg\s+(!\d+|!DILocation\(.*)")
_NUMBER = re.compile(r"\d{1,9}")


def fields(assembly: Assembly, node: str) -> dict[str, str]:
    return _fields(assembly.node(node))


@lru_cache(maxsize=256)
def _fields(text: str) -> dict[str, str]:
    return dict(_FIELD.findall(text)[::-1])


def _chain(assembly: Assembly, node: str, link: str) -> Iterator[dict[str, str]]:
    seen = {""}
    while node not in seen:
        seen.add(node)
        yield (found := fields(assembly, node))
        node = found.get(link, "")


class Locations:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._file = cache(self._file_of)
        self._attached: dict[int, str] = {}

    def at(self, start: int) -> str:
        """The node that is attached to the instruction or the header that starts here."""
        if start not in self._attached:
            assembly, (own, _) = self._assembly, self._assembly.at(start)
            spans = zip((own.start, *own.instructions), (own.header_end, *own.ends), strict=True)
            for first, end in spans:
                found = _LOCATION.search(assembly.code, first, end)
                self._attached[first] = assembly.written(found, 1) if found else ""
        return self._attached.setdefault(start, "")

    def places(self, node: str) -> Iterator[tuple[str, int, int]]:
        """The file, line and column of a location, and of the calls that it is within."""
        for found in _chain(self._assembly, node, "inlinedAt"):
            name = self._file(found.get("file", ""), found.get("scope", ""))
            line = _NUMBER.fullmatch(found.get("line", ""))
            column = _NUMBER.fullmatch(found.get("column", ""))
            if name and line and int(line[0]):
                yield name, int(line[0]), int(column[0]) if column else 0

    def _file_of(self, file: str, scope: str) -> str:
        scopes = _chain(self._assembly, scope, "scope")
        file = file or next((each["file"] for each in scopes if "file" in each), "")
        return unquote(fields(self._assembly, file).get("filename", ""))


def variables(assembly: Assembly, function: Definition) -> dict[str, str]:
    """For each value, the first variable that holds it. An inlined function's come last."""
    own: dict[str, str] = {}
    inlined: dict[str, str] = {}
    for record in RECORD.finditer(assembly.code, function.header_end, function.end):
        location = "".join(re.findall(r"!\d+", record[3])[-1:])
        names = inlined if "inlinedAt" in fields(assembly, location) else own
        name = fields(assembly, record[2]).get("name", "")
        names.setdefault(assembly.written(record, 1), unquote(name))
    return inlined | own
