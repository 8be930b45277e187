"""One call in the source is one site, however many copies of it the module has.

The optimizer copies a call when it inlines or unrolls, and so does each configuration of a build.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

from pydatalog_ir.ir import Module
from pydatalog_ir.sites.model import Site

_ENZYME_HEADER = re.compile(r"(?:^|/)enzyme/utils$")
_RENAMED = re.compile(r"(?:\.\d+)?(?:~.*)?$")
"""What linking adds to a name."""


def with_copies_last(sites: Sequence[Site], module: Module) -> list[Site]:
    """The first copy of each site, in order, and then the others, each with `copy_of` set."""
    numbers: dict[Hashable, int] = {}
    firsts: list[Site] = []
    copies = []
    for site in sites:
        number = numbers.setdefault(_identity(site, module) or object(), len(numbers))
        if number == len(firsts):
            firsts.append(site)
        else:
            copies.append(site._replace(copy_of=number))
    return firsts + copies


def _identity(site: Site, module: Module) -> Hashable:
    """It is nothing for a site that cannot be told from another call."""
    activities = tuple(slot.activity for _, slot in site.slots())
    if site.kind == "function":
        return module.source.roots and (activities, site.rust and site.rust.place)
    if not (site.call and module.has_places):
        return None
    place = next((o for o in module.origins(site.op) if not _ENZYME_HEADER.search(o[0])), None)
    callee = _RENAMED.sub("", site.callee_name, count=1), next(module.origins(site.callee), None)
    return place and (place, callee, site.mode, site.call.half, activities)
