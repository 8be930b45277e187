"""Soufflé's operations on values: numbers have 32 bits, and symbols are strings of bytes."""

from __future__ import annotations

import re
import warnings
from functools import lru_cache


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
