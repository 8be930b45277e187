"""Paths that the user gave."""

from os.path import realpath
from pathlib import Path


def real(path: Path) -> Path:
    """As `Path.resolve`, but a loop of symbolic links is left for `open` to report."""
    return Path(realpath(path))


def shown(path: Path) -> str:
    """From the current folder, if it is in there."""
    whole, here = real(path), Path.cwd()
    return str(whole.relative_to(here) if whole.is_relative_to(here) else whole)
