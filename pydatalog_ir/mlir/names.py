"""What MLIR text calls a value."""

from __future__ import annotations

import re
from typing import Any, cast

from xdsl.ir import BlockArgument, OpResult

from pydatalog_ir.ir import Op, OpBlock, Value
from pydatalog_ir.mlir import syntax

RESULT_GROUP = re.compile(rf"(%{syntax.SUFFIX})(?:\s*:\s*(\d{{1,9}}))?")
_ONLY_RESULT = re.compile(rf"(%{syntax.SUFFIX}) =")


def result_names(op: Op, text: str) -> list[str]:
    """How uses refer to each result of an op."""
    if not op.results or text[op.start] != "%":
        return []
    names = []
    written = syntax.blank_comments(text[op.start : text.find("=", op.start)])
    for name, count in RESULT_GROUP.findall(written):
        names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
    return names


def name_of(value: Value, text: str) -> str:
    """A value's name in the text. A value that the text leaves implicit is `%_`."""
    if type(value) is BlockArgument:
        names: Any = cast(OpBlock, value.block).arg_names
        return str(names[value.index]) if value.index < len(names) else "%_"
    assert isinstance(value, OpResult)
    op: Any = value.op
    if only := _ONLY_RESULT.match(text, op.start):
        return only[1]
    names = result_names(op, text)
    return str(names[value.index]) if value.index < len(names) else "%_"
