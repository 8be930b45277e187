"""From the identifiers in the relations to what the user wrote."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from pydatalog_ir.facts.tables import Facts, lane_suffixes
from pydatalog_ir.ir import Op, OpBlock, layout_of
from pydatalog_ir.ir.forms import is_function

_VALUE_NODE = re.compile(r"(?<![\w@.$])v(\d{1,9})(?:\.(\d+))?(?![\w.$])")


@dataclass(frozen=True, order=True)
class Entity:
    """A node or an op. `function` is empty and `line` is 0 for a node that is no value."""

    id: str | int
    """What the relations call it. It means nothing outside one run."""
    name: str
    function: str
    line: int

    def __str__(self) -> str:
        within = f"{self.function}, " if self.function else ""
        return f"{self.name} ({within}line {self.line})" if self.line else self.name


class Names:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._source = facts.module.source

    def of(self, type: str, value: str | int) -> Entity | str | int:
        """A value from a column of this type, made readable if it is an identifier."""
        if isinstance(value, str):
            return self.node(value) if type in ("Node", "Object") else value
        if type == "Op" and value in self._op_names:
            return self.op(value)
        if type == "Site" and 0 <= value < len(self._facts.sites):
            return self.site(value)
        return value

    def node(self, node: str) -> Entity:
        """A node or an object that is made from a value has that value's name inside its own."""
        found = _VALUE_NODE.search(node)
        if not found or int(found[1]) >= len(self._facts.values):
            return Entity(node, node, "", 0)
        value = self._facts.values[int(found[1])]
        name = self._source.name_of(value) + (f"[{found[2]}]" if found[2] else "")
        owner = cast("Op | OpBlock", value.owner)
        op = owner if isinstance(owner, Op) else cast(Op, owner.parent_op())
        name = node[: found.start()] + name + node[found.end() :]
        return Entity(node, name, _function(op), self._line(owner.start or op.start))

    def op(self, number: int) -> Entity:
        op = self._facts.ops[number]
        return Entity(number, self._op_names[number], _function(op), self._line(op.start))

    def site(self, number: int) -> Entity:
        site = self._facts.sites[number]
        name = f"@{site.callee_name}" if site.callee_name else "region"
        caller = "" if site.kind == "function" else _function(site.op)
        return Entity(number, name, caller, self._line(site.op.start))

    def nodes(self) -> Iterator[Entity]:
        """Every node that is a value of the module, or a lane of one."""
        for number, value in enumerate(self._facts.values):
            for lane in lane_suffixes(layout_of(value)):
                yield self.node(f"v{number}{lane}")

    def ops(self) -> Iterator[Entity]:
        return map(self.op, sorted(self._op_names))

    def sites(self) -> Iterator[Entity]:
        return map(self.site, range(len(self._facts.sites)))

    @cached_property
    def _op_names(self) -> dict[int, str]:
        return {op: name for op, name, _ in self._facts.relations["op"]}

    def _line(self, offset: int) -> int:
        return self._source.place(offset)[0]


def _function(op: Op | None) -> str:
    while op is not None and not is_function(op.name):
        op = op.enclosing()
    return f"@{op.form.defines}" if op else ""
