"""The xdsl classes that the readers build. They remember where in the input they came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from types import MappingProxyType
from typing import Any, TypeVar, cast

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

from pydatalog_ir.ir.forms import Form
from pydatalog_ir.ir.types import Layout

Value = SSAValue[Any]

_NOWHERE = cast("Any", None)
"""An xdsl location would import all of its builtin dialect."""


class _Values(SSAValues[Any]):
    """Indexed at the speed of a tuple."""

    __getitem__ = tuple.__getitem__  # type: ignore[assignment]


_NO_VALUES = _Values()

layout_of: Callable[[Value], Layout] = attrgetter("_type.layout")


class Op(Operation):
    """An op of any dialect. Operands are in the order of MLIR's generic form."""

    traits = OpTraits(tuple)
    __hash__ = object.__hash__
    __eq__ = object.__eq__
    # Attributes stay in the form, so all ops share these.
    properties = attributes = cast("dict[str, Attribute]", MappingProxyType({}))
    location = _NOWHERE
    form: Form
    start: int
    """Its position, which its `Source` can turn into a place. Positions are in file order."""

    def blocks(self) -> Iterator[OpBlock]:
        for region in self.regions:
            yield from cast("Iterator[OpBlock]", iter(region.blocks))

    def enclosing(self) -> Op | None:
        return cast("Op | None", self.parent_op())


AnyOp = TypeVar("AnyOp", bound=Op)
_classes: dict[tuple[str, type], Any] = {}


def op_class(name: str, base: type[AnyOp]) -> type[AnyOp]:
    """xdsl keeps an op's name on its class."""
    if (name, base) not in _classes:
        _classes[name, base] = type(base.__name__, (base,), {"name": name})
    found: type[AnyOp] = _classes[name, base]
    return found


class OpBlock(Block):
    start: int = 0
    arg_names: tuple[str, ...] = ()
    """The names of its arguments, where the reader has them at hand."""

    def set_arguments(self, types: list[Attribute]) -> None:
        """A branch may name a block before its arguments are known."""
        self._args = tuple([BlockArgument(kind, self, n, _NOWHERE) for n, kind in enumerate(types)])

    def append(self, kind: type[AnyOp], form: Form, operands: Sequence[Value], start: int) -> AnyOp:
        """Add an op. This is `Operation.__init__` and `add_op` without their checks."""
        op = object.__new__(kind)
        op.form, op.start = form, start
        uses = []
        for index, value in enumerate(operands):
            following = value.first_use
            use = value.first_use = Use(op, index, None, following)
            if following is not None:
                following._prev_use = use
            uses.append(use)
        op._operands, op._operand_uses = _Values(operands), tuple(uses)
        kinds = form.result_types
        if not kinds:
            op.results = _NO_VALUES
        elif len(kinds) == 1:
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

    def put_first(self, other: OpBlock) -> None:
        """Move the ops of `other` before those of this block, which has some."""
        if other._last_op is not None and self._first_op is not None:
            for op in other.op_list():
                op.parent = self
            other._last_op._next_op, self._first_op._prev_op = self._first_op, other._last_op
            self._first_op = other._first_op

    def op_list(self) -> list[Op]:
        ops, op = [], self._first_op
        while op is not None:
            ops.append(op)
            op = op._next_op
        return cast("list[Op]", ops)


def incoming(argument: Value) -> list[Value] | None:
    """What the branches to a block pass for one of its arguments."""
    assert isinstance(argument, BlockArgument)
    passed = []
    for use in argument.block.uses:
        branch = use.operation
        after = sum(len(target.args) for target in branch.successors[use.index :])
        if after > len(branch.operands):
            return None
        passed.append(branch.operands[argument.index - after])
    return passed or None
