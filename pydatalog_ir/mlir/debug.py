"""Reads places and the names of variables from the locations and debug ops of MLIR text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import cast

from xdsl.ir import BlockArgument

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Op, OpBlock, Source, Value
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.source import Origin
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.attributes import TextOp

SHORT_LOCATION = re.compile(r" loc\((?:#\w+|unknown)\)")
_LOCATION = re.compile(r" loc\((?:#\w+|unknown)\)")
_SOURCE_BYTES = 16 << 20
_HEADER_LINES = 12
_NEIGHBOURS = 200
_LOCATION = re.compile(r"loc\((?<!\wloc\()")
_ALIAS = r"#[\w$.-]+"
_LOCATION_PART = re.compile(rf"({syntax.STRING})(?::(\d{{1,9}})(?::(\d{{1,9}}))?)?|({_ALIAS})")
_NAMING = ("jax.arg_info", "fir.bindc_name")
_ARGUMENT_NAME = re.compile(rf"(?:{'|'.join(_NAMING)})\s*=\s*({syntax.STRING})")


class TextDebug:
    def __init__(self, source: Source, resolve: Callable[[str], str]) -> None:
        """`resolve` looks through an attribute alias."""
        self.source, self.resolve = source, resolve
        self._declarations: dict[int, dict[str, str]] = {}

    @cached_property
    def has_locations(self) -> bool:
        return bool(_LOCATION.search(self.source.text))

    @cached_property
    def _has_variables(self) -> bool:
        return "llvm.intr.dbg." in self.source.text

    @cached_property
    def _names_arguments(self) -> bool:
        return self.has_locations or any(key in self.source.text for key in _NAMING)

    def origins(self, location: str) -> Iterator[Origin]:
        pending, seen = _LOCATION_PART.findall(location)[::-1], set()
        while pending:
            file, line, column, alias = pending.pop()
            if line and int(line):
                yield syntax.unquote(file), int(line), int(column or 0)
            elif alias not in seen and (text := self.resolve(alias)).startswith("loc("):
                seen.add(alias)
                pending += _LOCATION_PART.findall(text)[::-1]

    def variable(self, value: Value) -> str:
        try:
            return self._described(value) or self._argument_name(value)
        except Malformed:
            return ""

    def _described(self, value: Value) -> str:
        """By a debug op."""
        if not self._has_variables:
            return ""
        owner = cast(Op, value.owner.parent_op())
        parameter = isinstance(value, BlockArgument) and is_function(owner.name)
        parameter = parameter and value.owner is next(owner.blocks())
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
        marks.sort(key=lambda op: ("callsite" in self.resolve(op.loc), op.start))
        for op in marks:
            written = self.source.text[op.start : op.end]
            for text in (*map(self.resolve, re.findall(_ALIAS, written)), written):
                if found := re.search(r"di_local_variable\s*(?=<)", text):
                    fields = syntax.entries(syntax.group(text[found.end() :], "<"))
                    # A local that holds an argument, or an inlined function's, does not name it.
                    inlined = "callsite" in self.resolve(op.loc)
                    if not parameter or ("arg" in fields and not inlined):
                        return syntax.unquote(fields.get("name", ""))
        return ""

    def _argument_name(self, value: Value) -> str:
        """JAX and flang name an argument in its location or in an attribute."""
        if not isinstance(value, BlockArgument) or not self._names_arguments:
            return ""
        written = self._declared(cast(OpBlock, value.block)).get(self.source.name_of(value), "")
        location = self.resolve(syntax.group(written, "(", r"\bloc"))
        found = _ARGUMENT_NAME.search(written) or re.match(
            rf"(?:loc\()?({syntax.STRING})(?!:)", location
        )
        return syntax.unquote(found[1]) if found else ""

    def _declared(self, block: OpBlock) -> dict[str, str]:
        """The text that declares each argument of a block."""
        if id(block) not in self._declarations:
            found = self._declarations[id(block)] = {}
            text, owner = self.source.text, cast(TextOp, block.parent_op())
            header = text[owner.start : owner.region_spans[0][0]].rstrip("{ \t")
            if text[block.start] == "^" and block.first_op:
                header = text[block.start : cast(Op, block.first_op).start]
            for item in syntax.items(syntax.group(syntax.blank_comments(header), "(")):
                found[item.partition(":")[0].strip()] = item
        return self._declarations[id(block)]
