"""MLIR text as a `Source`."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise

from pydatalog_ir.ir import Module, Source, Value
from pydatalog_ir.ir.source import Origin
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.debug import SHORT_LOCATION
from pydatalog_ir.mlir.names import name_of
from pydatalog_ir.mlir.parser import read

_SPLIT_MARKER = re.compile(r"^[ \t]*// -----(?!-).*\n?", re.MULTILINE)
_LOCATION = re.compile(r'loc\("([^"]+)":([1-9]\d*):')
_FILE = re.compile(rf"di_file<({syntax.STRING}) in ({syntax.STRING})")


class MlirSource(Source):
    def read(self) -> Module:
        return read(self)

    def name_of(self, value: Value) -> str:
        return name_of(value, self.text)

    def plain(self, line: str) -> str:
        return SHORT_LOCATION.sub("", line) if " loc(" in line else line

    @cached_property
    def directories(self) -> dict[str, str]:
        found = _FILE.findall(self.text)
        return {syntax.unquote(file): syntax.unquote(folder) for file, folder in found}

    def origin_at(self, position: int) -> Origin | None:
        found = _LOCATION.search(self.text, position)
        return (found[1], int(found[2]), 0) if found else None

    def split(self) -> list[MlirSource]:
        """The pieces between `// -----` lines."""
        cuts = [0, *(match.end() for match in _SPLIT_MARKER.finditer(self.text)), len(self.text)]
        return [
            MlirSource(self.text[start:end], self.name, self.place(start)[0])
            for start, end in pairwise(cuts)
        ]
