"""A compiler reads more arguments from each file that is named as `@file`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydatalog_ir.errors import InputError

_DEEPEST = 20


def expanded(words: Sequence[str], folder: Path, depth: int = 0) -> Iterator[str]:
    """With the words of each response file in the place of its name."""
    for word in words:
        file = folder / word[1:]
        if word.startswith("@") and depth < _DEEPEST and file.is_file():
            try:
                inside = shlex.split(file.read_text(errors="surrogateescape"))
            except ValueError as error:
                raise InputError(str(error).lower(), str(file)) from None
            yield from expanded(inside, folder, depth + 1)
        else:
            yield word
