"""What a line of source calls a load, and how often it says that a loop runs."""

from __future__ import annotations

import re

_BRACKETS = r"\[(?:[^][]|\[[^][]*\])*\]"
_ACCESS = re.compile(rf"\*?[A-Za-z_][\w:]*(?:{_BRACKETS}|(?:->|\.|%)\w+|\([^()]*\))*")
_UPDATE = re.compile(r"\s*(?:[-+*/]=|\+\+|--)")
_COUNTED = re.compile(
    r"\bfor\s*\([^;=]*?(\w+)\s*=\s*(?P<first>[^;,]+);\s*\1\s*(?:<|!=)"
    r"(?P<closed>=?)\s*(?P<end>[^;&|]+);\s*(?:\+\+\s*\1|\1\s*\+\+|\1\s*\+=\s*1)\s*\)"
)
_DO = re.compile(r"(?i)\bdo\s+\w+\s*=\s*(?P<first>[^,]+),\s*(?P<end>[^,!]+?)\s*(?P<closed>$|!)")
_LONGEST = 40


def accessed(line: str, column: int) -> str:
    """Such as `net->coupling[i]`. A compiler points into that, or at the `+=` after it."""
    for found in _ACCESS.finditer(line):
        update = _UPDATE.match(line, found.end())
        if found.start() < column <= (update or found).end():
            text = found[0].removeprefix("*") if _is_product(line, found.start()) else found[0]
            # The load may be that of an index or of an argument.
            inner = re.search(r"[\[(]", found[0])
            if inner and (start := found.start() + inner.end()) < column < found.end():
                text = accessed(line[start : found.end() - 1], column - start) or text
            return text if len(text) <= _LONGEST else re.sub(_BRACKETS, "[...]", text)
    return ""


def _is_product(line: str, star: int) -> bool:
    return bool(re.search(r"[\w)\]]\s*$", line[:star])) and not line[:star].endswith("return ")


def trips(line: str, column: int) -> str:
    """Such as `n` or `(n - 1)`, if a counted loop starts at that column, or else last before it."""
    counted = [found for found in _COUNTED.finditer(line) if found.start() < max(column, 1)]
    if not (loop := counted[-1] if counted else _DO.search(line)):
        return ""
    first, end = loop["first"].strip(), loop["end"].strip()
    closed = loop.re is _DO or bool(loop["closed"])
    if first != str(int(closed)):
        end = f"{end} - {_grouped(first)}" + " + 1" * closed if first != "0" else f"{end} + 1"
    return _grouped(end)


def _grouped(expression: str) -> str:
    return (
        expression if _ACCESS.fullmatch(expression) or expression.isdigit() else f"({expression})"
    )
