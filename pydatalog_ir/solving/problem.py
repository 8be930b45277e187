"""A module that has been read, with its sites and its facts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from pydatalog_ir import datalog
from pydatalog_ir.datalog import Solution
from pydatalog_ir.datalog.solution import ClauseProfile, OverBudgetError, Proofs, TooManyRowsError
from pydatalog_ir.facts import Extractor, Facts
from pydatalog_ir.ir import Module, Source
from pydatalog_ir.rulesets.loading import extended_rules, load_rules
from pydatalog_ir.rulesets.models import check_arities, check_models
from pydatalog_ir.sites import (
    Site,
    call_sites,
    function_site,
    functions_with_bodies,
    named_functions,
)
from pydatalog_ir.sites.copies import with_copies_last
from pydatalog_ir.sites.functions import julia_sites, rust_sites
from pydatalog_ir.solving import engines
from pydatalog_ir.solving.options import Options
from pydatalog_ir.solving.retreats import Retreats
from pydatalog_ir.timing import phase


class Problem:
    def __init__(self, module: Module, sites: list[Site], site_ops: list[Site], options: Options):
        self.module = module
        self.sites = sites
        """What is analyzed."""
        self.listed = range(sum(site.copy_of is None for site in sites))
        """The numbers of the sites that the user is told of. The others are copies of those."""
        self.site_ops = site_ops
        """The module's own sites. They differ from `sites` when the user names a function."""
        self.options = options
        self.rules = load_rules(options.rules)
        self.profile: list[ClauseProfile] = []
        """Of every round that was solved with `profile`."""
        self.cloned: Collection[str] = ()
        self._retreats = Retreats()
        self._fits = False
        """The embedded engine, which alone keeps to a budget, has tried it for another."""

    @classmethod
    def of(
        cls, source: Source | Module, options: Options, *, every_function: bool = False
    ) -> Problem:
        """With `every_function`, each function of a module with no site is taken as one."""
        module = source.read() if isinstance(source, Source) else source
        sites = own = sorted(module.site_ops() + call_sites(module), key=lambda s: s.op.start)
        if options.function is not None:
            sites = [
                function_site(
                    module,
                    op,
                    options.activity,
                    options.ret_activity,
                    options.function,
                    options.mode,
                )
                for op in named_functions(module, options.function)
            ]
        elif module.source.asked:
            sites = (julia_sites if module.source.language == "julia" else rust_sites)(module)
        elif every_function and not own:
            sites = [function_site(module, function) for function in functions_with_bodies(module)]
        site_ops = [site for site in own if site.kind != "function"]
        return cls(module, with_copies_last(sites, module), site_ops, options)

    def withhold(self, number: int, site: Site) -> None:
        """States that no mark of the site may be demoted."""
        self.facts.relations["withheld"] += [(number, slot) for slot, _ in site.slots()]

    def copies(self, number: int) -> list[int]:
        """A listed site and its copies."""
        others = range(len(self.listed), len(self.sites))
        return [number, *(n for n in others if self.sites[n].copy_of == number)]

    @cached_property
    @phase("extracting facts")
    def extractor(self) -> Extractor:
        extractor = Extractor(self.module, self.sites, self.site_ops)
        if self.options.rules:
            rules, facts = extended_rules(self.options.rules), extractor.facts
            check_models(rules, facts.relations)
            check_arities(rules, rules.builtin, facts.relations, facts.arities())
        return extractor

    @property
    def facts(self) -> Facts:
        return self.extractor.facts

    @phase("solving")
    def solve(
        self,
        wanted: Collection[str],
        *,
        proofs: Proofs = False,
        profile: bool = False,
        rows: int = 0,
    ) -> Solution:
        """If the rules outgrow their budget, the facts ask for a coarser analysis from then on.

        With `rows` as the budget of points-to, outgrowing that is an error instead.
        """
        totals = {"totals_wanted": [()]} if "active_op" in wanted else {}
        while True:
            facts = {**self.facts.relations, **totals}
            budgets = {"points_to": rows} if rows else self._retreats.budgets(self.facts)
            try:
                if budgets and self.options.engine != "embedded" and not self._fits:
                    datalog.solve(self.rules, facts, budgets, budgets=budgets)
                    self._fits = True
                solution = engines.run(
                    self.rules,
                    facts,
                    wanted,
                    self.options,
                    proofs=proofs,
                    profile=profile,
                    budgets=budgets,
                )
            except OverBudgetError as overflow:
                if rows:
                    raise
                self._retreats.coarsen_points_to(self.facts, overflow.so_far)
            except TooManyRowsError:
                if (
                    rows
                    or self.options.rules
                    or "demoted" not in wanted
                    or not self._retreats.any_left
                ):
                    raise  # A user's own rule or question may be to blame.
                self._retreats.coarsen_module(self.facts)
            else:
                self.profile += solution.profile
                return solution

    def clone(self, functions: Collection[str]) -> None:
        self.cloned = functions
        self.extractor.clone(functions)
        self._fits = False

    def add_callers(self, after: list[Site], whole_program: bool, follow: bool) -> None:
        """This replaces the callers that were added before."""
        old = self.facts
        # A site in differentiated code is now to be stated as a call.
        if old.relations["inner_site"] or old.relations["world"]:
            self.extractor = Extractor(self.module, self.sites, self.site_ops, after)
            self.extractor.continue_from(old, self.cloned)
        self.extractor.add_callers(after, whole_program, follow)
        self._fits = False


def problems(
    source: Source, options: Options, *, every_function: bool = False
) -> Iterator[Problem]:
    """One problem, or one for each piece of a split file that has the function asked for."""
    pieces = source.split() if options.split_input_file else [source]
    modules: Iterable[Module] = (piece.read() for piece in pieces)
    if options.function is not None:
        name, modules = options.function.removeprefix("@"), list(modules)
        modules = [m for m in modules if any(name == n for _, n in m.symbols)] or modules[:1]
    for module in modules:
        yield Problem.of(module, options, every_function=every_function)
