"""Reads places and the names of variables from the debug info in a listing.

The C API has no getters for most fields of debug info, and in LLVM 21 none for debug records.
The text names each field, and in the same way in every version.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise
from pathlib import Path

from pydatalog_ir.ir.source import Origin
from pydatalog_ir.llvm.listing import NAME, Definition, Listing, unquote
from pydatalog_ir.paths import shown

RECORD = re.compile(
    rf"dbg[_.](?:value|declare|assign)\((?:metadata )?[^,\n]*(%{NAME}), (?:metadata )?(!\d+)(.*)"
)
"""Says that a value is that of a variable, or its address."""

_DECLARED = re.compile(r"dbg[_.](?:declare|assign)\([^,\n]*, (?:metadata )?(!\d+).*")
_NODE = re.compile(r"\n[ \t]*+(!\d++)\s*+=\s*+([^\r\n]*+)")
_FIELD = re.compile(r'[(,\s](\w++): ("[^"]*+"|[^,()]*+)')
_LOCATION = re.compile(r"!dbg\s+(!\d+|!DILocation\(.*)")
_NUMBER = re.compile(r"\d{1,9}")
_FILE = re.compile(r'!DIFile\(filename: ("[^"]*"), directory: ("[^"]*")')


class Debug:
    def __init__(self, listing: Listing, from_here: bool = False) -> None:
        """With `from_here`, files are named from the current folder, not from their compiler's."""
        self.listing, self._from_here = listing, from_here
        self._file = cache(self._file_of)
        self.locations = cache(self._locations)
        self.variables = cache(self._variables)
        self.scoped_variables = cache(self._scoped_variables)

    @cached_property
    def present(self) -> bool:
        return "!DISubprogram" in self.listing.text

    @cached_property
    def nodes(self) -> dict[str, str]:
        """The text of each metadata node, by a reference such as `!12`."""
        return dict(_NODE.findall(self.listing.text)) if self.present else {}

    @cached_property
    def directories(self) -> dict[str, str]:
        found = () if self._from_here else _FILE.findall(self.listing.text)
        return {unquote(file): unquote(folder) for file, folder in found}

    def fields(self, node: str) -> dict[str, str]:
        """The node may be a reference, or be written out."""
        return _fields(self.nodes.get(node, node))

    def _chain(self, node: str, link: str) -> Iterator[dict[str, str]]:
        seen = {""}
        while node not in seen:
            seen.add(node)
            yield (found := self.fields(node))
            node = found.get(link, "")

    def _locations(self, symbol: str) -> list[str]:
        """The node that is attached to a function, and then that of each instruction."""
        own, text = self.listing.definition(symbol), self.listing.text
        found = []
        for start, end in pairwise((own.start, *own.instructions, own.end)):
            attached = _LOCATION.search(text, start, end)
            # One that comes after a call of `llvm.dbg.value` is that call's.
            is_own = attached and text.find("@llvm.dbg.", start, attached.start()) < 0
            found.append(attached[1] if attached and is_own else "")
        return found

    def origins(self, node: str) -> Iterator[Origin]:
        """The place of a location, and those of the calls that it is within."""
        for found in self._chain(node, "inlinedAt"):
            name = self._file(found.get("file", ""), found.get("scope", ""))
            line = _NUMBER.fullmatch(found.get("line", ""))
            column = _NUMBER.fullmatch(found.get("column", ""))
            if name and line and int(line[0]):
                yield name, int(line[0]), int(column[0]) if column else 0

    def scopes(self, node: str) -> Iterator[tuple[Origin, tuple[str, str]]]:
        """As `origins`, each with its subprogram and the call that this is inlined at.

        A subprogram's first line is among them, since its parameters are named there.
        """
        while node:
            outer, own = self.fields(node).get("inlinedAt", ""), self._subprogram(node)
            for each in dict.fromkeys((node, own)):
                yield from ((origin, (own, outer)) for origin in islice(self.origins(each), 1))
            node = outer

    def _subprogram(self, node: str) -> str:
        while "DISubprogram(" not in self.nodes.get(node, "DISubprogram(" * (not node)):
            node = self.fields(node).get("scope", "")
        return node

    def _scoped_variables(self, symbol: str) -> dict[str, list[tuple[str, object]]]:
        """For each value, every variable that holds it, with its scope."""
        found: dict[str, dict[tuple[str, object], None]] = {}
        for record in self.records(self.listing.definition(symbol)):
            location = self.fields("".join(re.findall(r"!\d+", record[3])[-1:]))
            name = unquote(self.fields(record[2]).get("name", ""))
            scope = self._subprogram(record[2]), location.get("inlinedAt", "")
            found.setdefault(record[1], {})[name, scope] = None
        return {value: [*own] for value, own in found.items()}

    def _file_of(self, file: str, scope: str) -> str:
        scopes = self._chain(scope, "scope")
        found = self.fields(file or next((each["file"] for each in scopes if "file" in each), ""))
        name, folder = (unquote(found.get(key, "")) for key in ("filename", "directory"))
        return shown(Path(folder, name)) if name and self._from_here else name

    def records(self, function: Definition) -> Iterator[re.Match[str]]:
        return RECORD.finditer(self.listing.text, function.start, function.end)

    def declaration(self, symbol: str, slot: str) -> Origin | None:
        """That of the variable which a function keeps in a stack slot."""
        for record in _DECLARED.finditer(self.listing.text, *self.listing.definition(symbol)[:2]):
            if slot in re.findall(rf"%{NAME}", record[0]):
                return next(self.origins(record[1]), None)
        return None

    def _variables(self, symbol: str) -> dict[str, str]:
        """For each value, the first variable that holds it. An inlined function's come last."""
        own: dict[str, str] = {}
        inlined: dict[str, str] = {}
        for record in self.records(self.listing.definition(symbol)):
            location = "".join(re.findall(r"!\d+", record[3])[-1:])
            names = inlined if "inlinedAt" in self.fields(location) else own
            names.setdefault(record[1], unquote(self.fields(record[2]).get("name", "")))
        return inlined | own


@lru_cache(maxsize=256)
def _fields(text: str) -> dict[str, str]:
    return dict(_FIELD.findall(text)[::-1])
