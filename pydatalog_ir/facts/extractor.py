"""Extracts the sites, and every function and global that they can reach."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from pydatalog_ir.facts.callers import Surroundings
from pydatalog_ir.facts.cycles import recursive_functions
from pydatalog_ir.facts.dispatch import merge_targets
from pydatalog_ir.facts.sites import apply_demotions, state_sites
from pydatalog_ir.facts.symbols import Symbols
from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.facts.uses import is_bindable, state_constants
from pydatalog_ir.facts.walk import Walk
from pydatalog_ir.ir import Module
from pydatalog_ir.sites import Site

_HIDES = re.compile("inactive|allocat")
"""With such a mark, Enzyme does not look at a function's body."""
_MAY_REPEAT = (
    "mark",
    "property",
    "passed",
    "part",
    "mentions",
    "grouped",
    "lone_half",
    "unknown_index",
    "initial_address",
    "case",
)


class Extractor:
    """The facts for `sites`. `site_ops` are all the module's site ops, which those may run."""

    def __init__(
        self, module: Module, sites: list[Site], site_ops: list[Site], after: Sequence[Site] = ()
    ) -> None:
        """With `after`, a site in differentiated code is stated as one in a caller is."""
        self.facts = Facts(module, sites)
        self._symbols = Symbols(self.facts, site_ops)
        self._bind(after)
        state_sites(self.facts, [self._symbols.root(site) for site in sites])
        self._extract_pending()
        self._symbols.finish()

    def _bind(self, after: Sequence[Site]) -> None:
        self._symbols.bound_sites = {
            id(site.op): (number, site)
            for number, site in enumerate(after)
            if is_bindable(self.facts.sites[number])
        }

    def continue_from(self, old: Facts, cloned: Collection[str]) -> None:
        """Takes over what earlier rounds have settled about the same sites."""
        self.facts.tuning = old.tuning
        for relation in ("pattern", "applied", "withheld", "coarsened", "build_has"):
            self.facts.relations[relation] = old.relations[relation]
        self.clone(cloned)

    def clone(self, functions: Collection[str]) -> None:
        """Gives each direct call of `functions`, but the first, a copy. Old names stay good."""
        self._symbols.clone(functions)
        self._extract_pending()

    def add_callers(self, after: list[Site], whole_program: bool, follow: bool) -> None:
        """Adds the code around the sites, whose activities are now those of `after`."""
        facts, symbols, rows = self.facts, self._symbols, self.facts.relations
        around = Surroundings(facts, whole_program, follow)
        self._bind(after)
        entries = {symbols.name(op): op not in around.open for op in around.entries}
        self._extract_pending()
        bound = {site for site, _ in rows["primal_call"]}
        loose = [(site, function) for site, function, _ in rows["site"] if site not in bound]
        entries |= {
            function: False for site, function in loose if not is_bindable(facts.sites[site])
        }
        loose = [(site, function) for site, function in loose if is_bindable(facts.sites[site])]
        Walk(facts, symbols, "world", facts.module.top).extract_world(entries.items(), loose)
        symbols.finish()
        around.restate_globals()
        functions = {name for name, *_ in (*rows["function"], *rows["declared"])}
        rows["mark"] = [
            (name, "inactive, and followed" if name in functions and _HIDES.search(word) else word)
            for name, word in rows["mark"]
        ]
        self._extract_pending()
        state_constants(facts)

    def _extract_pending(self) -> None:
        facts, symbols = self.facts, self._symbols
        while symbols.pending:
            name, function, wrapper = symbols.pending.popleft()
            walk = Walk(facts, symbols, name, function)
            walk.extract_wrapper([symbols.name(function)]) if wrapper else walk.extract()
        merge_targets(facts, symbols)
        facts.relations["recursive"] = [(name,) for name in recursive_functions(facts)]
        for relation in _MAY_REPEAT:
            facts.relations[relation] = list(dict.fromkeys(facts.relations[relation]))
        apply_demotions(facts, set(facts.relations["applied"]))
