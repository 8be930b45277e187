"""Which functions are worth a copy for each call.

A summary covers all the targets of an indirect call, whichever caller supplied them. In a copy that
only one call enters, the targets are that call's.
"""

from __future__ import annotations

from collections import Counter, defaultdict

from pydatalog_ir.datalog import Solution
from pydatalog_ir.facts import Facts
from pydatalog_ir.graphs import closure


def worth_unfolding(facts: Facts, solution: Solution) -> dict[str, int]:
    """The functions on the way to a call that may run different code on floats, and their sizes."""
    targets = defaultdict(set)
    for op, name in solution["target_of"]:
        targets[op].add(name)
    if all(len(names) == 1 for names in targets.values()):
        return {}
    rows = facts.relations
    functions: dict[int, str] = dict(rows["block"])
    homes = {op: functions[block] for op, _, block in rows["op"]}
    callers = defaultdict(list)
    for op, name, _ in rows["op"]:
        callers[name].append(homes[op])

    others = {row[0] for kind in ("integer", "pointer") for row in rows[kind]}
    given = (*rows["result"], *rows["load"], *rows["store"], *rows["returned"])
    numeric = closure(
        (homes[op] for op, *_, node in given if node not in others), callers.__getitem__
    )
    mixing = (homes[op] for op, names in targets.items() if len(names) > 1 and names & numeric)
    recursive = {name for name, word in rows["attribute"] if word == "recursive"}
    chosen = closure(mixing, callers.__getitem__) - recursive
    if all(len(callers[name]) <= 1 for name in chosen):
        return {}
    sizes = Counter(homes.values())
    return {name: sizes[name] for name in chosen}
