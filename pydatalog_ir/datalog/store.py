"""Relations, indices and functions while the embedded engine runs."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import Any

from pydatalog_ir.datalog import machine
from pydatalog_ir.datalog.functors import FUNCTORS
from pydatalog_ir.datalog.solution import Row

Spec = str | tuple[Any, ...]
"""A relation's name, or one of these kinds with what it takes."""
INDEX = "index"  # A relation, and its key columns.
SCRATCH = "scratch"  # A name and an arity. One named by a rule's number has that rule's proofs.
FUNCTION = "function"  # A functor's name.
EXTREME = "extreme"  # The arguments of `_extreme`.


class Store(dict[Spec, Any]):
    """Makes each thing when it is first asked for."""

    def __init__(self) -> None:
        self.run = machine.run
        self._pool = machine.Pool()

    def relation(self, arity: int, rows: Iterable[Row] = ()) -> machine.Relation:
        return machine.Relation(self._pool, arity, rows)

    def __missing__(self, spec: Spec) -> Any:
        assert isinstance(spec, tuple)
        kind, source, *details = spec
        made: Any
        if kind == INDEX:
            made = machine.Index(self[source], *details)
        elif kind == SCRATCH:
            made = self.relation(*details)
        elif kind == FUNCTION:
            made = FUNCTORS[source]
        else:
            made = _extreme(self[source], *details)
        self[spec] = made
        return made


def needs(spec: Spec) -> list[Spec]:
    """A spec, and all that making it reads."""
    return [spec, *needs(spec[1])] if spec[0] in (INDEX, EXTREME) else [spec]


def _extreme(
    index: machine.Index, column: int, greatest: bool, operators: tuple[str, ...]
) -> Callable[..., Any]:
    """Given a key and a limit for each operator: the extreme value in `column`, if there is one."""
    runs: dict[Row, list[Any]] = {}
    searches = [(o[0] == "<", bisect_left if o in ("<", ">=") else bisect_right) for o in operators]

    def find(*values: Any) -> Any:
        key = values[: len(values) - len(searches)]
        if (run := runs.get(key)) is None:
            run = runs[key] = sorted([row[column] for row in index.get(key)])
        start, end = 0, len(run)
        for at, (is_upper, search) in enumerate(searches, len(key)):
            cut = search(run, values[at], start, end)
            start, end = (start, cut) if is_upper else (cut, end)
        return run[end - 1 if greatest else start] if start < end else None

    return find
