"""The model tables and the bounds: all that this solver takes from the rule files."""

from __future__ import annotations

from collections import defaultdict

from pydatalog_ir import datalog
from pydatalog_ir.datalog import Facts, Row, Rules

EFFECTS = ("flows", "copies", "relays", "allocates")
VOCABULARY = (
    *EFFECTS,
    *("computes", "lanewise", "inert", "returns_operand", "copies_bytes", "fills_bytes"),
)
_STRUCTURE = (
    *("structural", "selects", "converts", "passes_through", "two_way", "runs_one", "sequential"),
    *("forwards", "counted_loop", "mixes", "reduces", "launches", "replaces_outputs"),
    *("returns_twice", "custom_derivative", "inactive_mark", "throws_type", "plain_type"),
    "type_description",
)


class Models:
    def __init__(self, rules: Rules, facts: Facts) -> None:
        tables = datalog.solve(rules, facts, [*VOCABULARY, *_STRUCTURE, "bound"])
        self.bounds: dict[str, int] = dict(tables["bound"])
        self._lines: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
        for table in (*VOCABULARY, *_STRUCTURE):
            for name, *rest in tables[table]:
                self._lines[table, name].append(tuple(rest))

    def lines(self, table: str, name: str) -> list[Row]:
        """The other columns of each line of `table` about `name`."""
        return self._lines.get((table, name), [])

    def lists(self, name: str, *tables: str) -> bool:
        """Whether any of `tables` has a line about `name`."""
        return any((table, name) in self._lines for table in tables)
