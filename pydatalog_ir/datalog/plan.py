"""A compiled rule set. It is plain data, so that `marshal` can keep it."""

from __future__ import annotations

from pydatalog_ir.datalog.solution import Row
from pydatalog_ir.datalog.store import Spec

Seed = tuple[str, int, dict[Row, int]]
"""A relation, its arity, and the number of the rule that each of its written facts is."""

Code = tuple[bytes, bytes, Row, tuple[Spec, ...]]
"""The steps, entries, frame and operands of `machine.run`."""

Stage = tuple[list[Seed], Code | None, set[Spec]]
"""A stratum's relations, its code if it has rules, and all that it takes from the store."""

RuleInfo = tuple[tuple[str, int, int, str], str, list[tuple[str, int]], bool, bool]
"""A rule's origin, its head, each premise's relation and arity, and whether it has a body and
whether it was written as a fact."""

Plan = tuple[dict[str, bool], list[Stage], list[RuleInfo]]
"""Whether each relation is an input, the stages in order, and the rules by number."""
