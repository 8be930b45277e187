"""The built-in rules with a user's. A run whose plan is cached parses nothing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydatalog_ir.datalog import Rules

if TYPE_CHECKING:
    from pydatalog_ir.datalog.syntax import Program
    from pydatalog_ir.rulesets.linking import Link


class ExtendedRules(Rules):
    def __init__(self, builtin: Rules, paths: Sequence[Path], text: str = "") -> None:
        super().__init__([*builtin.paths, *paths], text)
        self.builtin = builtin
        self.own_paths = paths

    @cached_property
    def link(self) -> Link:
        from pydatalog_ir.rulesets.linking import link
        from pydatalog_ir.rulesets.models import check_written_places

        linked = link(self.builtin.program, self.own_paths, self.text)
        check_written_places(linked.own, self.builtin)
        return linked

    @property
    def renamed(self) -> dict[str, str]:
        return self._cached("renamed", lambda: self.link.renamed)

    @cached_property
    def _loaded(self) -> tuple[Program, dict[str, str]]:
        return self.link.whole, self.link.texts
