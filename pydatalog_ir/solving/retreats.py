"""What is given up, step by step, when the rules outgrow their budget."""

from __future__ import annotations

from collections import Counter

from pydatalog_ir import datalog
from pydatalog_ir.facts import Facts

POINTS_TO_ROWS = 1_000_000
POINTS_TO_ROWS_PER_FACT = 10
_ATTEMPTS = 3
_BLAMED_SHARE = 0.75
_LAST_CHANCE = 4
"""The budget grows this much before the whole module pays for some functions."""


class Retreats:
    def __init__(self) -> None:
        self._attempts = _ATTEMPTS
        self._whole = ["shallow", "flat", "none"]

    @property
    def any_left(self) -> bool:
        return bool(self._whole)

    def budgets(self, facts: Facts) -> dict[str, int]:
        """Flat points-to has none, since the next step gives up everything."""
        rows = POINTS_TO_ROWS + POINTS_TO_ROWS_PER_FACT * sum(map(len, facts.relations.values()))
        rows *= 1 if self._attempts else _LAST_CHANCE
        return {"points_to": rows} if "flat" in self._whole else {}

    def coarsen_points_to(self, facts: Facts, so_far: datalog.Facts) -> None:
        """Makes the functions shallow that have most of its rows, for as long as that helps."""
        if not self._attempts:
            self.coarsen_module(facts)
            return
        rows = facts.relations["property"]
        new = sorted({(function, "shallow") for function in _heaviest(so_far)}.difference(rows))
        rows += new
        self._attempts = self._attempts - 1 if new else 0

    def coarsen_module(self, facts: Facts) -> None:
        self._attempts = 0
        facts.add("coarsened", self._whole.pop(0))


def _heaviest(so_far: datalog.Facts) -> list[str]:
    homes = {name: function for name, function, _ in so_far["object"]}
    rows = Counter(homes.get(row[1]) for row in so_far["points_to"])
    rows.update(homes.get(row[3]) for row in so_far["lands"])
    found, left = [], _BLAMED_SHARE * rows.total()
    for function, count in rows.most_common():
        if function and left > 0:
            found.append(function)
            left -= count
    return found
