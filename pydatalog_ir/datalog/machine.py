"""Follows the steps of one stratum until its relations stop growing.

This is the specification of `_machine.c`, and runs in its place where that could not be compiled.
"""

from __future__ import annotations

import sys
from array import array
from collections.abc import Iterable, Sequence
from time import perf_counter
from typing import Any

from pydatalog_ir.datalog.solution import Row
from pydatalog_ir.datalog.steps import Kind

Pool = tuple[dict[object, int], list[object]]
"""Where the C machine numbers the values that its relations share."""


class Relation:
    """The rows past the first `joined` wait for their turn to meet the rules."""

    def __init__(self, pool: Pool, arity: int, rows: Iterable[Row]) -> None:
        self.arity = arity
        self.all = list(map(tuple, rows))
        self.joined = sys.maxsize
        if wrong := [row for row in self.all if len(row) != arity]:
            raise ValueError(f"{wrong[0]} does not have {arity} columns")

    def rows(self) -> list[Row]:
        return self.all

    def column(self, at: int, /) -> list[Any]:
        return [row[at] for row in self.all]


class Index:
    """A relation's rows by these columns. Only one on every column has the rows that wait."""

    def __init__(self, relation: Relation, columns: tuple[int, ...]) -> None:
        self.relation = relation
        self.columns = columns
        self._groups: dict[Row, list[Row]] = {}
        self._indexed = 0

    def get(self, key: Row) -> Sequence[Row]:
        relation = self.relation
        end = None if len(self.columns) == relation.arity else relation.joined
        for row in relation.all[self._indexed : end]:
            self._groups.setdefault(tuple([row[at] for at in self.columns]), []).append(row)
            self._indexed += 1
        return self._groups.get(key, ())


class _Machine:
    def __init__(
        self, code: bytes, frame: Row, operands: tuple[Any, ...], room: int, proofs: bool
    ) -> None:
        self.code = array("i", code)
        self.registers = list(frame)
        self.operands = operands
        self.room = room
        self.found = 0
        self.proofs = proofs

    def enter(self, rule: int, start: int, profile: array[float]) -> None:
        began, found = perf_counter(), self.found
        fired = self.follow(start)
        if profile:
            profile[3 * rule] += perf_counter() - began
            profile[3 * rule + 1] += self.found - found
            profile[3 * rule + 2] += fired

    def bind(self, registers: Sequence[int], row: Row) -> None:
        for register, value in zip(registers, row, strict=True):
            self.registers[register] = value

    def follow(self, at: int) -> bool:
        """Did the steps succeed at least once?"""
        while True:
            kind, number, count = self.code[at : at + 3]
            start, at = at + 3, at + 3 + count
            if kind == Kind.BLOCK:
                self.follow(start)
                continue
            operand: Any = None if kind == Kind.SPEND else self.operands[number]
            arguments = self.code[start:at]
            values = tuple([self.registers[register] for register in arguments])
            match kind:
                case Kind.END:
                    return True
                case Kind.ROW:
                    self.bind(arguments, operand.all[operand.joined - 1])
                case Kind.SCAN | Kind.SEARCH | Kind.PROBE:
                    width, succeeded = len(operand.columns), False
                    for row in operand.get(values[:width]):
                        self.bind(arguments[width:], row)
                        succeeded |= self.follow(at)
                        if kind == Kind.PROBE or (kind == Kind.SEARCH and succeeded):
                            break
                    return succeeded
                case Kind.ABSENT | Kind.UNLESS:
                    if operand.get(values):
                        return kind == Kind.UNLESS
                case Kind.APPEND | Kind.RECORD:
                    if kind == Kind.APPEND or self.proofs:
                        operand.all.append(values)
                case Kind.SPEND:
                    self.found += 1
                    self.room -= 1 + sum(len(symbol) // number for symbol in values[1:])
                    if self.room < 0:
                        raise OverflowError(str(values[0]))
                case Kind.MOVE:
                    self.registers[arguments[0]] = values[1]
                case Kind.CAT:
                    self.registers[arguments[0]] = "".join(map(str, values[1:]))
                case Kind.EQUAL | Kind.UNEQUAL:
                    if (values[0] == values[1]) != (kind == Kind.EQUAL):
                        return False
                case _:
                    if (result := operand(*values[1:])) is None or result is False:
                        return False
                    self.registers[arguments[0]] = result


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
    guard starts, and where its steps do; they are in the order of those relations. Unless `profile`
    is empty, each rule's seconds, new rows and successes are added to it.
    """
    machine = _Machine(code, frame, operands, room, proofs)
    relations: Sequence[Relation] = operands[:own]
    triggers: list[list[tuple[int, int]]] = [[] for _ in relations]
    numbers = array("i", entries)
    for at in range(0, len(numbers), 4):
        rule, trigger, guard, start = numbers[at : at + 4]
        if not machine.follow(guard):
            continue
        if trigger < 0:
            machine.enter(rule, start, profile)
        else:
            triggers[trigger].append((rule, start))
    for relation in relations:
        relation.joined = 0
    # One level at a time, so that the first proof of a row is a shortest one.
    while any(relation.joined < len(relation.all) for relation in relations):
        levels = [len(relation.all) for relation in relations]
        for relation, level, started in zip(relations, levels, triggers, strict=True):
            while relation.joined < level:
                relation.joined += 1
                for rule, start in started:
                    machine.enter(rule, start, profile)
    return machine.room
