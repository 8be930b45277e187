# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Follows the steps of one stratum until its relations stop growing.

This is plain Python, which the build also has Cython compile. The annotations that start with
`cython.` then become C types, and the decorated classes and methods become C structs and functions.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from time import perf_counter
from typing import Any

import cython

from pydatalog_ir.datalog.solution import Row
from pydatalog_ir.datalog.steps import Kind, handle_signals

COMPILED = cython.compiled

# These are C variables, since looking up a member of `Kind` would cost more than most steps do.
END = cython.declare(cython.int, Kind.END.value)
ROW = cython.declare(cython.int, Kind.ROW.value)
SEARCH = cython.declare(cython.int, Kind.SEARCH.value)
PROBE = cython.declare(cython.int, Kind.PROBE.value)
ABSENT = cython.declare(cython.int, Kind.ABSENT.value)
UNLESS = cython.declare(cython.int, Kind.UNLESS.value)
APPEND = cython.declare(cython.int, Kind.APPEND.value)
RECORD = cython.declare(cython.int, Kind.RECORD.value)
SPEND = cython.declare(cython.int, Kind.SPEND.value)
BLOCK = cython.declare(cython.int, Kind.BLOCK.value)
MOVE = cython.declare(cython.int, Kind.MOVE.value)
EQUAL = cython.declare(cython.int, Kind.EQUAL.value)
UNEQUAL = cython.declare(cython.int, Kind.UNEQUAL.value)
AT_MOST = cython.declare(cython.int, Kind.AT_MOST.value)
ADD = cython.declare(cython.int, Kind.ADD.value)
SUBTRACT = cython.declare(cython.int, Kind.SUBTRACT.value)
CAT = cython.declare(cython.int, Kind.CAT.value)

GOLDEN = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
ALL_BITS = cython.declare(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
SMALL = cython.declare(cython.int, 1 << 30)
MEMOS = cython.declare(cython.int, 1 << 10)
MEMO_SIZE = cython.declare(cython.int, 12)
"""A call is remembered as its function, its number of arguments, its outcome, and the arguments."""


@cython.final
@cython.cclass
class Numbers:
    """An array of 32-bit numbers that can grow. In compiled code, `at` is a bare pointer to it."""

    _array: array[int]
    at: cython.p_int
    size: cython.Py_ssize_t

    def __init__(self, data: bytes) -> None:
        self._array = array("i")
        self.extend(data)

    @cython.cfunc
    def extend(self, data: bytes) -> cython.void:
        self._array.frombytes(data)
        address: cython.size_t
        address, self.size = self._array.buffer_info()
        if cython.compiled:
            self.at = cython.cast(cython.p_int, address)
        else:
            self.at = self._array

    @cython.cfunc
    def reserve(self, size: cython.Py_ssize_t) -> cython.void:
        if size > self.size:
            self.extend(bytes(4 * (size - self.size + min(size // 2, 1 << 16) + 16)))


@cython.final
@cython.cclass
class Pool:
    """Gives each value a code, so that a row is a run of numbers.

    The code of a small number is twice that number. Any other value has an odd code.
    """

    _codes: dict[object, int]
    _values: list[Any]

    def __init__(self) -> None:
        self._codes, self._values = {}, []

    @cython.cfunc
    def encode(self, value: Any) -> cython.int:
        if type(value) is not str and isinstance(value, int) and -(1 << 30) <= value < 1 << 30:
            return 2 * cython.cast(cython.int, value)
        code: Any = self._codes.get(value)
        if code is None:
            code = self._codes[value] = 2 * len(self._values) + 1
            self._values.append(value)
        return code

    @cython.cfunc
    def decode(self, code: cython.int) -> Any:
        return self._values[code >> 1] if code & 1 else code >> 1


@cython.final
@cython.cclass
class Relation:
    """The rows past the first `joined` wait for their turn to meet the rules."""

    pool: Pool
    cells: Numbers
    arity: cython.Py_ssize_t
    count: cython.int
    joined: cython.int

    def __init__(self, pool: Pool, arity: int, rows: Iterable[Row]) -> None:
        self.pool, self.cells, self.arity = pool, Numbers(b""), arity
        self.count, self.joined = 0, SMALL
        for row in map(tuple, rows):
            if len(row) != self.arity:
                raise ValueError(f"{row} does not have {arity} columns")
            place: cython.Py_ssize_t = self.new_row()
            for value in cython.cast(tuple, row):
                self.cells.at[place] = pool.encode(value)
                place += 1

    @cython.cfunc
    @cython.inline
    def new_row(self) -> cython.Py_ssize_t:
        """Where in `cells` it starts."""
        self.count += 1
        if self.count * self.arity > self.cells.size:
            self.cells.reserve(self.count * self.arity)
        return (self.count - 1) * self.arity

    @cython.cfunc
    def row(self, number: cython.int) -> Row:
        start: cython.Py_ssize_t = number * self.arity
        values = [self.pool.decode(self.cells.at[at]) for at in range(start, start + self.arity)]
        return tuple(values)

    def rows(self) -> list[Row]:
        return [self.row(number) for number in range(self.count)]

    def column(self, at: cython.int, /) -> list[Any]:
        if not 0 <= at < self.arity:
            raise IndexError("there is no such column")
        return [self.pool.decode(self.cells.at[row * self.arity + at]) for row in range(self.count)]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _hash(
    values: cython.p_int,
    base: cython.Py_ssize_t,
    at: cython.p_int,
    first: cython.int,
    n: cython.int,
) -> cython.int:
    """The hash of the key `values[base + at[first]]`, `values[base + at[first + 1]]` and so on.

    Neighbouring values get neighbouring hashes, because rules tend to visit them in order.
    """
    high: cython.ulonglong = 0
    low: cython.uint = 0
    i: cython.int
    for i in range(first, first + n):
        value: cython.uint = values[base + at[i]] & 0x7FFFFFFF
        high = ((high + (value & 0x7FFFFFF1)) * GOLDEN) & ALL_BITS
        high ^= high >> 32
        low = (low * 9 + (value >> 1 & 7)) & 0x7FFFFFFF
    return cython.cast(cython.int, (high + low) & 0x7FFFFFFF)


@cython.final
@cython.cclass
class Index:
    """A relation's rows by these columns. Only an index on every column has the rows that wait.

    It is a hash table with open addressing. A slot is two numbers: the hash of a key, and one more
    than the last row that has the key. The rows that share a key are linked in a ring, in order.
    """

    relation: Relation
    columns: Numbers
    width: cython.int
    _slots: Numbers
    _next: Numbers
    _mask: cython.int
    _keys: cython.int
    _indexed: cython.int

    def __init__(self, relation: Relation, columns: tuple[int, ...]) -> None:
        if not all(0 <= column < relation.arity for column in columns):
            raise IndexError("there is no such column")
        self.relation, self.width = relation, len(columns)
        self.columns = Numbers(array("i", columns).tobytes())
        self._slots, self._next = Numbers(bytes(64)), Numbers(b"")
        self._mask, self._keys, self._indexed = 7, 0, 0

    def get(self, key: Row) -> list[Row]:
        if len(key) != self.width:
            raise ValueError(f"{key} does not have {self.width} columns")
        codes = [self.relation.pool.encode(value) for value in key]
        both: Numbers = Numbers(array("i", [*codes, *range(self.width)]).tobytes())
        last: cython.int = self.last_row(both.at, both.at, self.width)
        row: cython.int = last
        rows: list[Row] = []
        while last >= 0 and (row != last or not rows):
            row = self.row_after(row, last)
            rows.append(self.relation.row(row))
        return rows

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-2)
    def last_row(self, values: cython.p_int, at: cython.p_int, first: cython.int) -> cython.int:
        """The last row with the key `values[at[first]]`, `values[at[first + 1]]`, ... or -1."""
        count: cython.int = self.relation.count
        if self.width < self.relation.arity:
            count = min(count, self.relation.joined)
        if count == 0 or self.width == 0:
            return count - 1
        if self._indexed < count:
            self._catch_up(count)
        hash: cython.int = _hash(values, 0, at, first, self.width)
        return self._slots.at[self._find(hash, values, 0, at, first) + 1] - 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def row_after(self, row: cython.int, last: cython.int) -> cython.int:
        """The next row with the same key. After the last one comes the first."""
        if self.width == 0:
            return 0 if row == last else row + 1
        return self._next.at[row] if self.width < self.relation.arity else row

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _find(
        self,
        hash: cython.int,
        values: cython.p_int,
        base: cython.Py_ssize_t,
        at: cython.p_int,
        first: cython.int,
    ) -> cython.Py_ssize_t:
        """The slot that has a key, or else the free one where it belongs."""
        slots: cython.p_int = self._slots.at
        cells: cython.p_int = self.relation.cells.at
        columns: cython.p_int = self.columns.at
        place: cython.Py_ssize_t = hash & self._mask
        stride: cython.int = 0
        i: cython.int
        while slots[2 * place + 1]:
            if slots[2 * place] == hash:
                start: cython.Py_ssize_t = (slots[2 * place + 1] - 1) * self.relation.arity
                for i in range(self.width):
                    if cells[start + columns[i]] != values[base + at[first + i]]:
                        break
                else:
                    break
            stride += 1
            place = (place + stride) & self._mask
        return 2 * place

    @cython.cfunc
    def _catch_up(self, count: cython.int) -> cython.void:
        linked: cython.bint = self.width < self.relation.arity
        if linked:
            self._next.reserve(count)
        cells: cython.p_int = self.relation.cells.at
        rings: cython.p_int = self._next.at
        row: cython.int
        for row in range(self._indexed, count):
            if self._keys >= self._mask >> 1:
                self._grow()
            start: cython.Py_ssize_t = row * self.relation.arity
            hash: cython.int = _hash(cells, start, self.columns.at, 0, self.width)
            slot: cython.Py_ssize_t = self._find(hash, cells, start, self.columns.at, 0)
            last: cython.int = self._slots.at[slot + 1] - 1
            if last < 0:
                self._keys += 1
            if linked and last < 0:
                rings[row] = row
            elif linked:
                rings[row], rings[last] = rings[last], row
            self._slots.at[slot], self._slots.at[slot + 1] = hash, row + 1
        self._indexed = count

    @cython.cfunc
    def _grow(self) -> cython.void:
        old: Numbers = self._slots
        self._mask, self._slots = 2 * self._mask + 1, Numbers(bytes(8 * old.size))
        slots: cython.p_int = self._slots.at
        slot: cython.Py_ssize_t
        for slot in range(0, old.size, 2):
            if old.at[slot + 1]:
                place: cython.Py_ssize_t = old.at[slot] & self._mask
                stride: cython.int = 0
                while slots[2 * place + 1]:
                    stride += 1
                    place = (place + stride) & self._mask
                slots[2 * place], slots[2 * place + 1] = old.at[slot], old.at[slot + 1]


@cython.final
@cython.cclass
class Machine:
    _code: Numbers
    _registers: Numbers
    _memos: Numbers
    _operands: tuple[Any, ...]
    _pool: Pool
    _proofs: cython.bint
    _profile: cython.double[::1]
    _found: cython.longlong
    _ticks: cython.int
    room: cython.longlong

    def __init__(
        self,
        code: bytes,
        frame: Row,
        operands: tuple[Any, ...],
        room: int,
        proofs: bool,
        profile: array[float],
    ) -> None:
        self._pool = cython.cast(Relation, operands[0]).pool
        codes = [self._pool.encode(value) for value in frame]
        self._code, self._registers = Numbers(code), Numbers(array("i", codes).tobytes())
        self._memos = Numbers(bytes(4 * MEMOS * MEMO_SIZE))
        self._operands, self._proofs = operands, proofs
        self._profile, self._found, self._ticks, self.room = memoryview(profile), 0, 0, room

    @cython.cfunc
    def enter(self, rule: cython.int, start: cython.int) -> cython.int:
        """As `follow`, for a whole rule."""
        if self._is_time():
            handle_signals()
        if not self._profile.shape[0]:
            return self.follow(start)
        began: cython.double = perf_counter()
        found: cython.longlong = self._found
        fired: cython.int = self.follow(start)
        ended: cython.double = perf_counter()
        self._profile[3 * rule] += ended - began
        self._profile[3 * rule + 1] += self._found - found
        self._profile[3 * rule + 2] += fired
        return fired

    @cython.cfunc
    def follow(self, step: cython.int) -> cython.int:
        """Gives 1 if the steps from this one on succeed at least once, and 0 if not."""
        code: cython.p_int = self._code.at
        registers: cython.p_int = self._registers.at
        i: cython.int
        while True:
            kind: cython.int = code[step]
            operand: cython.int = code[step + 1]
            first: cython.int = step + 3
            step = first + code[step + 2]
            if kind == END:
                return 1
            if kind == ROW:
                relation: Relation = cython.cast(Relation, self._operands[operand])
                self._bind(relation, relation.joined - 1, first)
            elif kind <= UNLESS:
                index: Index = cython.cast(Index, self._operands[operand])
                last: cython.int = index.last_row(registers, code, first)
                if kind >= ABSENT:
                    if last >= 0:
                        return kind == UNLESS
                elif last < 0:
                    return 0
                elif kind != PROBE:
                    return self._scan(index, last, first + index.width, step, kind == SEARCH)
                elif self._proofs:
                    self._bind(index.relation, index.row_after(last, last), first + index.width)
            elif kind <= RECORD:
                if kind == APPEND or self._proofs:
                    relation = cython.cast(Relation, self._operands[operand])
                    start: cython.Py_ssize_t = relation.new_row()
                    for i in range(step - first):
                        relation.cells.at[start + i] = registers[code[first + i]]
            elif kind == SPEND:
                self._found += 1
                self.room -= 1
                for i in range(first + 1, step):
                    self.room -= len(self._pool.decode(registers[code[i]])) // operand
                if self.room < 0:
                    raise OverflowError(self._pool.decode(registers[code[first]]))
            elif kind == BLOCK:
                self.follow(first)
            elif kind == MOVE:
                registers[code[first]] = registers[code[first + 1]]
            elif kind <= UNEQUAL:
                if (registers[code[first]] == registers[code[first + 1]]) != (kind == EQUAL):
                    return 0
            elif not self._compute(kind, operand, first, step):
                return 0

    @cython.cfunc
    @cython.inline
    def _scan(
        self, index: Index, last: cython.int, first: cython.int, rest: cython.int, once: cython.bint
    ) -> cython.int:
        """Follows the steps from `rest` on for each row of a ring."""
        row: cython.int = last
        succeeded: cython.int = 0
        while True:
            if self._is_time():
                handle_signals()
            row = index.row_after(row, last)
            self._bind(index.relation, row, first)
            succeeded |= self.follow(rest)
            if row == last or (once and succeeded):
                return succeeded

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _bind(self, relation: Relation, row: cython.int, first: cython.int) -> cython.void:
        registers: cython.p_int = self._registers.at
        code: cython.p_int = self._code.at
        cells: cython.p_int = relation.cells.at
        i: cython.Py_ssize_t
        for i in range(relation.arity):
            registers[code[first + i]] = cells[row * relation.arity + i]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_time(self) -> cython.bint:
        self._ticks = (self._ticks + 1) & 0xFFFF
        return not self._ticks

    @cython.cfunc
    @cython.inline
    def _compute(
        self, kind: cython.int, operand: cython.int, first: cython.int, end: cython.int
    ) -> cython.int:
        """Small numbers are compared, added and subtracted by their codes, with no call."""
        code: cython.p_int = self._code.at
        registers: cython.p_int = self._registers.at
        if kind <= SUBTRACT:
            left: cython.longlong = registers[code[first + 1]]
            right: cython.longlong = registers[code[first + 2]]
            if not (left | right) & 1:
                if kind <= AT_MOST:
                    return left < right + (kind == AT_MOST)
                left += right if kind == ADD else -right
                if -SMALL <= left >> 1 < SMALL:
                    registers[code[first]] = left
                    return 1
        return self._recall(-1 if kind == CAT else operand, first, end)

    @cython.cfunc
    def _recall(self, function: cython.int, first: cython.int, end: cython.int) -> cython.int:
        """Functions are pure, and rules tend to repeat a call at once, so recent ones are kept."""
        if end - first > MEMO_SIZE - 3:
            return self._call(function, first, end)
        code: cython.p_int = self._code.at
        registers: cython.p_int = self._registers.at
        memos: cython.p_int = self._memos.at
        hash: cython.int = _hash(registers, 0, code, first + 1, end - first - 1)
        memo: cython.int = MEMO_SIZE * ((hash ^ function * 37) & (MEMOS - 1))
        known: cython.bint = memos[memo] == function and memos[memo + 1] == end - first
        i: cython.int
        for i in range(1, end - first):
            known = known and memos[memo + 3 + i] == registers[code[first + i]]
            memos[memo + 3 + i] = registers[code[first + i]]
        if not known:
            memos[memo], memos[memo + 1] = function, end - first
            memos[memo + 2] = self._call(function, first, end)
            memos[memo + 3] = registers[code[first]]
        elif memos[memo + 2]:
            registers[code[first]] = memos[memo + 3]
        return memos[memo + 2]

    @cython.cfunc
    def _call(self, function: cython.int, first: cython.int, end: cython.int) -> cython.int:
        """Function -1 is `cat`."""
        code: cython.p_int = self._code.at
        registers: cython.p_int = self._registers.at
        if function < 0:
            parts = [str(self._pool.decode(registers[code[i]])) for i in range(first + 1, end)]
            result: Any = "".join(parts)
        else:
            values = [self._pool.decode(registers[code[i]]) for i in range(first + 1, end)]
            result = self._operands[function](*values)
        if result is None or result is False:
            return 0
        registers[code[first]] = self._pool.encode(result)
        return 1


def run(
    code: bytes,
    entries: bytes,
    frame: Row,
    operands: tuple[Any, ...],
    own: int,
    room: int,
    proofs: bool,
    profile: array[float],
) -> int:
    """Returns the room that is left, or raises OverflowError with the number of a rule.

    `frame` has the registers' first values, and the first `own` operands are the relations that
    grow. An entry is a rule's number, the relation whose new rows start it or else -1, where its
    guard starts, and where its steps do. Unless `profile` is empty, each rule's seconds, new rows
    and successes are added to it.
    """
    machine: Machine = Machine(code, frame, operands, room, proofs, profile)
    table: Numbers = Numbers(entries)
    triggers: list[list[int]] = [[] for _ in range(own)]
    at: cython.int
    for at in range(0, len(entries) // 4, 4):
        if not machine.follow(table.at[at + 2]):
            continue
        if table.at[at + 1] < 0:
            machine.enter(table.at[at], table.at[at + 3])
        else:
            triggers[table.at[at + 1]].append(at)
    relation: Relation
    for relation in operands[:own]:
        relation.joined = 0
    # One level at a time, so that the first proof of a row is a shortest one.
    level: cython.int
    started: list[int]
    while waiting := [
        (relation, relation.count, started)
        for relation, started in zip(operands, triggers, strict=False)
        if relation.joined < relation.count
    ]:
        for relation, level, started in waiting:
            while relation.joined < level:
                relation.joined += 1
                for at in started:
                    machine.enter(table.at[at], table.at[at + 3])
    return machine.room
