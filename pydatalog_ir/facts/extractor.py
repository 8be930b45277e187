"""Extracts the sites, and every function and global that they can reach."""

from __future__ import annotations

from collections.abc import Mapping

from pydatalog_ir.facts.body import Body
from pydatalog_ir.facts.cycles import recursive_functions
from pydatalog_ir.facts.symbols import Symbols
from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.reader import Module, layout_of
from pydatalog_ir.sites import Site
from pydatalog_ir.sites.zeros import zero_of

_MAY_REPEAT = (
    "attribute",
    "passed",
    "part",
    "mentions",
    "seed",
    "unknown_index",
    "initial_address",
    "case",
)


def extract(
    module: Module, sites: list[Site], site_ops: list[Site], unfolded: Mapping[str, int]
) -> Facts:
    """The facts for `sites`. `site_ops` are all the module's site ops, which those may run.

    `unfolded` gives the size of each function that is to be stated anew for each call.
    """
    facts = Facts(module, sites)
    symbols = Symbols(facts, site_ops, unfolded)
    patterns: dict[tuple[object, ...], str] = {}
    for number, site in enumerate(sites):
        function = symbols.root(site)
        pattern = (function, *(slot.activity for slot in site.args + site.rets))
        facts.add("site", number, function, site.mode)
        facts.add("pattern", number, patterns.setdefault(pattern, f"site{number}"))
        _slots(facts, number, site)
    for name, function_op, wrapper in symbols.pending:
        body = Body(facts, symbols, name, function_op)
        body.extract_wrapper() if wrapper else body.extract()
    symbols.finish()
    facts.relations["attribute"] += [(name, "recursive") for name in recursive_functions(facts)]
    for relation in _MAY_REPEAT:
        facts.relations[relation] = list(dict.fromkeys(facts.relations[relation]))
    return facts


def _slots(facts: Facts, number: int, site: Site) -> None:
    for side, slots in (("arg", site.args), ("ret", site.rets)):
        for position, slot in enumerate(slots):
            facts.add("activity", number, f"{side}{position}", side, position, slot.activity)
    if site.kind == "call" and any(result.first_use for result in site.op.results):
        for slot in site.rets:
            if slot.activity == "dup" and zero_of(slot.type) is None:
                facts.add("no_zero", number, "ret0")
    if site.kind != "op":
        return
    for role, result in zip(site.positions().results, site.op.results, strict=True):
        if role.derivative and result.first_use is not None:
            facts.add("derivative_used", number, f"{role.side}{role.position}")
            if zero_of(layout_of(result)) is None:
                facts.add("no_zero", number, f"{role.side}{role.position}")
