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

from xdsl.ir import BlockArgument, Operation

from pydatalog_ir.reader import Module, TextBlock, TextOp, Value, name_of, syntax
from pydatalog_ir.reader.binders import is_function
from pydatalog_ir.report.model import Place
from pydatalog_ir.spelling import demangled

WIDTH = 88
"""A quoted line is cut to this."""
SHORT_LOCATION = re.compile(r" loc\((?:#\w+|unknown)\)")
_SOURCE_BYTES = 16 << 20
_HEADER_LINES = 12
_NEIGHBOURS = 200
_LOCATION = re.compile(r"loc\((?<!\wloc\()")
_ALIAS = r"#[\w$.-]+"
_LOCATION_PART = re.compile(rf"({syntax.STRING})(?::(\d{{1,9}})(?::(\d{{1,9}}))?)?|({_ALIAS})")
_LIBRARY = re.compile(
    r"^/usr/|^library/(?:core|alloc|std)/|/(?:site-packages|rustc|include/c\+\+|share/julia|\.julia/packages|\.cargo)/"
)
_NAMING = ("jax.arg_info", "fir.bindc_name")
_ARGUMENT_NAME = re.compile(rf"(?:{'|'.join(_NAMING)})\s*=\s*({syntax.STRING})")
_SOURCE_NAME = re.compile(
    r"\.(?:[ch](?:c|h|pp|xx|\+\+|u|uh)?|t?cc|in[cl]|[it]pp|f\d*|for|rs|jl|py)", re.I
)
_DIRECTORIES = [
    re.compile(rf"{start}({syntax.STRING}){between} ({syntax.STRING})")
    for start, between in ((r"!DIFile\(filename: ", ", directory:"), ("di_file<", " in"))
]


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
        self._has_variables = "dbg" in self.source.original
        self._has_locations = bool(_LOCATION.search(self.source.text))
        self.has_places = self._has_variables or self._has_locations
        """If not, no op has an `origin`."""
        self._origins: dict[TextOp, Place | None] = {}
        self._locations: dict[str, Place | None] = {}
        self._here = f"{Path.cwd()}/" * bool(self.source.language)
        self._shown = cache(self._shown_file)
        self._files: dict[str, list[str]] = {}
        self._names: dict[int, str] = {}
        self._declarations: dict[int, dict[str, str]] = {}

    def origin(self, op: TextOp) -> Place | None:
        """Where an op came from. Of inlined code, the innermost place that is the user's own."""
        if not self.has_places:
            return None
        if op not in self._origins:
            key = op.loc or self.source.location(op.start)
            if key not in self._locations:
                self._locations[key] = self._own_place(op)
            self._origins[op] = self._locations[key]
        return self._origins[op]

    def _own_place(self, op: TextOp) -> Place | None:
        found = [*self.source.compiled_from(op.start), *(self._places(op.loc) if op.loc else ())]
        if not found:
            return None
        file, line, column = min(found, key=lambda place: self._shown(place[0])[1])
        return Place(self._shown(file)[0], line, column)

    def _shown_file(self, file: str) -> tuple[str, tuple[bool, bool]]:
        """Its name for the user, and its rank: a library's comes last, and then a missing one."""
        name = syntax.excerpt(file, 1000).removeprefix(self._here)
        return name, (bool(_LIBRARY.search(name)), not self.lines(name))

    def shown_at(self, op: TextOp) -> Place | None:
        """As `origin`. Who gave source never saw the module, and gets a neighbour's place."""
        if self.origin(op) or not self.source.language or op.form.defines:
            return self.origin(op)
        users = (cast(TextOp, use.operation) for value in op.results for use in value.uses)
        later = (cast(TextOp, each) for each in islice(_following(op), _NEIGHBOURS))
        return next(filter(None, map(self.origin, chain(users, later))), None)

    def _places(self, location: str) -> Iterator[tuple[str, int, int]]:
        pending, seen = _LOCATION_PART.findall(location)[::-1], set()
        while pending:
            file, line, column, alias = pending.pop()
            if line and int(line):
                yield syntax.unquote(file), int(line), int(column or 0)
            elif alias not in seen and (text := self.module.resolve(alias)).startswith("loc("):
                seen.add(alias)
                pending += _LOCATION_PART.findall(text)[::-1]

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
        whole = Path(self._directories.get(str(file), ""), file)
        if (root := self.source.source_root) and ".." not in (whole := Path(normpath(whole))).parts:
            yield from (
                root.joinpath(*whole.parts[n:]) for n in range(bool(whole.root), len(whole.parts))
            )
        if whole.is_absolute() or self.source.language:
            yield from [whole] * bool(_SOURCE_NAME.fullmatch(whole.resolve().suffix))
        if (own := Path(self.source.name)).is_file():
            beside = ((own.parent / name).resolve() for name in (file, file.name))
            yield from (path for path in beside if path.is_relative_to(own.parent.resolve()))

    @cached_property
    def _directories(self) -> dict[str, str]:
        """Where the compiler ran, for each file."""
        pairs = chain(*(each.findall(self.source.original) for each in _DIRECTORIES))
        return {syntax.unquote(file): syntax.unquote(folder) for file, folder in pairs}

    def is_own(self, op: TextOp) -> bool:
        """The op comes from the user's code, as far as anything says, and not from a library."""
        origin, parent = self.origin(op), op.parent_text_op()
        if not origin and parent:
            return self.is_own(parent)
        return not (origin and _LIBRARY.search(origin.file))

    def place(self, op: TextOp) -> tuple[int, int]:
        """The line and column in the analyzed file, which may be source code."""
        if not self.source.language:
            return self.source.place(op.start)
        origin = self.shown_at(op)
        return (origin.line, origin.column or 1) if origin else (1, 1)

    def quote(self, op: TextOp, focus: str = "") -> Quote:
        """The line of an op. `focus` is the name of one of its arguments, to be kept in view."""
        origin = self.shown_at(op)
        if origin and origin.line <= len(lines := self.lines(origin.file)):
            header = range(origin.line, min(origin.line + _HEADER_LINES, len(lines) + 1))
            word = rf"\b{re.escape(focus)}\b"
            line = next((n for n in header if focus and re.search(word, lines[n - 1])), origin.line)
            return Quote(origin.file, line, origin.column, _cut(lines[line - 1], focus), False)
        text = SHORT_LOCATION.sub("", self.source.line_at(op.start))
        if origin and self.source.language:
            return Quote(origin.file, origin.line, origin.column, "", False)
        return Quote(self.source.name, *self.place(op), _cut(text, focus), True)

    def name(self, value: Value) -> str:
        """The variable that holds a value, or else its name in the module."""
        return self.variable(value) or syntax.excerpt(name_of(value, self.source))

    def variable(self, value: Value) -> str:
        if not (self._has_variables or self._may_be_named(value)):
            return ""
        if id(value) not in self._names:
            try:
                found = self._variable(value) or self._argument_name(value)
            except syntax.Malformed:
                found = ""
            self._names[id(value)] = found and syntax.excerpt(found)
        return self._names[id(value)]

    def _may_be_named(self, value: Value) -> bool:
        """By its declaration, which has a location or is a function's."""
        if type(value) is not BlockArgument:
            return False
        return self._has_locations or is_function(cast(TextOp, value.block.parent_op()).name)

    def _variable(self, value: Value) -> str:
        owner = cast(TextOp, value.owner.parent_op())
        parameter = isinstance(value, BlockArgument) and is_function(owner.name)
        parameter = parameter and value.owner is next(owner.blocks())
        if parameter and any(names := self.source.parameter_names(owner.form.defines or "")):
            return names[cast(BlockArgument, value).index]
        if self.source.original is not self.source.text:
            function, own = owner.form.defines or "", name_of(value, self.source)
            return "" if parameter else self.source.variable(function, own)
        users = [cast(TextOp, use.operation) for use in value.uses]
        if isinstance(value, BlockArgument):
            # Unoptimized code describes the stack slot that an argument is stored in.
            slots = [op.operands[-1] for op in users if op.name == "llvm.store"]
            users += [
                cast(TextOp, use.operation)
                for slot in slots
                for use in slot.uses
                if slot is not value and use.operation.name == "llvm.intr.dbg.declare"
            ]
        marks = [op for op in users if op.name.startswith("llvm.intr.dbg.")]
        marks.sort(key=lambda op: ("callsite" in self.module.resolve(op.loc), op.start))
        for op in marks:
            written = self.source.text[op.start : op.end]
            for text in (*map(self.module.resolve, re.findall(_ALIAS, written)), written):
                if found := re.search(r"di_local_variable\s*(?=<)", text):
                    fields = syntax.entries(syntax.group(text[found.end() :], "<"))
                    # A local that holds an argument, or an inlined function's, does not name it.
                    inlined = "callsite" in self.module.resolve(op.loc)
                    if not parameter or ("arg" in fields and not inlined):
                        return syntax.unquote(fields.get("name", ""))
        return ""

    def _argument_name(self, value: Value) -> str:
        """JAX and flang name an argument in its location or in an attribute."""
        if not isinstance(value, BlockArgument) or not self._names_arguments:
            return ""
        written = self._declared(cast(TextBlock, value.block)).get(name_of(value, self.source), "")
        location = self.module.resolve(syntax.group(written, "(", r"\bloc"))
        found = _ARGUMENT_NAME.search(written) or re.match(
            rf"(?:loc\()?({syntax.STRING})(?!:)", location
        )
        return syntax.unquote(found[1]) if found else ""

    @cached_property
    def _names_arguments(self) -> bool:
        return self._has_locations or any(key in self.source.text for key in _NAMING)

    def _declared(self, block: TextBlock) -> dict[str, str]:
        """The text that declares each argument of a block."""
        if id(block) not in self._declarations:
            found = self._declarations[id(block)] = {}
            text, owner = self.source.text, cast(TextOp, block.parent_op())
            header = text[owner.start : owner.region_spans[0][0]].rstrip("{ \t")
            if text[block.start] == "^" and block.first_op:
                header = text[block.start : cast(TextOp, block.first_op).start]
            for item in syntax.items(syntax.group(syntax.blank_comments(header), "(")):
                found[item.partition(":")[0].strip()] = item
        return self._declarations[id(block)]

    def symbol(self, name: str) -> str:
        """A function or a global, given with its `@`, as its programmer wrote it."""
        name = name.removeprefix("call of ").partition("~")[0]
        plain = name.removeprefix("@")
        return syntax.excerpt(
            self._demangled.get(plain, plain if self.source.language else name), 72
        )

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
    return syntax.excerpt(line, WIDTH)
