"""Reads `#[autodiff_reverse]` and `#[autodiff_forward]`, which only a rustc with Enzyme knows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pydatalog_ir.errors import InputError
from pydatalog_ir.ir.source import Asked
from pydatalog_ir.paths import shown
from pydatalog_ir.sites.model import RUST_ACTIVITIES

_NOISE = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])'""")
_ATTRIBUTE = re.compile(r"#\[\s*(?:\w+::)*autodiff_(forward|reverse)\s*\(([^\]]*)\)\s*\]")
_ENABLING = re.compile(
    r"#!\[feature\(autodiff\)\]|(?:\bpub\s+)?\buse\s+(?:std|core)::autodiff\b[^;]*;"
)
_FUNCTION = re.compile(r"\bfn\s+(\w+)(?:[^{;\[]|\[[^\]]*\])*\{")


class Attribute(NamedTuple):
    """One site."""

    function: str
    line: int
    """That of the function."""
    asked: Asked


class Stripped(NamedTuple):
    texts: dict[Path, str]
    """The files that change, as any rustc takes them, with each line where it was."""
    sites: dict[Path, list[Attribute]]


def stripped(paths: Iterable[Path]) -> Stripped:
    """A derivative becomes an empty function, and what calls it loses its body."""
    texts = {path: path.read_text("utf-8", "replace") for path in paths}
    if not any("autodiff_" in text for text in texts.values()):
        return Stripped({}, {})
    codes = {path: _NOISE.sub(lambda found: _blank(found[0]), texts[path]) for path in texts}
    attributes = {path: [*_ATTRIBUTE.finditer(code)] for path, code in codes.items()}
    sites = {path: [_site(path, each) for each in found] for path, found in attributes.items()}
    derivatives = {_words(each)[0] for found in attributes.values() for each in found}
    calling = re.compile(rf"\b(?:{'|'.join(derivatives) or '(?!)'})\b")
    changed: dict[Path, str] = {}
    for path, code in codes.items():
        bodies = [*_bodies(code)]
        emptied = [body for body in bodies if calling.search(code, *body)]
        edits = [(*found.span(), "") for found in _ENABLING.finditer(code)]
        for found in attributes[path]:
            after = next((end + 1 for _, end in bodies if end > found.end()), len(code))
            edits += (*found.span(), ""), (after, after, f" pub fn {_words(found)[0]}() {{}}")
        edits += [(*body, "loop{}") for body in emptied]
        for start, end, new in sorted(edits, reverse=True):
            text = changed.get(path, texts[path])
            changed[path] = text[:start] + new + _blank(text[start:end]) + text[end:]
    return Stripped(changed, sites)


def mirror(folder: Path, texts: Mapping[Path, str], copy: Path) -> None:
    """Makes `copy` a folder of links to what `folder` holds, but for the files with new `texts`."""
    copy.mkdir()
    for entry in folder.iterdir():
        if entry in texts:
            (copy / entry.name).write_text(texts[entry])
        elif any(path.is_relative_to(entry) for path in texts):
            mirror(entry, texts, copy / entry.name)
        else:
            (copy / entry.name).symlink_to(entry)


def _words(attribute: re.Match[str]) -> list[str]:
    """The derivative's name, and then the activities. A number is the width of a batch."""
    return [word for word in re.findall(r"\w+", attribute[2]) if not word.isdecimal()] or [""]


def _site(path: Path, attribute: re.Match[str]) -> Attribute:
    code, marks = attribute.string, _words(attribute)[1:]
    line = code.count("\n", 0, attribute.start()) + 1
    function = _FUNCTION.search(code, attribute.end())
    if not (function and marks) or not RUST_ACTIVITIES.keys() >= {*marks}:
        help = f"name the derivative, and then give each of {', '.join(RUST_ACTIVITIES)}"
        raise InputError("cannot read this attribute", shown(path), line, help=help)
    asked = Asked("", (), attribute[1], marks, place=(shown(path), line, 0))
    return Attribute(function[1], code.count("\n", 0, function.start()) + 1, asked)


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
