"""LLVM IR as a `Source`. Its text is the user's assembly, or what LLVM prints for the module."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, cast

from xdsl.ir import BlockArgument

from pydatalog_ir.errors import InputError
from pydatalog_ir.ir import Module, Op, OpBlock, Source, Value
from pydatalog_ir.ir.ops import incoming
from pydatalog_ir.ir.source import Member, Origin
from pydatalog_ir.llvm.debug import Debug
from pydatalog_ir.llvm.guard import guarded
from pydatalog_ir.llvm.library import Library
from pydatalog_ir.llvm.listing import Listing
from pydatalog_ir.llvm.members import pointed_to
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.parameters import Parameters
from pydatalog_ir.llvm.reader import SPAN, Reader, new_top
from pydatalog_ir.llvm.toolchain import how_to_install
from pydatalog_ir.llvm.types import NativeTypes
from pydatalog_ir.llvm.view import View
from pydatalog_ir.timing import phase

if TYPE_CHECKING:
    from pydatalog_ir.rewriter.change import Change

_ATTACHED = re.compile(r",? !dbg !\d+")
_LINE = re.compile(r"(?m)^(?![ \t]*+(?:#dbg_|[\w ]*+@llvm\.dbg\.))[^\r\n]*")


class LlvmSource(Source):
    def __init__(self, text: str, name: str, api: Library, view: View) -> None:
        super().__init__(text, name)
        self.api, self.view, self.listing = api, view, Listing(text)
        self.bitcode: bytes | None = None
        """What the user gave, if that was bitcode."""
        self.meant_for = api.version
        """The version of LLVM that is to read what is written."""
        self.configurations = 1
        """How many builds of one program it holds, side by side."""
        self.level = "O3"
        """What its build optimizes at, if that is known, and else the highest level."""
        self.raw: bytes | None = None
        """If it was compiled here and then optimized, its bitcode as the compiler wrote it."""
        self.phis: dict[OpBlock, Sequence[int]] = {}

    @phase("reading LLVM IR")
    def read(self) -> Module:
        native = Native.parse(self.api, self.view.bitcode)
        try:
            return LlvmModule(self, native)
        finally:
            self.api.ContextDispose(native.context)

    @cached_property
    def debug(self) -> Debug:
        return Debug(self.listing, from_here=bool(self.language))

    def at(self, position: int) -> tuple[str, int]:
        """The symbol, and the number of its instruction from 1, or 0 for the symbol itself."""
        return self.view.symbols[position // SPAN - 1] if position else "", position % SPAN

    def offset(self, position: int) -> int:
        symbol, number = self.at(position)
        # The parser may have upgraded one old intrinsic to several instructions.
        if number and (starts := self.listing.definition(symbol).instructions):
            return starts[min(number, len(starts)) - 1]
        return self.listing.start(symbol)

    def location(self, position: int) -> str:
        """The debug node of what is at a position."""
        symbol, number = self.at(position)
        nodes = self.debug.locations(symbol) if self.debug.present else ()
        return nodes[number] if number < len(nodes) else ""

    def origin_at(self, position: int) -> Origin | None:
        return next(self.debug.origins(self.location(position)), None)

    def position_of(self, value: Value) -> int:
        """That of the instruction that gives a value. A parameter has its function's."""
        if type(value) is not BlockArgument:
            return cast(Op, value.owner).start
        block = cast(OpBlock, value.block)
        return self.phis[block][value.index] if block in self.phis else block.start

    def name_of(self, value: Value) -> str:
        """A constant has no name, and neither has what LLVM's passes have made or copied."""
        if type(value) is BlockArgument and (names := cast(OpBlock, value.block).arg_names):
            return names[value.index]
        position, function = self.position_of(value), cast(Op, value.owner.parent_op())
        own = 0 < position - function.start < SPAN
        return (own and self.listing.result(self.offset(position))) or "%_"

    def plain(self, line: str) -> str:
        return _ATTACHED.sub("", line) if "!dbg" in line else line

    @property
    def directories(self) -> Mapping[str, str]:
        return self.debug.directories

    def remarks(self) -> list[str]:
        no_names = "There is no debug info. Compile with -g for your own names and lines."
        hidden = "LLVM has simplified this large unoptimized module, which may hide mixed activity."
        return [no_names] * (not self.debug.present) + [hidden] * bool(self.view.simplified)

    def require_writable(self) -> None:
        if self.configurations > 1:
            help = "name the source files and their flags, or keep one entry for each file"
            raise self.error(
                0, "the database builds a file in several ways, so it is no one module", help
            )

    def encode(self, text: str) -> bytes:
        if self.bitcode is None:
            return text.encode()
        if text == self.text:
            return self.bitcode
        return guarded(lambda: Native.parse(self.api, text.encode()).bitcode(), self.name)


class LlvmModule(Module):
    source: LlvmSource

    def __init__(self, source: LlvmSource, native: Native) -> None:
        super().__init__(source, new_top(), types := NativeTypes(native))
        self.has_places, self.optimized = source.debug.present, source.view.optimized
        self.cut, self.inlines_copies = source.view.cut, not source.view.frozen
        self.frozen = source.view.frozen
        self.is_optimized_here = source.raw is not None
        self.tells_copied_types = "!tbaa" in source.text
        reader = Reader(native, source.view, self, types)
        reader.read()
        source.phis.update(reader.phis)
        self._callers, self._parameters = reader.callers, Parameters(source.debug)
        self._parameter_names = cache(self._names_of_parameters)

    def location(self, op: Op) -> str:
        """The nodes of the op and of the calls that it was inlined through, a line each."""
        function = op.enclosing() if self._callers else None
        calls = self._callers.get((function.start, op.start), ()) if function else ()
        return "\n".join(map(self.source.location, (op.start, *calls)))

    def origins(self, op: Op) -> Iterator[Origin]:
        for node in self.location(op).split("\n"):
            yield from self.source.debug.origins(node)

    def variable(self, value: Value) -> str:
        if not self.has_places:
            return ""
        function = cast(Op, value.owner.parent_op())
        if type(value) is BlockArgument and cast(OpBlock, value.block).arg_names:
            return self._parameter_names(function)[value.index]
        named = self.source.debug.variables(function.form.defines or "")
        return named.get(self.source.name_of(value), "")

    def scopes(self, op: Op, home: Op) -> Iterator[tuple[Origin, object]] | None:
        if self.source.view.simplified:  # Its inlining is not in the debug info.
            return None
        return self.source.debug.scopes(self.location(op))

    def variables(self, value: Value, home: Op) -> list[tuple[str, object]]:
        if self.source.view.simplified or not self.has_places:
            return super().variables(value, home)
        named = self.source.debug.scoped_variables(home.form.defines or "")
        return named.get(self.source.name_of(value), [])

    def declared_at(self, value: Value) -> Origin | None:
        if not self.has_places or cast(Op, value.owner).name != "llvm.alloca":
            return None
        symbol, name = self.source.at(cast(Op, value.owner).start)[0], self.source.name_of(value)
        return self.source.debug.declaration(symbol, name)

    def members(self, parameter: Value) -> list[Member] | None:
        if not (name := self.variable(parameter)):
            return None
        symbol = cast(Op, parameter.owner.parent_op()).form.defines or ""
        return pointed_to(self.source.debug, self._parameters.type_of(symbol, name))

    def _names_of_parameters(self, function: Op) -> list[str]:
        given, sret = next(function.blocks()).arg_names, bool(function.form.signature.in_memory)
        return [
            name for _, name in self._parameters.sources(function.form.defines or "", given, sret)
        ]

    def listed_lines(self, ops: Iterable[Op]) -> list[tuple[int, int]]:
        """Those of the symbols that the ops came from, without their debug records."""
        source = self.source
        symbols = {source.at(op.start)[0] for op in ops}
        spans = sorted({source.listing.definition(symbol)[:2] for symbol in symbols} - {(0, 0)})
        text = source.text
        starts = ((text.rfind("\n", 0, start) + 1, end) for start, end in spans)
        return [line.span() for span in starts for line in _LINE.finditer(text, *span)] or [(0, 0)]

    def mentioned(self, ops: Iterable[Op]) -> dict[int, list[Value]]:
        found: dict[int, list[Value]] = {}
        offset = self.source.offset
        for op in ops:
            if op.start % SPAN:
                found.setdefault(offset(op.start), []).extend((*op.operands, *op.results))
            for block in op.blocks() if op.regions else ():
                for value in block.args:
                    own = found.setdefault(offset(self.source.position_of(value)), [])
                    own += value, *(incoming(value) or ())
        return found

    def as_enzyme_gets_it(
        self, changes: Sequence[Change]
    ) -> tuple[Module, list[tuple[Op, Op]]] | None:
        from pydatalog_ir.llvm.editor import optimized_view

        source = self.source
        view, names = guarded(lambda: optimized_view(source, changes), source.name)
        module = LlvmSource("", source.name, source.api, view).read()
        functions = {name: op for (_, name), op in module.symbols.items()}
        return module, [(functions[before], functions[after]) for before, after in names]

    def rewritten(self, changes: Sequence[Change]) -> str:
        from pydatalog_ir.llvm.editor import rewritten

        source, version = self.source, self.source.api.version
        if not changes:  # The build then optimizes it just once, as it does without us.
            raw = source.raw
            return (
                guarded(lambda: Native.parse(source.api, raw).text(), source.name)
                if raw
                else source.text
            )
        if source.meant_for != version:
            help = f"{how_to_install(source.meant_for)}, or pass --llvm {version} to write for that"
            message = (
                f"this is for LLVM {source.meant_for}, which may not read what {version} writes"
            )
            raise InputError(message, source.name, help=help)
        return rewritten(source, self, changes)
