"""The phrases that reports, warnings and explanations share."""

from __future__ import annotations

from collections.abc import Sequence

from pydatalog_ir.ir import Op, Value
from pydatalog_ir.report.debuginfo import DebugInfo
from pydatalog_ir.sites import Site
from pydatalog_ir.sites.markers import marker_for
from pydatalog_ir.sites.model import ANNOTATIONS
from pydatalog_ir.solving import Problem


def listing(words: Sequence[str], last: str = "and", most: int = 6) -> str:
    """`a, b and c`."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def argument(site: Site, slot: str) -> Value | None:
    """The callee's value for a slot, if it is an argument and the callee has a body."""
    regions = site.callee.regions
    if not (slot.startswith("arg") and regions and (block := regions[0].first_block)):
        return None
    return block.args[position] if (position := int(slot[3:])) < len(block.args) else None


class Names:
    """How the things in one problem are spoken of."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.debug = DebugInfo(problem.module)

    def callee(self, site: Site) -> str:
        return self.debug.symbol(f"@{site.callee_name}") if site.callee_name else "the region"

    def subject(self, site: Site, subject: str) -> str:
        """A slot or a global."""
        if subject == "outside":
            return "another process or unknown code"
        if not subject.startswith(("arg", "ret")):
            return self.debug.symbol(subject)
        value = argument(site, subject)
        name = subject if value is None else self.debug.name(value)
        return subject if name in ("%_", f"%{subject}") else name

    def line(self, op: Op) -> str:
        """`line 12`, or the place in the user's program."""
        if origin := self.debug.shown_at(op):
            return f"{origin.file}:{origin.line}"
        return f"line {self.problem.module.source.place(op.start)[0]}"

    def site(self, site: Site) -> str:
        if site.rust and site.rust.place:
            return "by the attribute on {}:{}".format(*site.rust.place)
        if site.julia and site.julia.place:
            return "at the call on {}:{}".format(*site.julia.place)
        if site.kind == "function" and site.op is site.callee:
            return "by --activity" if self.problem.options.activity else "by --function"
        return f"at the {'call' if site.kind == 'call' else 'site'} on {self.line(site.op)}"


def mark(site: Site, activity: str) -> str:
    """An activity as the user writes it at this site."""
    if site.julia:
        return ANNOTATIONS.get(activity, activity)
    if site.rust:
        name = ANNOTATIONS.get(activity, activity).replace("NoNeed", "Only")
        return name.replace("Duplicated", "Dual") if site.mode == "forward" else name
    return marker_for(activity) if site.call else activity


def give_shadow(site: Site, name: str) -> str:
    if site.julia:
        return f"pass Duplicated({name}, make_zero({name}))"
    return f"mark {name} {mark(site, 'dup')} and pass a zeroed buffer beside it"


def give_seed(site: Site, name: str) -> str:
    """For memory that is written. A zeroed shadow of an output would give a gradient of zero."""
    return f"{give_shadow(site, name)}; if {name} is an output, put its seed there, such as 1"


def model_lines(name: str) -> str:
    """The model that says no more of an op or a function than that it may do anything."""
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    quoted = '"{}"'.format("".join(c if c.isprintable() else "?" for c in escaped))
    return f'copies({quoted}, "args", "unknown"). copies({quoted}, "unknown", "rets").'
