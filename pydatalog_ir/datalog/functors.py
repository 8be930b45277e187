"""Soufflé's operations on values: numbers have 32 bits, and symbols are strings of bytes."""

from __future__ import annotations

import operator
import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any


def wrap(number: int) -> int:
    return (number + 0x80000000 & 0xFFFFFFFF) - 0x80000000


def divide(dividend: int, divisor: int) -> int:
    quotient = abs(dividend) // abs(divisor)
    return wrap(quotient) if (dividend < 0) == (divisor < 0) else -quotient


def remainder(dividend: int, divisor: int) -> int:
    return dividend % abs(divisor) if dividend >= 0 else -(-dividend % abs(divisor))


def strlen(symbol: str) -> int:
    return len(_encode(symbol))


def substr(symbol: str, start: int, length: int) -> str:
    """A negative length means the rest, and a start outside the symbol gives nothing."""
    rest = _encode(symbol)[start:] if start >= 0 else b""
    return (rest[:length] if length >= 0 else rest).decode(errors="surrogateescape")


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> re.Pattern[bytes]:
    with warnings.catch_warnings(action="error"):
        try:
            return re.compile(_encode(pattern))
        except (Warning, OverflowError, RecursionError) as error:
            raise re.error(str(error)) from None


def match(pattern: str, symbol: str) -> bool | None:
    """None for a bad pattern, which neither matches nor fails to."""
    try:
        return compile_pattern(pattern).fullmatch(_encode(symbol)) is not None
    except re.error:
        return None


def _encode(symbol: str) -> bytes:
    return symbol.encode(errors="surrogateescape")


FUNCTORS: dict[str, Callable[..., Any]] = {
    "+": lambda left, right: wrap(left + right),
    "-": lambda left, right: wrap(left - right),
    "*": lambda left, right: wrap(left * right),
    "/": divide,
    "%": remainder,
    "band": operator.and_,
    "bor": operator.or_,
    "bxor": operator.xor,
    "min": min,
    "max": max,
    "cat": lambda *parts: "".join(parts),
    "to_string": str,
    "strlen": strlen,
    "substr": substr,
    "<": operator.lt,
    "<=": operator.le,
    "contains": lambda part, symbol: part in symbol,
    "!contains": lambda part, symbol: part not in symbol,
    "match": match,
    "!match": lambda pattern, symbol: match(pattern, symbol) is False,
    # What aggregates need.
    "min?": lambda least, value: value if least is None else min(least, value),
    "max?": lambda greatest, value: value if greatest is None else max(greatest, value),
}
