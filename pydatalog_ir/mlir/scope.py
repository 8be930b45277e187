"""The values and blocks that names stand for while a region is being read."""

from __future__ import annotations

import re

from xdsl.ir import Attribute, Region

from pydatalog_ir.ir import OpBlock, Source, Value, layout_of
from pydatalog_ir.ir.forms import type_of
from pydatalog_ir.ir.types import UNKNOWN, Layout
from pydatalog_ir.words import excerpt


class Scope:
    """One open region. A block may use a value that a later block defines."""

    def __init__(self, source: Source, outer: Scope | None, start: int, isolated: bool) -> None:
        self.source = source
        self.outer = outer
        self.start = start
        self.isolated = isolated
        self.values: dict[str, Value] = outer.values if outer and not isolated else {}
        self.early: dict[str, tuple[Value, list[int]]] = (
            outer.early if outer and not isolated else {}
        )
        """For each name used before its definition, a stand-in and the ops that use it."""
        self._own: list[str] = []
        self._blocks: list[OpBlock] = []
        self._labels: dict[str, OpBlock] = {}
        self._wanted: dict[str, int] = {}

    def _find(self, name: str) -> Value | None:
        """`%a` and `%a#0` are the same value."""
        twin = name.removesuffix("#0") if "#" in name else name + "#0"
        found = self.values.get(name)
        return self.values.get(twin) if found is None else found

    def has(self, name: str) -> bool:
        return self._find(name) is not None

    def layout_of(self, name: str) -> Layout:
        value = self._find(name)
        return UNKNOWN if value is None else layout_of(value)

    def use(self, name: str, user: int) -> Value:
        if (value := self._find(name)) is not None:
            return value
        name = name.removesuffix("#0")
        if name not in self.early:
            stand_in = OpBlock()
            stand_in.set_arguments([type_of(UNKNOWN)])
            self.early[name] = stand_in.args[0], []
        value, users = self.early[name]
        users.append(user)
        return value

    def define(self, name: str, value: Value, place: int) -> None:
        if name in self.values:
            raise self._error(place, name, "is defined twice", "rename one of them")
        self.values[name] = value
        self._own.append(name)
        if self.early and (pending := self.early.pop(name.removesuffix("#0"), None)):
            stand_in, users = pending
            for user in users:
                if not self.start < user < self._blocks[-1].start:
                    raise self._error(user, name, "is not defined at this point")
            stand_in.replace_all_uses_with(value)

    def block_named(self, label: str, user: int) -> OpBlock:
        if label not in self._labels:
            self._labels[label] = OpBlock()
            self._wanted[label] = user
        return self._labels[label]

    def start_block(
        self, label: str | None, arguments: list[tuple[str, Attribute]], place: int
    ) -> None:
        block = OpBlock() if label is None else self.block_named(label, place)
        if label is not None and self._wanted.pop(label, None) is None:
            raise self._error(place, label, "is defined twice")
        if len(self._blocks) == 1 and self._blocks[0].args and self._blocks[0].is_empty:
            raise self._error(place, label or "", "follows a block that has no ops")
        block.start = place
        block.arg_names = tuple(name for name, _ in arguments)
        block.set_arguments([kind for _, kind in arguments])
        self._blocks.append(block)
        for name, value in zip(block.arg_names, block.args, strict=True):
            self.define(name, value, place)

    def current_block(self) -> OpBlock:
        if not self._blocks:
            self.start_block(None, [], self.start)
        return self._blocks[-1]

    def close(self) -> Region:
        for label, user in self._wanted.items():
            raise self._error(user, label, "is not a block of this region")
        if self.isolated:
            for name, (_, users) in self.early.items():
                raise self._error(users[0], name, "is not defined", "define it, or fix its name")
        else:
            for name in self._own:
                del self.values[name]
        return Region(self._blocks)

    def _error(self, start: int, name: str, fault: str, help: str = "") -> Exception:
        """An error at the first mention of `name` in the op that starts at `start`."""
        found = re.compile(re.escape(name) + r"(?![-\w$.])").search(self.source.text, start)
        return self.source.error(
            found.start() if found else start, f"{excerpt(name)} {fault}", help
        )
