"""Finds what the user asks about: a site, and one of its slots or values."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import cast

from xdsl.ir import OpResult

from pydatalog_ir.facts.tables import Facts, lane_suffixes
from pydatalog_ir.ir import Op, Value, layout_of
from pydatalog_ir.report.text import no_site_help
from pydatalog_ir.report.wording import Names, argument, listing
from pydatalog_ir.sites import Site
from pydatalog_ir.words import excerpt


def choose_site(modules: Sequence[Names], wanted: str | None) -> tuple[Names, int]:
    """`wanted` is a site's number in the report, `:LINE`, or the name of its function."""
    source = modules[0].problem.module.source
    every = [(names, n) for names in modules for n in names.problem.listed]
    if not every:
        raise source.error(
            0, "there is no autodiff site", no_site_help(each.problem for each in modules)
        )
    matches, described = [], []
    for number, (names, own) in enumerate(every):
        site = names.problem.sites[own]
        callee, (line, _) = names.callee(site), names.problem.module.source.place(site.op.start)
        described.append(f"{number} ({callee} on line {line})")
        if wanted in (None, f"{number}", f":{line}", callee, f"@{site.callee_name}") or (
            wanted == site.callee_name
        ):
            matches.append(number)
    if len(matches) == 1:
        return every[matches[0]]
    help = f"add --site {listing([described[n] for n in matches] or described, 'or')}"
    if matches:
        raise source.error(0, f"there are {len(matches)} sites to choose from", help)
    raise source.error(0, f"there is no site {excerpt(wanted or '')}", help)


def choose_subject(names: Names, site: Site, text: str) -> str | Value:
    """A slot, or a value: `%name`, with `@function:` before it or `:LINE` after it if need be."""
    known = _slot_names(names, site)
    for spelling in (text, f"%{text}"):
        if spelling in known:
            return known[spelling]
    match = re.fullmatch(r"(?:@(.+):)?(.*?)(?::(\d{1,9}))?", text, re.DOTALL)
    assert match
    function, name, line = match.groups()
    source, values = names.debug.source, [*dict.fromkeys(names.problem.facts.values)]
    spellings = [(source.name_of(value), names.debug.name(value)) for value in values]
    found = [n for n, own in enumerate(spellings) if name in own or f"%{name}" in own]
    if line:
        found = [n for n in found if source.place(definition(values[n]).start)[0] == int(line)]
    if function:
        found = [n for n in found if function_of(definition(values[n])).form.defines == function]
    found = [n for n in found if function_of(definition(values[n])) is site.callee] or found
    if len(found) == 1:
        return values[found[0]]
    if found:
        places = sorted((definition(values[n]).start, spellings[n][0]) for n in found)
        options = [f"{own}:{source.place(start)[0]}" for start, own in places]
        message = f"{len(found)} values are called {excerpt(text)}"
        raise source.error(site.op.start, message, f"ask for {listing(options, 'or')}")
    choices = {*known, *(own for pair in spellings for own in pair)}
    close = [own for own in get_close_matches(name[:200], choices, 3, 0.7) if own != text]
    listed = listing([names.subject(site, slot) for slot, _ in site.slots()], most=12)
    help = (
        f"did you mean {listing(close, 'or')}? " * bool(close) + f"the slots are {listed or 'none'}"
    )
    message = f"{names.callee(site)} has no argument, result or value called {excerpt(text)}"
    raise source.error(site.op.start, message, help)


def contents(value: Value) -> list[tuple[Op, Value]]:
    """What a variable holds, and where. At -O0 its own value is only that of its stack slot."""
    users = [cast(Op, use.operation) for use in value.uses]
    if definition(value).name == "llvm.alloca":
        loaded = [(op, op.results[0]) for op in users if op.name == "llvm.load"]
        stores = (op for op in users if op.name == "llvm.store" and op.operands[1] is value)
        held = [*loaded, *((op, op.operands[0]) for op in stores)]
        if held and not any(op.name == "llvm.getelementptr" for op in users):
            return sorted(held, key=lambda pair: pair[0].start)
    return [(definition(value), value)]


def part_of(names: Names, site: Site, text: str) -> str | None:
    """The slot of which `text` names an element or a field, such as `p[3]` or `m->gain`."""
    whole = re.match(r"(%?\w+)(?:\[\d+\]|->\w|\.[^\W\d])", text)
    return _slot_names(names, site).get(whole[1]) if whole and text[0] != "%" else None


def nodes_of(facts: Facts, value: Value) -> list[str]:
    """Each of its lanes, in each copy of its function."""
    suffixes = lane_suffixes(layout_of(value))
    return [f"v{n}{end}" for n, own in enumerate(facts.values) if own is value for end in suffixes]


def _slot_names(names: Names, site: Site) -> dict[str, str]:
    known = {"ret": "ret0", "result": "ret0"} if len(site.rets) == 1 else {}
    for slot, _ in site.slots():
        if (value := argument(site, slot)) is not None:
            known[names.debug.source.name_of(value)] = known[names.debug.name(value)] = slot
    known |= {str(position): f"arg{position}" for position in range(len(site.args))}
    return known | {slot: slot for slot, _ in site.slots()}


def definition(value: Value) -> Op:
    """The op whose result or region argument a value is."""
    return cast(Op, value.op if type(value) is OpResult else value.owner.parent_op())


def is_home(op: Op) -> bool:
    """Its body is analyzed as a function."""
    return op.form.defines is not None or op.name == "enzyme.autodiff_region"


def function_of(op: Op) -> Op:
    while not is_home(op) and (parent := op.enclosing()):
        op = parent
    return op
