"""Merges the functions that many indirect calls choose among, as a virtual method's overriders.

Each call would have each of them as a target. Instead, their tables get one function that calls
any of them. Only which table holds which of them is forgotten.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.facts.symbols import Symbols
from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.facts.walk import Walk

FEWEST, PAIRS = 16, 1_000
"""So many functions, or more, are merged if with the indirect calls they make more pairs."""


def merge_targets(facts: Facts, symbols: Symbols) -> None:
    rows = facts.relations
    for by in (1, 0):  # Those at one offset of many tables, then those in one table.
        merged: dict[int, str] = {}
        for group in [*_large_groups(facts, symbols, by)]:
            members = [*dict.fromkeys(rows["initial_address"][n][2] for n in group)]
            name = symbols.fresh(members[0], first := facts.symbols[members[0]])
            Walk(facts, symbols, name, first).extract_wrapper(members)
            facts.add("mark", name, "merged")
            merged |= dict.fromkeys(group, name)
        for number, name in merged.items():
            row = rows["initial_address"][number]
            rows["initial_address"][number] = *row[:2], name, *row[3:]


def _large_groups(facts: Facts, symbols: Symbols, column: int) -> Iterator[list[int]]:
    """Rows of `initial_address` that agree in `column`, and in the type of their functions."""
    rows = facts.relations
    calls, groups = len(rows["indirect_call"]), defaultdict(list)
    if calls * len(rows["initial_address"]) <= PAIRS:
        return
    plain = {name for name, _ in rows["function"]} - {name for name, _ in rows["mark"]}
    for number, row in enumerate(rows["initial_address"]):
        if row[2] in plain and not (declared := symbols.signature(facts.symbols[row[2]])).variadic:
            types = (tuple(t.text for t in side) for side in (declared.arguments, declared.results))
            groups[row[column], *types].append(number)
    for group in groups.values():
        members = len({rows["initial_address"][number][2] for number in group})
        if members >= FEWEST and members * calls > PAIRS:
            yield group
