"""A module that has been read: its symbols, its debug info, and the way to rewrite it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from xdsl.ir import Operation

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.ops import Op, Value
from pydatalog_ir.ir.source import Cut, Member, Origin, Source
from pydatalog_ir.ir.types import Types

if TYPE_CHECKING:
    from pydatalog_ir.rewriter.change import Change
    from pydatalog_ir.sites import Site


class Module(ABC):
    has_places: bool
    """If not, no op has `origins`."""
    optimized: bool
    """LLVM may have inlined functions. It marks symbols `local_unnamed_addr` before it does."""
    cut: Cut | None = None
    frozen = False
    """It was compiled at -O0, so its build will not optimize it."""
    is_optimized_here = False
    inlines_copies = False
    """Its build honours `Copy.inlined`."""
    tells_copied_types = True
    """Enzyme can still tell what a loop copies once the optimizer has made a memcpy of it."""

    def __init__(self, source: Source, top: Op, types: Types) -> None:
        self.source = source
        self.top = top
        self.types = types
        self.symbols: dict[tuple[Operation, str], Op] = {}
        """Each symbol's definition, by the op that holds it and its name."""
        self.references: list[Op] = []
        """The ops that may name a symbol, and define none."""
        self.enzyme_ops: list[Op] = []
        """Ops of the enzyme dialect and calls of `__enzyme_*` functions, in file order."""

    def scopes(self, op: Op, home: Op) -> Iterator[tuple[Origin, object]] | None:
        """As `origins`, each with its source function as that is inlined there, if known."""
        return None

    def variables(self, value: Value, home: Op) -> list[tuple[str, object]]:
        """Each variable that holds a value, with its scope. `home` is the value's function."""
        return [(name, home)] if (name := self.variable(value)) else []

    def declared_at(self, value: Value) -> Origin | None:
        """Where the source declares the variable that is in this stack slot."""
        return None

    def members(self, parameter: Value) -> list[Member] | None:
        """The floats that a parameter points to, if debug info gives its type."""
        return None

    def site_ops(self) -> list[Site]:
        """The sites that are ops of the enzyme dialect, in file order."""
        return []

    @abstractmethod
    def location(self, op: Op) -> str:
        """A key to the debug info of an op. Ops that share it have the same `origins`."""

    @abstractmethod
    def origins(self, op: Op) -> Iterator[Origin]:
        """Where an op came from, and the calls that it was inlined through, innermost first."""

    @abstractmethod
    def variable(self, value: Value) -> str:
        """The variable that the debug info says a value is in, or nothing."""

    @abstractmethod
    def listed_lines(self, ops: Iterable[Op]) -> list[tuple[int, int]]:
        """The start and the end of each line that a listing of these ops shows, in order."""

    @abstractmethod
    def mentioned(self, ops: Iterable[Op]) -> Mapping[int, Sequence[Value]]:
        """The values that the text of these ops may mention, from each of these offsets on."""

    @abstractmethod
    def rewritten(self, changes: Sequence[Change]) -> str:
        """The text with these changes. This may use up the IR."""

    def as_enzyme_gets_it(
        self, changes: Sequence[Change]
    ) -> tuple[Module, list[tuple[Op, Op]]] | None:
        """The sites' code after the optimizer, and each site's function there, before and after.

        It is none if no optimizer is known to come between this module and Enzyme.
        """
        return None

    def lookup(self, user: Operation, path: tuple[str, ...]) -> Op | None:
        """The definition of a symbol, searched from the innermost module around `user`."""
        scope = user.parent_op()
        while scope is not None:
            found = self.symbols.get((scope, path[0])) if path else None
            if found is not None:
                for name in path[1:]:
                    found = found and self.symbols.get((found, name))
                return found
            scope = scope.parent_op()
        return None

    def error(self, op: Op, message: str, help: str = "") -> Exception:
        return self.source.error(op.start, message, help)

    @contextmanager
    def blaming(self, op: Op) -> Iterator[None]:
        """Report a fault that is found inside the block at `op`."""
        try:
            yield
        except Malformed as fault:
            raise self.error(op, fault.message, fault.help) from None
