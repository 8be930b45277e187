"""`analyze why --tune`: the explanation of an item, or of a slot that has none."""

from __future__ import annotations

from collections.abc import Sequence

from pydatalog_ir.explain.answer import Answer
from pydatalog_ir.explain.subjects import choose_site, choose_subject
from pydatalog_ir.tuning.report import TunedModule
from pydatalog_ir.words import excerpt, plural


def why_tuned(
    modules: Sequence[TunedModule], wanted: str, site: str | None
) -> tuple[TunedModule, Answer]:
    source = modules[0].problem.module.source
    if wanted.isdecimal():
        items = [(module, item) for module in modules for found in module.found for item in found]
        numbered = {str(n): (module, item.answer) for n, (module, item) in enumerate(items, 1)}
        if wanted not in numbered:
            help = f"`analyze tune` lists {plural(len(items), 'item')}"
            raise source.error(0, f"there is no item {excerpt(wanted)}", help)
        return numbered[wanted]
    names, number = choose_site([module.names for module in modules], site)
    module = next(module for module in modules if module.names is names)
    slot = choose_subject(names, module.problem.sites[number], wanted)
    if not isinstance(slot, str):
        help = "with --tune, give an item's number, an argument or a result"
        raise source.error(0, f"{excerpt(wanted)} is not a slot", help)
    own = (item.answer for item in module.found[number] if item.slot == slot)
    return module, next(own, None) or module.items[number].why_kept(slot)
