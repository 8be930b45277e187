"""What the user may choose about a run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple


class Options(NamedTuple):
    function: str | None = None
    """Analyze this function as if a site called it, in place of the module's sites."""
    activity: Sequence[str] | None = None
    ret_activity: Sequence[str] | None = None
    dataflow: bool = True
    """If not, only results are demoted."""
    split_input_file: bool = False
    rules: Sequence[str | Path] = ()
    """Files or folders of rules to add to the built-in ones."""
    engine: str = "embedded"
    jobs: int = 1
    mode: Literal["forward", "reverse"] = "reverse"
    """That of the site on `function`."""
