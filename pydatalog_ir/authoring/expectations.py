"""The `// expect...` lines of a test module."""

from __future__ import annotations

import re
from typing import NamedTuple

from pydatalog_ir.ir.source import Text
from pydatalog_ir.sites.model import DEMOTED

LINE = re.compile(r"^[ \t]*(?://|;)[ \t]*(expect(?:-[\w-]+|(?=[ \t]*:)))(.*)$", re.MULTILINE)

_ACTIVITIES = re.compile(r"args\s*=([\w\s,]*);\s*rets\s*=([\w\s,]*)")
_FORMS = {
    "expect": "expect: args = active, const ; rets = active",
    "expect-warning": "expect-warning: CODE",
    "expect-no-warning": "expect-no-warning",
    "expect-output": "expect-output: text",
    "expect-error": "expect-error: words",
}


class Expectation(NamedTuple):
    kind: str
    text: str
    line: int

    @property
    def activities(self) -> list[list[str]]:
        """Those of the arguments and those of the results, or nothing if the line is malformed."""
        found = _ACTIVITIES.fullmatch(self.text)
        return [re.findall(r"\w+", side) for side in found.groups()] if found else []


def read_expectations(source: Text) -> list[Expectation]:
    """A line that is misspelt is an error, or its test would pass without testing anything."""
    expectations = []
    for found in LINE.finditer(source.text):
        kind, rest, at = found[1], found[2].strip(), found.start(1)
        if kind not in _FORMS:
            raise source.error(at, f"unknown expectation `{kind}`", " or ".join(_FORMS))
        each = Expectation(kind, rest.removeprefix(":").strip(), source.place(at)[0])
        if kind == "expect-no-warning":
            well_formed = not rest
        else:
            well_formed = rest.startswith(":") and bool(
                each.activities if kind == "expect" else each.text
            )
        if not well_formed:
            raise source.error(at, "this expectation is malformed", f"write `{_FORMS[kind]}`")
        if kind == "expect":
            for word in (word for side in each.activities for word in side if word not in DEMOTED):
                raise source.error(at, f"unknown activity `{word}`", " or ".join(DEMOTED))
        expectations.append(each)
    return expectations
