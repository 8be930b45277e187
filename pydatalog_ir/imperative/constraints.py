"""What the solver is given: the facts, constraints and hooks that the core reads, with indices."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from pydatalog_ir.datalog import Row, Solution

_FACTS = """
    site activity no_zero lone_half grouped applied inner_site function declared global
    parameter parameter_attribute mark property shadow_global initial_address mentions op pointer
    offset_of store bound infinity to_the_end incomplete unanalyzed by_call
"""
_CONSTRAINTS = """
    live home copied moved computed same_address may_address merges address interval stride join
    allocated refers unknown_address stores_address access in_transit immutable exposed plain_data
    self_shadowed direct_call function_pointer actual actual_result result_port handed_back
    rest_port presumed_shadowed recurses transparent simple differentiates runs_unknown given
    captured lent taken unconfined alike offset_limit depth_limit
"""
_HOOKS = """
    promoted accessor_result bounded_argument singleton ordered version_after version_before
    final_version lives_on replaced_before required callers_known waived extra_access leaks
"""
GIVEN = (_FACTS + _CONSTRAINTS + _HOOKS).split()


class Constraints:
    def __init__(self, rows: Solution) -> None:
        self._rows = rows
        self._indices: dict[tuple[str, int, int], dict[Row, list[Row]]] = {}
        self.bound: dict[str, int] = dict(rows["bound"])
        self.home: dict[int, str] = dict(rows["home"])
        self.roots = {function for _, function, _ in rows["site"]}
        [(self.infinity,)], [(self.to_the_end,)] = rows["infinity"], rows["to_the_end"]

    def __getitem__(self, relation: str) -> Collection[Row]:
        return self._rows[relation]

    def rows(self, relation: str, *key: Any, at: int = 0) -> list[Row]:
        """The other columns of the rows that have `key` from column `at` on."""
        end = at + len(key)
        if (relation, at, end) not in self._indices:
            index = self._indices[relation, at, end] = defaultdict(list)
            for row in self[relation]:
                index[row[at:end]].append(row[:at] + row[end:])
        return self._indices[relation, at, end].get(key, [])

    def values(self, relation: str, *key: Any, at: int = 0) -> list[Any]:
        """The first of those columns."""
        return [row[0] for row in self.rows(relation, *key, at=at)]

    def has(self, relation: str, *key: Any) -> bool:
        return bool(self.rows(relation, *key))

    def can_run(self, op: int) -> bool:
        return any(self.has("live", block) for _, block in self.rows("op", op))

    def is_function(self, name: str) -> bool:
        return self.has("function", name) or self.has("declared", name)

    def join(self, a: int, b: int) -> tuple[int, int]:
        """The stride that covers both, and the period by which offsets are then reduced."""
        [(stride, period)] = self.rows("join", a, b)
        return stride, period

    def widen(self, step: int) -> int:
        """The stride of a pointer that may be moved by `step` any number of times."""
        return abs(step) if self.has("stride", abs(step)) else 1
