"""What the user calls things: source places, variable names and demangled function names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, islice
from os.path import normpath
from pathlib import Path
from typing import NamedTuple, cast

from xdsl.ir import Operation

from pydatalog_ir.ir import Module, Op, Value
from pydatalog_ir.report.model import Place
from pydatalog_ir.spelling import demangled
from pydatalog_ir.words import excerpt

WIDTH = 88
"""A quoted line is cut to this."""
_SOURCE_BYTES = 16 << 20
_HEADER_LINES = 12
_NEIGHBOURS = 200
_LIBRARY = re.compile(
    r"^/usr/|^library/(?:core|alloc|std)/|/(?:site-packages|rustc|include/c\+\+|share/julia|\.julia/packages|\.cargo)/"
)
_SOURCE_NAME = re.compile(
    r"\.(?:[ch](?:c|h|pp|xx|\+\+|u|uh)?|t?cc|in[cl]|[it]pp|f\d*|for|rs|jl|py)", re.I
)


class Quote(NamedTuple):
    """A line to show: the user's own if it can be read, else the module's."""

    file: str
    line: int
    column: int
    text: str
    in_module: bool


class DebugInfo:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.source = module.source
        self.has_places = module.has_places
        """If not, no op has an `origin`."""
        self._origins: dict[Op, Place | None] = {}
        self._locations: dict[str, Place | None] = {}
        self._here = f"{Path.cwd()}/" * bool(self.source.language)
        self._shown = cache(self._shown_file)
        self._files: dict[str, list[str]] = {}
        self._names: dict[int, str] = {}

    def origin(self, op: Op) -> Place | None:
        """Where an op came from. Of inlined code, the innermost place that is the user's own."""
        if not self.has_places:
            return None
        if op not in self._origins:
            key = self.module.location(op)
            if key not in self._locations:
                self._locations[key] = self._own_place(op)
            self._origins[op] = self._locations[key]
        return self._origins[op]

    def _own_place(self, op: Op) -> Place | None:
        found = [*self.module.origins(op)]
        if not found:
            return None
        file, line, column = min(found, key=lambda place: self._shown(place[0])[1])
        return Place(self._shown(file)[0], line, column)

    def _shown_file(self, file: str) -> tuple[str, tuple[bool, bool]]:
        """Its name for the user, and its rank: a library's comes last, and then a missing one."""
        name = excerpt(file, 1000).removeprefix(self._here)
        return name, (bool(_LIBRARY.search(name)), not self.lines(name))

    def shown_at(self, op: Op) -> Place | None:
        """As `origin`. Who gave source never saw the module, and gets a neighbour's place."""
        if self.origin(op) or not self.source.language or op.form.defines:
            return self.origin(op)
        users = (cast(Op, use.operation) for value in op.results for use in value.uses)
        later = (cast(Op, each) for each in islice(_following(op), _NEIGHBOURS))
        return next(filter(None, map(self.origin, chain(users, later))), None)

    def scopes(self, op: Op, home: Op) -> list[tuple[Place, object]]:
        """Each line that an op of the function `home` is on, with the scope of its variables."""
        if (found := self.module.scopes(op, home)) is None:
            return [(origin, home)] if (origin := self.origin(op)) else []
        return [(Place(self._shown(file)[0], line, 0), scope) for (file, line, _), scope in found]

    def made_at(self, op: Op) -> str:
        """The file and line of an allocation or a store. A variable's are where it is declared."""
        declared = next(filter(None, map(self.module.declared_at, op.results)), None)
        place = Place(self._shown(declared[0])[0], *declared[1:]) if declared else self.shown_at(op)
        return f"{place.file}:{place.line}" if place else f"line {self.place(op)[0]}"

    def lines(self, file: str) -> list[str]:
        """The lines of a file that the debug info names, or none if it cannot be found."""
        if file not in self._files:
            self._files[file] = []
            with suppress(OSError, RuntimeError, ValueError):
                found = (path for path in self._candidates(Path(file)) if path.is_file())
                if (path := next(found, None)) and path.stat().st_size <= _SOURCE_BYTES:
                    self._files[file] = path.read_text("utf-8", "replace").split("\n")
        return self._files[file]

    def _candidates(self, file: Path) -> Iterator[Path]:
        """A module may name any file, so outside its own folder only source code is read."""
        whole = Path(self.source.directories.get(str(file), ""), file)
        if (root := self.source.source_root) and ".." not in (whole := Path(normpath(whole))).parts:
            yield from (
                root.joinpath(*whole.parts[n:]) for n in range(bool(whole.root), len(whole.parts))
            )
        if whole.is_absolute() or self.source.language:
            yield from [whole] * bool(_SOURCE_NAME.fullmatch(whole.resolve().suffix))
        if (own := Path(self.source.name)).is_file():
            beside = ((own.parent / name).resolve() for name in (file, file.name))
            yield from (path for path in beside if path.is_relative_to(own.parent.resolve()))

    def is_own(self, op: Op) -> bool:
        """The op comes from the user's code, as far as anything says, and not from a library."""
        origin, parent = self.origin(op), op.enclosing()
        if not origin and parent:
            return self.is_own(parent)
        return not (origin and _LIBRARY.search(origin.file))

    def place(self, op: Op) -> tuple[int, int]:
        """The line and column in the analyzed file, which may be source code."""
        if not self.source.language:
            return self.source.place(op.start)
        origin = self.shown_at(op)
        return (origin.line, origin.column or 1) if origin else (1, 1)

    def quote(self, op: Op, focus: str = "") -> Quote:
        """The line of an op. `focus` is the name of one of its arguments, to be kept in view."""
        origin = self.shown_at(op)
        if origin and origin.line <= len(lines := self.lines(origin.file)):
            header = range(origin.line, min(origin.line + _HEADER_LINES, len(lines) + 1))
            word = rf"\b{re.escape(focus)}\b"
            line = next((n for n in header if focus and re.search(word, lines[n - 1])), origin.line)
            return Quote(origin.file, line, origin.column, _cut(lines[line - 1], focus), False)
        text = self.source.plain(self.source.line_at(op.start))
        if origin and self.source.language:
            return Quote(origin.file, origin.line, origin.column, "", False)
        return Quote(self.source.name, *self.place(op), _cut(text, focus), True)

    def name(self, value: Value) -> str:
        """The variable that holds a value, or else its name in the module."""
        return self.variable(value) or excerpt(self.source.name_of(value))

    def variable(self, value: Value) -> str:
        if id(value) not in self._names:
            found = self.module.variable(value)
            self._names[id(value)] = found and excerpt(found)
        return self._names[id(value)]

    def symbol(self, name: str) -> str:
        """A function or a global, given with its `@`, as its programmer wrote it."""
        name = name.removeprefix("call of ").partition("~")[0]
        plain = name.removeprefix("@")
        return excerpt(self._demangled.get(plain, plain if self.source.language else name), 72)

    @cached_property
    def _demangled(self) -> dict[str, str]:
        return demangled(name.partition("~")[0] for _, name in self.module.symbols)


def _following(op: Operation) -> Iterator[Operation]:
    """The next ops, on through each block's first successor. There may be no end to them."""
    while after := op.next_op or (op.successors[0].first_op if op.successors else None):
        yield (op := after)


def _cut(line: str, focus: str) -> str:
    line = line.strip()
    found = focus and len(line) > WIDTH and re.search(rf"(?<![\w%]){re.escape(focus)}(?!\w)", line)
    if found and found.end() > WIDTH - 4:
        line = f"{line[: WIDTH // 3]} ... {line[found.start() :]}"
    return excerpt(line, WIDTH)
