"""Finds where an op's text ends and where its regions are, without knowing its syntax."""

from __future__ import annotations

import re

from pydatalog_ir import limits
from pydatalog_ir.ir import Source
from pydatalog_ir.mlir.results import is_known_dialect
from pydatalog_ir.mlir.syntax import BRACKET, CLOSER, COMMENT, STRING, SUFFIX, SYMBOL, VALUE

SPACE = rf"(?:\s++|{COMMENT})*+"
SHORT_NAMES = {
    "return": "func.return",
    "call": "func.call",
    "call_indirect": "func.call_indirect",
    "constant": "func.constant",
    "func": "func.func",
    "module": "builtin.module",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
}
_DOTTED = r"[A-Za-z_]\w*+\.[\w.$]++"
_OP_NAME = rf"(?:{_DOTTED}|{STRING}\s*\(|(?:{'|'.join(SHORT_NAMES)})\b)"
_RESULT = rf"%{SUFFIX}(?:\s*:\s*\d++)?"
RESULTS = rf"{_RESULT}(?:{SPACE},{SPACE}{_RESULT})*+"

_TOKEN = re.compile(
    rf"({SPACE})({VALUE}|{STRING}|{SYMBOL}|[\^#!]{SUFFIX}|[A-Za-z_][\w.$]*+|\d[\w.]*+|->|\S|\Z)"
)
_DEFINITION = re.compile(rf"{RESULTS}{SPACE}={SPACE}{_OP_NAME}")
_ANY_DEFINITION = re.compile(rf"{RESULTS}\s*=(?!\s*[%\d(])")
_GENERIC_NAME = re.compile(r'"[\w$]+\.[\w.$]+"\s*\(')
_ALIAS_DEFINITION = re.compile(rf"[#!]{SUFFIX}\s*=")
_BLOCK_LABEL = re.compile(rf"\^{SUFFIX}(?::|\(\s*{VALUE}:)")
_CLAUSE = re.compile(r"\w+\s*[=(:<]")
REGION_START = re.compile(
    rf"\{{{SPACE}(?:[%^]|{STRING}\s*\(|(?:return|module)\b(?!\s*[=,])|\w++[ \t]+[%@]"
    rf"|{_DOTTED}(?![ \t]*\}}|\s*[=,]))"
)
_BARE_BRACES = re.compile(rf"\{{{SPACE}(?:{_DOTTED}\s*)?\}}")
_TAKES_REGIONS = re.compile(r"(?:scf|affine)\.|.*\.(?:func|module|launch)$|.*_region$")

_CONNECTIVES = {",", ":", "=", "->", "to", "into", "unwind", "applies"}
_KEYWORDS = {
    *("across", "applies", "attributes", "case", "cond", "default", "do", "else", "from", "into"),
    *("step", "to", "unwind", "blocks", "threads", "clusters", "dynamic_shared_memory_size"),
    *("kernel", "output_shape", "init", "reduce", "cleanup", "in"),
}


class Scanner:
    """Walks the text of one op. `advance` stops at each region, and at the op's end."""

    def __init__(self, source: Source, name: str, start: int) -> None:
        self.source = source
        self.name = name
        self.start = start
        self.previous = name
        self.open: list[int] = []
        """Where the brackets that are still open start."""

    def advance(self, position: int) -> tuple[int, bool]:
        """The next stop after `position`, and whether a region opens there."""
        text = self.source.text
        while True:
            if self.open:
                position, region = self._skip_brackets(position)
                if region:
                    return position, True
                self.previous = ")"
            match = _TOKEN.match(text, position)
            assert match
            token, start = match[2], match.start(2)
            if self._ends_op(token, start, "\n" in match[1] or "\r" in match[1]):
                return position, False
            if token == "{" and self._opens_region(start):
                self.previous = "}"
                return start, True
            if token in CLOSER:
                self.open.append(start)
            elif token in ')]>"':
                raise self._stray(token, start)
            self.previous, position = token, match.end()

    def skip_group(self, start: int) -> int:
        """The end of the brackets that open at `start`."""
        self.open.append(start)
        return self._skip_brackets(start + 1)[0]

    def _skip_brackets(self, position: int) -> tuple[int, bool]:
        text, stack = self.source.text, self.open
        for match in BRACKET.finditer(text, position):
            token = match[0]
            if token in CLOSER:
                if token == "{" and self._opens_region(match.start()):
                    return match.start(), True
                stack.append(match.start())
                if len(stack) > limits.BRACKET_DEPTH:
                    limit = f"brackets nest deeper than the limit of {limits.BRACKET_DEPTH}"
                    raise self.source.error(match.start(), limit)
            elif token == CLOSER[text[stack[-1]]]:
                stack.pop()
                if not stack:
                    return match.end(), False
            elif token in ')]}"':
                raise self._stray(token, match.start())
        raise self.source.error(stack[-1], f"this '{text[stack[-1]]}' is never closed")

    def _stray(self, token: str, offset: int) -> Exception:
        if token == '"':
            return self.source.error(offset, "this string is never closed")
        if not self.open:
            return self.source.error(offset, f"unexpected '{token}'")
        opener = self.source.text[self.open[-1]]
        line, column = self.source.place(self.open[-1])
        message = f"expected '{CLOSER[opener]}', found '{token}'"
        return self.source.error(offset, message, f"close the '{opener}' at {line}:{column}")

    def _opens_region(self, offset: int) -> bool:
        text = self.source.text
        generic = self.name.startswith('"')
        if self.open:
            if len(self.open) > 1 or text[self.open[0]] != "(":
                return False
            return (generic and self.previous != ":") or bool(REGION_START.match(text, offset))
        if generic or self.previous in ("attributes", "="):
            return False
        if self.previous == self.name and self.name.startswith("linalg."):
            return False
        if REGION_START.match(text, offset):
            return True
        bare = self.previous != "}" and _BARE_BRACES.match(text, offset)
        takes_regions = self.previous in ("else", "do") or _TAKES_REGIONS.match(self.name)
        return bool(bare and takes_regions and not self.name.endswith(("load", "store", "yield")))

    def _ends_op(self, token: str, start: int, starts_line: bool) -> bool:
        text, first = self.source.text, token[:1]
        if first in "}":
            return True
        if first == "{":
            return text.startswith("{-#", start)
        if first == "%":
            pattern = _ANY_DEFINITION if starts_line else _DEFINITION
            return self.previous != "," and bool(pattern.match(text, start))
        if self.previous in _CONNECTIVES:
            return False
        follows_name = self.previous == self.name
        if first == "^":
            branches = follows_name and self.name.endswith("br")
            return not branches and (starts_line or bool(_BLOCK_LABEL.match(text, start)))
        if first == '"':
            return (starts_line or not follows_name) and bool(_GENERIC_NAME.match(text, start))
        if first in "#!":
            return bool(_ALIAS_DEFINITION.match(text, start)) and starts_line
        if not (first.isalpha() or first == "_"):
            return False
        if "." in token or token == "return":
            return True
        if not starts_line or token in _KEYWORDS:
            return False
        return token in SHORT_NAMES or not (_CLAUSE.match(text, start) or self._indented(start))

    def _indented(self, start: int) -> bool:
        """Whether a word that starts a line can only continue an op of a dialect we do not know."""
        text = self.source.text
        depth = start - text.rfind("\n", 0, start)
        return not is_known_dialect(self.name) and depth > self.start - text.rfind(
            "\n", 0, self.start
        )
