"""The floats of a kept argument whose derivative is always zero, by the source's names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pydatalog_ir.datalog import Solution
from pydatalog_ir.ir.source import Member
from pydatalog_ir.report.model import Part
from pydatalog_ir.report.wording import Names, argument, listing
from pydatalog_ir.sites import Site

WANTED = ("part_read", "loaded_as")
_MOST = 4096
"""No more floats of one argument are looked at."""
_TO_THE_END = 1 << 24


class _Read(NamedTuple):
    """A row of `part_read` in rules/clients/parts.dl."""

    cell: str
    offset: int
    stride: int
    size: int
    low: int
    high: int
    fate: str

    def covers(self, start: int, size: int) -> bool:
        if start >= self.high or start + size <= self.low:
            return False
        gap = (start - self.offset) % self.stride if self.stride else 0
        return gap < self.size or self.stride - gap < size


class Parts:
    def __init__(self, solution: Solution, names: Names) -> None:
        self._names = names
        self._reads: defaultdict[tuple[int, str], list[_Read]] = defaultdict(list)
        self._sizes: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        for site, slot, *read in solution["part_read"]:
            self._reads[site, slot].append(_Read(*read))
        for site, slot, size in solution["loaded_as"]:
            self._sizes[site, slot].add(size)

    def inactive(self, numbers: Sequence[int], slot: str) -> list[Part]:
        """Those that are inactive at each of these copies of a site."""
        if not all(self._reads.get((number, slot)) for number in numbers):
            return []
        reads = {read for number in numbers for read in self._reads[number, slot]}
        site, found = self._names.problem.sites[numbers[0]], []
        for name, start, size in islice(self._floats(site, slot, numbers[0], reads), _MOST):
            fates = {read.fate for read in reads if read.covers(start, size)}
            if "active" not in fates:
                found.append(Part(name, start, size, reason(fates)))
        return found

    def named(self, number: int, slot: str, name: str) -> Member | None:
        """It may be an element past those that the function is known to read."""
        if not (reads := {*self._reads.get((number, slot), ())}):
            return None
        floats = [
            *islice(self._floats(self._names.problem.sites[number], slot, number, reads), _MOST)
        ]
        index, sizes = re.fullmatch(r"\w+\[(\d{1,7})\]", name), self._sizes[number, slot]
        if (
            index
            and len(sizes) == 1
            and (size := min(sizes))
            and all(m.name[-1] == "]" for m in floats)
        ):
            floats.append(Member(name, int(index[1]) * size, size))
        return next((member for member in floats if member.name == name), None)

    def cells(self, number: int, slot: str, member: Member) -> list[tuple[str, str]]:
        """The cells that have a byte of a member, each with its fate."""
        reads = self._reads[number, slot]
        return sorted((r.cell, r.fate) for r in reads if r.covers(member.offset, member.size))

    def _floats(self, site: Site, slot: str, number: int, reads: set[_Read]) -> Iterator[Member]:
        """The fields of a struct, or the elements of an array up to the last that is read."""
        name, value = self._names.subject(site, slot), argument(site, slot)
        members = self._names.problem.module.members(value) if value else None
        if members and members[0].name:
            yield from (member._replace(name=name + member.name) for member in members)
            return
        sizes = (
            {member.size for member in members}
            if members is not None
            else self._sizes[number, slot]
        )
        end = max((read.high for read in reads if read.high < _TO_THE_END), default=0)
        if len(sizes) == 1 and (size := min(sizes)):
            yield from (Member(f"{name}[{n}]", n * size, size) for n in range(end // size))


def reason(fates: set[str]) -> str:
    if named := sorted(filter(None, fates)):
        return f"only {listing(named)}"
    return "reaches no output" if fates else "never used"
