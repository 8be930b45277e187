"""English for messages."""

from __future__ import annotations

import re


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {re.sub('(?<![aeo])y$', 'ie', noun)}s"
