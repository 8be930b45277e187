"""The arguments of one call in source text, and the edits that give it other operands."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from pydatalog_ir.edits import Edit
from pydatalog_ir.graphs import Graph
from pydatalog_ir.rewriter.calls import Operand
from pydatalog_ir.sites.model import Call

_ENTRY = r"\w*enzyme_(?:autodiff|fwddiff|augmentfwd|reverse|fwdsplit)\w*"
_C_CALL = re.compile(rf"[\w:]*?{_ENTRY}\s*(?:<[^;()]*>\s*)?\(")
_FORTRAN_CALL = re.compile(rf"(?:[^\n!]|(?<=&)\n)*?{_ENTRY}[\s&]*\(", re.IGNORECASE)
_C_NOISE = re.compile(r"""//.*|/\*[\s\S]*?\*/|("(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+')""")
_FORTRAN_NOISE = re.compile(r"""!.*|&|("[^"\n]*"|'[^'\n]*')""")
_TOKEN = re.compile(r"[(\[{]|[)\]}]|,|(?<=\w)<[\w\s:,*&<>]*>(?=\s*[({:,)])")
_CAST = re.compile(
    r"\b(?:sizeof|(?:static|reinterpret|const)_cast\s*<[^()]*>)\s*\(|\([\w\s:]+\*[\s*]*\)"
    r"|(?:\.|->)\s*data\s*\(\s*\)"
)
"""What looks like a call, and has no effect."""
_EFFECT = re.compile(r"\+\+|--|=|<<|>>|\bnew\b|[\w)\]>]\s*[({]")
_NAME = re.compile(r"[A-Za-z_]\w*")


class UncertainError(Exception):
    """Why a call is left alone."""


def may_have_effect(expression: str) -> bool:
    return bool(_EFFECT.search(_CAST.sub(lambda cast: "(" * cast[0].endswith("("), expression)))


def macros_with_effects(definitions: str) -> set[str]:
    """Of the `#define` lines that a preprocessor lists. One may also hide a second argument."""
    bodies = dict(re.findall(r"(?m)^#define (\w+)(.*)", definitions))
    users = Graph[str]()
    for name, body in bodies.items():
        for used in _NAME.findall(body):
            users.add(used, name)
    return users.forward(
        name for name, body in bodies.items() if "," in body or may_have_effect(body)
    )


class Arguments:
    def __init__(self, text: str, offset: int, fortran: bool, macros: Collection[str]) -> None:
        """The call, or in Fortran its statement, starts at `offset`.

        `macros` are those whose expansion may have an effect.
        """
        self.text, self.fortran, self.macros = text, fortran, macros
        start = (_FORTRAN_CALL if fortran else _C_CALL).match(text, offset)
        if not start:
            raise UncertainError("the call comes from a macro or a wrapper")
        noise = _FORTRAN_NOISE if fortran else _C_NOISE
        rest = noise.sub(lambda m: ("_" if m[1] else " ") * len(m[0]), text[start.end() :])
        self.code = " " * start.end() + rest
        """The text from the first argument on, without comments and what is in strings."""
        self.spans = list(self._spans(start.end()))
        if re.search(r"(?m)^\s*#", self.code[start.end() : self.spans[-1][1]]):
            raise UncertainError("the call has a preprocessor line in it")

    def _spans(self, start: int) -> Iterator[tuple[int, int]]:
        depth = 0
        for token in _TOKEN.finditer(self.code, start):
            depth += (token[0] in "([{") - (token[0] in ")]}")
            if depth < 0 or (depth == 0 and token[0] == ","):
                written = self.code[start : token.start()]
                yield token.start() - len(written.lstrip()), start + len(written.rstrip())
                start = token.end()
            if depth < 0:
                return
        raise UncertainError("the call does not end")

    def __getitem__(self, number: int) -> str:
        return self.code[slice(*self.spans[number])]

    def edits(self, call: Call, operands: Sequence[Operand]) -> list[Edit]:
        hidden = int(call.returns_in_memory)
        if len(self.spans) != len(call.operands) - hidden or not all(
            re.search(rf"\b{marker}\W*$", self[n - hidden], re.IGNORECASE)
            for n, marker in call.markers.items()
        ):
            raise UncertainError("a macro, a pack or a struct hides which argument is which")
        dropped = {*range(len(self.spans))} - {n - hidden for n in operands if isinstance(n, int)}
        if any(self._may_have_effect(self[n]) for n in dropped):
            raise UncertainError("a shadow may have a side effect")
        edits = []
        for marker, following in pairwise(operands):
            if isinstance(marker, str):
                assert isinstance(following, int)
                start, old = self.spans[following - hidden][0], call.markers.get(following - 1)
                if old and following - 1 - hidden in dropped:
                    dropped.remove(following - 1 - hidden)
                    first, last = self.spans[following - 1 - hidden]
                    first += self.code[first:last].lower().rindex(old)
                    edits.append(Edit(first, first + len(old), marker))
                else:
                    edits.append(Edit(start, start, f"{marker}, "))
        return edits + [edit for number in sorted(dropped) for edit in self._drop(number)]

    def _may_have_effect(self, shadow: str) -> bool:
        if self.fortran:  # A function's result is written like an element of an array.
            return any(not self._is_array(name) for name in re.findall(r"(\w+)\s*\(", shadow))
        return may_have_effect(shadow) or any(name in self.macros for name in _NAME.findall(shadow))

    def _is_array(self, name: str) -> bool:
        declared = rf"(?im)^.*(?:dimension.*::.*\b{name}\b|::.*\b{name}\s*\()"
        return bool(re.search(declared, self.text))

    def _drop(self, number: int) -> list[Edit]:
        """With the comma before it. Comments stay."""
        (_, before), (start, end) = self.spans[number - 1 : number + 1]
        if not self.text[before:start].strip(", \t\r\n&"):
            return [Edit(before, end)]
        comma = self.code.index(",", before)
        return [Edit(comma, comma + 1), Edit(start, end)]
