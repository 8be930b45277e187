"""The xdsl classes that the reader builds. They remember where in the text they came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from operator import attrgetter
from types import MappingProxyType
from typing import Any, cast

from xdsl.ir import (
    Attribute,
    Block,
    BlockArgument,
    Operation,
    OpResult,
    OpTraits,
    SSAValue,
    SSAValues,
    Use,
)

from pydatalog_ir.reader import syntax
from pydatalog_ir.reader.forms import Form
from pydatalog_ir.reader.source import Source
from pydatalog_ir.reader.types import Layout, Types

Value = SSAValue[Any]

RESULT_GROUP = re.compile(rf"(%{syntax.SUFFIX})(?:\s*:\s*(\d{{1,9}}))?")
_ONLY_RESULT = re.compile(rf"(%{syntax.SUFFIX}) =")

_NOWHERE = cast("Any", None)
"""Places are offsets in the text. An xdsl location would import all of its builtin dialect."""


class _Values(SSAValues[Any]):
    """Indexed at the speed of a tuple."""

    __getitem__ = tuple.__getitem__  # type: ignore[assignment]


layout_of: Callable[[Value], Layout] = attrgetter("_type.layout")


class TextOp(Operation):
    """An op of any dialect. Operands are in the order of the generic form."""

    traits = OpTraits(tuple)
    __hash__ = object.__hash__
    __eq__ = object.__eq__
    # Attributes stay in the form's text, so all ops share these.
    properties = attributes = cast("dict[str, Attribute]", MappingProxyType({}))
    location = _NOWHERE
    form: Form
    start: int
    """Where its text starts, result names included."""
    end: int
    loc: str = ""
    """The inside of its `loc(...)`."""
    region_spans: tuple[tuple[int, int], ...] = ()

    def blocks(self) -> Iterator[TextBlock]:
        for region in self.regions:
            yield from cast("Iterator[TextBlock]", iter(region.blocks))

    def parent_text_op(self) -> TextOp | None:
        return cast("TextOp | None", self.parent_op())


@cache
def op_class(name: str) -> type[TextOp]:
    """xdsl keeps an op's name on its class."""
    return type("TextOp", (TextOp,), {"name": name})


class TextBlock(Block):
    start: int = 0
    arg_names: tuple[str, ...] = ()

    def set_arguments(self, types: list[Attribute]) -> None:
        """A branch may name a block before its label gives the arguments."""
        self._args = tuple([BlockArgument(kind, self, n, _NOWHERE) for n, kind in enumerate(types)])

    def append(self, form: Form, operands: list[Value], start: int, end: int) -> TextOp:
        """Add an op. This is `Operation.__init__` and `add_op` without their checks."""
        op = object.__new__(op_class(form.name))
        op.form, op.start, op.end = form, start, end
        uses = []
        for index, value in enumerate(operands):
            following = value.first_use
            use = value.first_use = Use(op, index, None, following)
            if following is not None:
                following._prev_use = use
            uses.append(use)
        op._operands, op._operand_uses = _Values(operands), tuple(uses)
        kinds = form.result_types
        if len(kinds) == 1:
            op.results = _Values((OpResult(kinds[0], op, 0),))
        else:
            op.results = _Values([OpResult(kind, op, n) for n, kind in enumerate(kinds)])
        op.parent, op._prev_op, op._next_op = self, self._last_op, None
        if self._last_op is None:
            self._first_op = op
        else:
            self._last_op._next_op = op
        self._last_op = op
        return op

    def text_ops(self) -> list[TextOp]:
        ops, op = [], self._first_op
        while op is not None:
            ops.append(op)
            op = op._next_op
        return cast("list[TextOp]", ops)


class Module:
    """What was read from one source."""

    def __init__(self, source: Source, top: TextOp, types: Types, aliases: dict[str, str]) -> None:
        self.source = source
        self.top = top
        self.types = types
        self.aliases = aliases
        """The text of each attribute alias, by `#name`."""
        self.symbols: dict[tuple[Operation, str], TextOp] = {}
        """Each symbol's definition, by the op that holds it and its name."""
        self.references: list[TextOp] = []
        """The ops that may name a symbol, and define none."""
        self.enzyme_ops: list[TextOp] = []
        """Ops of the enzyme dialect and calls of `__enzyme_*` functions, in file order."""

    def resolve(self, text: str) -> str:
        """An attribute's text, looking through an alias."""
        return self.aliases.get(text, text)

    def lookup(self, user: Operation, path: tuple[str, ...]) -> TextOp | None:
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

    def error(self, op: TextOp, message: str, help: str = "") -> Exception:
        return self.source.error(op.start, message, help)

    @contextmanager
    def blaming(self, op: TextOp) -> Iterator[None]:
        """Report a fault in text that is read inside the block at `op`."""
        try:
            yield
        except syntax.Malformed as fault:
            raise self.error(op, fault.message, fault.help) from None


def result_names(op: TextOp, text: str) -> list[str]:
    """How uses refer to each result of an op."""
    if not op.results or text[op.start] != "%":
        return []
    names = []
    written = syntax.blank_comments(text[op.start : text.find("=", op.start)])
    for name, count in RESULT_GROUP.findall(written):
        names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
    return names


def name_of(value: Value, source: Source) -> str:
    """A value's name in the text. A value that the text leaves implicit is `%_`."""
    if type(value) is BlockArgument:
        names: Any = cast(TextBlock, value.block).arg_names
        return str(names[value.index]) if value.index < len(names) else "%_"
    assert isinstance(value, OpResult)
    op: Any = value.op
    if only := _ONLY_RESULT.match(source.text, op.start):
        return only[1]
    names = result_names(op, source.text)
    return str(names[value.index]) if value.index < len(names) else "%_"
