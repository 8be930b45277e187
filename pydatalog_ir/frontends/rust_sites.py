"""Reads `#[autodiff_reverse]` and `#[autodiff_forward]`, which only a rustc with Enzyme knows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydatalog_ir.errors import InputError
from pydatalog_ir.ir.source import Asked
from pydatalog_ir.sites.model import RUST_ACTIVITIES

_NOISE = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])'""")
_ATTRIBUTE = re.compile(r"#\[\s*(?:\w+::)*autodiff_(forward|reverse)\s*\(([^\]]*)\)\s*\]")
_ENABLING = re.compile(r"#!\[feature\(autodiff\)\]|\buse\s+(?:std|core)::autodiff\b[^;]*;")
_FUNCTION = re.compile(r"\bfn\s+(\w+)(?:[^{;\[]|\[[^\]]*\])*\{")


class Stripped(NamedTuple):
    text: str
    """The file as any rustc takes it, with each line where it was."""
    sites: list[tuple[str, Asked]]
    """Each with the name of its function."""


def stripped(path: Path) -> Stripped | None:
    text = path.read_text("utf-8", "replace")
    code = _NOISE.sub(lambda found: _blank(found[0]), text)
    sites, derivatives, edits = [], [], [(*m.span(), "") for m in _ENABLING.finditer(code)]
    for found in _ATTRIBUTE.finditer(code):
        line = code.count("\n", 0, found.start()) + 1
        derivative, *marks = re.findall(r"\w+", found[2]) or [""]
        marks = [mark for mark in marks if not mark.isdecimal()]  # That is the width of a batch.
        function = _FUNCTION.search(code, found.end())
        if not function or not RUST_ACTIVITIES.keys() >= {*marks}:
            help = f"name the derivative, and then give each of {', '.join(RUST_ACTIVITIES)}"
            raise InputError("cannot read this attribute", str(path), line, help=help)
        sites.append((function[1], Asked("", (), found[1], marks, place=(str(path), line, 0))))
        derivatives.append(derivative)
        edits.append((*found.span(), ""))
    # The derivatives do not exist, so a function that calls one cannot be compiled.
    calling = re.compile(rf"\b(?:{'|'.join(derivatives)})\b")
    edits += [(*body, "loop{}") for body in _bodies(code) if calling.search(code, *body)]
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + _blank(text[start:end]) + text[end:]
    return Stripped(text, sites) if sites else None


def _bodies(code: str) -> Iterator[tuple[int, int]]:
    """What is between the braces of each function that is not within another."""
    end = 0
    while found := _FUNCTION.search(code, end):
        depth, end = 1, found.end()
        for brace in re.compile("[{}]").finditer(code, end):
            depth, end = depth + (1 if brace[0] == "{" else -1), brace.start()
            if not depth:
                break
        yield found.end(), end


def _blank(text: str) -> str:
    return re.sub(".", " ", text)
