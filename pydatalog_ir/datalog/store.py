"""Relations and their indices while the embedded engine runs."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import islice, repeat
from operator import itemgetter
from typing import Any

# A relation's name, or how to build a structure from one: (kind, source, arity, columns, detail).
Spec = str | tuple[str, "Spec", int, tuple[int, ...], Any]

SELECTION = "selection"  # The rows that have the values `detail` in `columns`.
MEMBERS = "members"  # A container of what the rows have in `columns`.
GROUPS = "groups"  # The rows by what they have in `columns`.
ORDERED = "ordered"  # By the same key, the sorted values of the column `detail`.

_SAMPLE = 1000


class Store(dict[Spec, Any]):
    """Builds each structure when it is first asked for.

    A row or a key of one column is the bare value. Nothing that is iterated is a set.
    """

    def __missing__(self, spec: Spec) -> Any:
        assert isinstance(spec, tuple)
        kind, source, arity, columns, detail = spec
        rows = self[source]
        grouped = (GROUPS, source, arity, columns, None)
        built: Any
        if kind == SELECTION:
            built = self[grouped].get(detail, ())
        elif kind == MEMBERS:
            built = self.get(grouped) or set(_project(rows, arity, columns))
        elif kind == GROUPS:
            built = _group_distinct(rows, arity, columns) or _group(
                _project(rows, arity, columns), rows
            )
        else:
            built = _group(_project(rows, arity, columns), _project(rows, arity, (detail,)))
            for values in built.values():
                values.sort()
        self[spec] = built
        return built


def needs(spec: Spec) -> list[Spec]:
    """A spec, and all that building it reads."""
    if isinstance(spec, str):
        return [spec]
    kind, source, arity, columns, _ = spec
    return [spec, *needs((GROUPS, source, arity, columns, None) if kind == SELECTION else source)]


def _project(rows: Collection[Any], arity: int, columns: tuple[int, ...]) -> Iterable[Any]:
    if len(columns) == arity:
        return rows
    return map(itemgetter(*columns), rows) if columns else repeat((), len(rows))


def _group_distinct(
    rows: Collection[Any], arity: int, columns: tuple[int, ...]
) -> dict[Any, tuple[Any]] | None:
    """The groups if no two rows share a key: tuples are smaller than lists, and faster to make."""
    if len(rows) < _SAMPLE or len(set(islice(_project(rows, arity, columns), _SAMPLE))) < _SAMPLE:
        return None
    groups = dict(zip(_project(rows, arity, columns), zip(rows), strict=True))
    return groups if len(groups) == len(rows) else None


def _group(keys: Iterable[Any], values: Iterable[Any]) -> dict[Any, list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for key, value in zip(keys, values, strict=True):
        if key in groups:
            groups[key].append(value)
        else:
            groups[key] = [value]
    return groups
