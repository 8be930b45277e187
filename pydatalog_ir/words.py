"""English for messages."""

from __future__ import annotations

import re


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {re.sub('(?<![aeo])y$', 'ie', noun)}s"


def excerpt(text: str, width: int = 60) -> str:
    """`text` on one printable line, cut to `width`."""
    line = " ".join(text[: 4 * width].split())
    line = line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)
    return line if len(line) <= width else line[: width - 3] + "..."
