"""The extracted relations, and the way back from their identifiers to the IR."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from pydatalog_ir.ir import Module, Op, Value
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.symbols import signature
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.limits import VALUES_PER_OP
from pydatalog_ir.sites import Site

Row = tuple[Any, ...]


def lane_suffixes(layout: Layout) -> list[str]:
    """What follows a value's name in that of each of its nodes."""
    count = len(layout.lanes)
    return [""] if count == 1 else [f".{lane}" for lane in range(count)]


class Facts:
    def __init__(self, module: Module, sites: list[Site]) -> None:
        self.module = module
        self.sites = sites
        """By site number."""
        self.tuning = False
        """The relations of rules/clients/tuning/facts.dl are kept up too."""
        self.relations: defaultdict[str, list[Row]] = defaultdict(list)
        self.ops: list[Op] = []
        """By op number. A function is the first op of its own body."""
        self.values: list[Value] = []
        """The value of node `v7`, and of its lanes `v7.0`, `v7.1`, ..., is at index 7."""
        self.symbols: dict[str, Op] = {}
        """The function or global behind each name."""
        self.for_slots: dict[str, list[tuple[Op, str, Row]]] = {
            relation: [] for relation in ("seed", "derivative", "differentiated")
        }
        """The rows that hold for as long as a slot of an inner site is not demoted."""

    def add(self, relation: str, *row: Any) -> None:
        self.relations[relation].append(row)

    def arities(self) -> dict[str, dict[str, int]]:
        """How many arguments and results each function has or, if it is variadic, may have."""
        functions = {name: op for name, op in self.symbols.items() if is_function(op.name)}
        signatures = {name: signature(op, self.module) for name, op in functions.items()}
        return {
            name: {"arg": VALUES_PER_OP if variadic else len(arguments), "ret": len(results)}
            for name, (arguments, results, variadic, *_) in signatures.items()
        }

    def homes(self) -> dict[int, str]:
        """The function of each op."""
        functions: dict[int, str] = dict(self.relations["block"])
        return {op: functions[block] for op, _, block in self.relations["op"]}

    def value_of(self, node: str) -> Value | None:
        """The value that a node stands for, if it is one of the module's."""
        number = node[1:].partition(".")[0]
        return self.values[int(number)] if node[0] == "v" and number.isdecimal() else None
