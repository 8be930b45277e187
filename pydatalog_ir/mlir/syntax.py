"""Looking at a piece of MLIR text one bracket level at a time."""

from __future__ import annotations

import re
from functools import lru_cache

from pydatalog_ir import limits
from pydatalog_ir.errors import Malformed

STRING = r'"(?:[^"\\\n]|\\.)*+"'
SUFFIX = r"[-\w$.]++"
VALUE = rf"%{SUFFIX}(?:#\d++)?"
SYMBOL = rf"@(?:{STRING}|[\w$.\-]++)"
SYMBOL_PATH = rf"{SYMBOL}(?:::{SYMBOL})*"
COMMENT = r"//[^\r\n]*+"
REGION = "\x00"
"""Stands for a region in the text of an op."""

CLOSER = {"(": ")", "[": "]", "{": "}", "<": ">"}
BRACKET = re.compile(rf'{STRING}|{COMMENT}|->|<=|[()\[\]{{}}<>"]')
_STRING_OR_COMMENT = re.compile(rf"({STRING})|{COMMENT}")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|.)")


def blank_comments(text: str) -> str:
    """`text` with spaces in place of its comments."""
    if "//" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text)


@lru_cache(maxsize=256)
def outline(text: str) -> str:
    """`text` with spaces inside its brackets and strings, so that a search sees the top level."""
    pieces: list[str] = []
    expected: list[str] = []
    kept = 0
    for match in BRACKET.finditer(text):
        token = match[0]
        if token in CLOSER:
            if not expected:
                pieces.append(text[kept : match.end()])
                kept = match.end()
            expected.append(CLOSER[token])
            if len(expected) > limits.BRACKET_DEPTH:
                raise Malformed(f"brackets nest deeper than the limit of {limits.BRACKET_DEPTH}")
        elif expected and token == expected[-1]:
            expected.pop()
            if not expected:
                pieces.append(" " * (match.start() - kept))
                kept = match.start()
        elif token in ")]}":
            raise Malformed(f"unexpected '{token}'")
        elif not expected and token[0] == '"' and len(token) > 1:
            pieces.append(text[kept : match.start() + 1] + " " * (len(token) - 2))
            kept = match.end() - 1
    if expected:
        raise Malformed(f"expected '{expected[-1]}'")
    return "".join(pieces) + text[kept:]


def item_spans(text: str) -> list[tuple[int, int]]:
    """Where the items of a comma-separated list are, without the space around them."""
    found = re.finditer(r"[^,\s](?:[^,]*[^,\s])?", outline(text))
    return [match.span() for match in found]


def items(text: str) -> list[str]:
    return [text[start:end] for start, end in item_spans(text)]


def groups(text: str, opener: str, before: str = "") -> list[str]:
    """The insides of the top-level brackets that `opener` opens, right after pattern `before`."""
    pattern = rf"{before}\s*\{opener}( *)\{CLOSER[opener]}" if before else rf"\{opener}( *)"
    return [text[slice(*match.span(1))] for match in re.finditer(pattern, outline(text))]


def group(text: str, opener: str, before: str = "") -> str:
    """The first of `groups`, or nothing."""
    return next(iter(groups(text, opener, before)), "")


def entries(text: str) -> dict[str, str]:
    """The inside of an attribute dictionary, by key. A unit attribute has an empty value."""
    found = {}
    for item in items(text):
        cut = outline(item).find("=")
        key, value = (item, "") if cut < 0 else (item[:cut], item[cut + 1 :])
        found[key.strip().strip('"')] = value.strip()
    return found


def integers(text: str) -> list[int]:
    """The numbers of `[1, 2]`, `array<i32: 1, 2>` or `1 : i64`."""
    return [int(number) for number in re.findall(r"(?<![\w.%])-?\d{1,30}\b", text)]


def unquote(text: str) -> str:
    """The content of a string literal or the name of a symbol."""
    text = text.removeprefix("@")
    if not text.startswith('"'):
        return text

    def unescape(match: re.Match[bytes]) -> bytes:
        code = match[1]
        if len(code) == 2:
            return bytes([int(code, 16)])
        return {b"n": b"\n", b"t": b"\t"}.get(code, code)

    return _ESCAPE.sub(unescape, text[1:-1].encode()).decode(errors="backslashreplace")


def symbol_path(text: str) -> tuple[str, ...]:
    """The names in `@outer::@inner`."""
    return tuple(unquote(name) for name in re.findall(SYMBOL, text))
