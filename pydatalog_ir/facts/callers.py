"""The code around the sites: the ways into the module that lead to one, and who sees what."""

from __future__ import annotations

from collections import defaultdict

from pydatalog_ir.facts.calls import CALLS
from pydatalog_ir.facts.outside import symbol_uses
from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.facts.uses import is_bindable
from pydatalog_ir.graphs import closure
from pydatalog_ir.ir import Op
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.source import Cut
from pydatalog_ir.ir.symbols import global_of, is_visible
from pydatalog_ir.sites import MODES
from pydatalog_ir.sites.functions import functions_with_bodies

_START_UP = ("llvm.mlir.global_ctors", "llvm.mlir.global_dtors")


class Surroundings:
    def __init__(self, facts: Facts, whole_program: bool, follow: bool) -> None:
        """Without `follow`, only the callers that some site runs are looked at."""
        module, cut = facts.module, facts.module.cut or Cut(set(), set())
        self.facts, self.whole_program = facts, whole_program and not module.cut
        stated = {facts.symbols[name] for name, _ in facts.relations["function"]}
        defined = list(functions_with_bodies(module))
        skipped = {
            op
            for op in defined
            if op not in stated and (not follow or op.form.defines in cut.unfollowed)
        }
        functions = [op for op in defined if op not in skipped]
        self.once = {op for op in functions if op.form.defines == "main" and is_visible(op)}
        """What starts and ends the program."""
        if self.whole_program and follow and not self.once:
            raise module.source.error(0, "a whole program has a function main, and this has none")
        self.uses: defaultdict[Op, list[Op]] = defaultdict(list)
        self.open = {op for op in module.symbols.values() if self._is_visible(op)} - self.once
        """What code that is not followed can call or name."""
        self.open |= {op for op in module.symbols.values() if op.form.defines in cut.exposed}
        callers: defaultdict[Op, list[Op]] = defaultdict(list)
        bindable = {site.op for site in facts.sites if is_bindable(site)}
        for owner, op, target in symbol_uses(module):
            self.uses[owner].append(target)
            if owner in skipped:
                if op not in bindable and not _only_differentiated(op, bindable):
                    self.open.add(target)
            elif op.name in _START_UP:
                self.once.add(target)
            elif (op.name in CALLS or op.name in MODES) and op.form.symbol:
                callers[target].append(owner)
            elif is_function(target.name) and not _only_differentiated(op, bindable):
                self.open.add(target)
        holders = (_owner(site.op) for site in facts.sites if site.kind != "function")
        leading = closure(set(holders) - skipped, callers.__getitem__)
        self.open |= {op for op in leading - self.once if not callers[op]}
        self.entries = [
            op
            for op in functions
            if (op in self.open and op in leading) or (op in self.once and self.once & leading)
        ]

    def _is_visible(self, op: Op) -> bool:
        return is_visible(op) and not self.whole_program and "module" not in op.name

    def restate_globals(self) -> None:
        """Unknown code reaches a global only by its name, or through a function that is open."""
        facts, rows = self.facts, self.facts.relations["property"]
        names = {facts.symbols[name]: name for (name,) in facts.relations["global"]}
        hidden = {
            (name, "visible")
            for op, name in names.items()
            if self.whole_program and global_of(op, facts.module).closed
        }
        rows[:] = [row for row in rows if row[1] != "used by callbacks" and row not in hidden]
        reached = closure(self.open, self.uses.__getitem__)
        shadows = {shadow for _, shadow in facts.relations["shadow_global"]}
        rows += [
            (name, "used by callbacks")
            for op, name in names.items()
            if op in reached or name in shadows
        ]


def _only_differentiated(address: Op, sites: set[Op]) -> bool:
    """The address of a function goes nowhere but to these sites, as their function."""
    uses = [use for result in address.results for use in result.uses]
    return bool(uses) and all(use.operation in sites and use.index == 0 for use in uses)


def _owner(op: Op) -> Op:
    while op.form.defines is None and (parent := op.enclosing()):
        op = parent
    return op
