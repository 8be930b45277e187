"""The values of one function, and what the handler of each op needs to state its facts."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from pydatalog_ir.errors import Malformed
from pydatalog_ir.facts.symbols import Symbols
from pydatalog_ir.facts.tables import Facts, Row, lane_suffixes
from pydatalog_ir.ir import Op, Value, layout_of
from pydatalog_ir.ir.types import UNKNOWN, Layout

Nodes = tuple[str, ...]
"""One value's nodes, lane by lane."""


class Body:
    def __init__(self, facts: Facts, symbols: Symbols, name: str, function: Op) -> None:
        self.facts = facts
        self.module = facts.module
        self.add = facts.add
        self.symbols = symbols
        self.name = name
        self.function = function
        self.block = -1
        """The block of the op that is being stated."""
        self._nodes: dict[int, Nodes] = {}
        self._rows = facts.relations
        self._operands, self._results_of = self._rows["operand"], self._rows["result"]

    def new_op(self, op: Op, name: str, block: int) -> int:
        number = len(self.facts.ops)
        self.facts.ops.append(op)
        self.add("op", number, name, block)
        return number

    def nodes(self, value: Value) -> Nodes:
        found = self._nodes.get(key := id(value))
        if found is None:
            known, layout = self.facts.values, layout_of(value)
            name = f"v{len(known)}"
            # A float is the most common value, and is in no relation of its own.
            is_float = layout.kind == "float" and not layout.family
            found = self._nodes[key] = (name,) if is_float else self.new_nodes(name, layout)
            known.append(value)
        return found

    def new_nodes(self, name: str, layout: Layout) -> Nodes:
        if layout is UNKNOWN:
            self.add("untyped", name)
            return (name,) * self.module.types.most_lanes
        suffixes, kinds = _lanes(layout)
        found = (name,) if len(suffixes) == 1 else tuple([name + suffix for suffix in suffixes])
        for relation, lane, more in kinds:
            self._rows[relation].append((found[lane], *more))
        return found

    def list_values(self, relation: str, owner: int | str, listed: Iterable[Nodes]) -> None:
        rows = self._rows[relation]
        for position, nodes in enumerate(listed):
            for lane, node in enumerate(nodes):
                rows.append((owner, position, lane, node))

    def operands_and_results(self, op: Op, number: int) -> None:
        known, counts = self._nodes, set()
        for rows, listed in ((self._operands, op._operands), (self._results_of, op.results)):
            for position, value in enumerate(listed):
                lanes = known.get(id(value)) or self.nodes(value)
                counts.add(count := len(lanes))
                if count == 1:
                    rows.append((number, position, 0, lanes[0]))
                else:
                    rows += [(number, position, *lane) for lane in enumerate(lanes)]
        if len(counts) > 1:
            self.add("ragged", number)

    def require_match(self, given: Iterable[Value], wanted: list[Layout], what: str) -> None:
        layouts = [*map(layout_of, given)]
        if layouts == wanted:
            return
        if len(layouts) != len(wanted):
            raise Malformed(f"{len(layouts)} values are given for the {len(wanted)} {what}")
        for position, (have, want) in enumerate(zip(layouts, wanted, strict=True)):
            if len(have.lanes) != len(want.lanes) and UNKNOWN not in (have, want):
                raise Malformed(
                    f"value {position} does not have the type of its place in the {what}"
                )


@lru_cache(maxsize=4096)
def _lanes(layout: Layout) -> tuple[list[str], list[tuple[str, int, Row]]]:
    """The suffix of each lane, and each relation that a lane's node is in."""
    kinds: list[tuple[str, int, Row]] = []
    for lane, (_, part) in enumerate(layout.lanes):
        if part.family in ("struct", "array", "vector", "tensor", "tuple") and part.kind != "float":
            kinds.append(("aggregate", lane, ()))
        if part.kind in ("int", "bool"):
            kinds.append(("integer", lane, ((part.element or part).bits or 8 * part.size,)))
        elif part.kind != "float":
            kinds.append(("pointer" if part.kind == "pointer" else "untyped", lane, ()))
    return lane_suffixes(layout), kinds
