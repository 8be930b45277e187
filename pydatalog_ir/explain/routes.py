"""Tells a path: its lines, its two ends, and what it takes on trust."""

from __future__ import annotations

from pydatalog_ir.explain.answer import Answer
from pydatalog_ir.explain.evidence import Evidence
from pydatalog_ir.explain.goals import Goal, Hop
from pydatalog_ir.explain.paths import Step, crossing, steps
from pydatalog_ir.report.warnings import unknown_call
from pydatalog_ir.report.wording import argument, listing


class Route:
    """The path that `goals` stand for, at one site. `node` is any node on it."""

    def __init__(self, evidence: Evidence, site: int, node: str, *goals: Goal) -> None:
        self.evidence = evidence
        self.number = site
        self.site = evidence.problem.sites[site]
        self.goals = goals
        self.hops = evidence.goals.hops(*goals)
        self.steps = [step for hop in self.hops for step in steps(evidence, hop)]
        self.first = self.hops[0].ends[0] if self.hops else node
        self.last = self.hops[-1].ends[1] if self.hops else node

    def _slot(self, relation: str, node: str) -> str:
        evidence, function = self.evidence, self.evidence.functions[self.number]
        found = [slot for slot, own in evidence.rows(relation, function) if own == node]
        return max(found, key=lambda s: bool(evidence.rows("marked", self.number, s)), default="")

    def assumes(self) -> bool:
        return any(step.label == "assumed" for step in self.steps)

    def source(self) -> str:
        return self.evidence.names.subject(self.site, self._slot("slot_input", self.first))

    def target(self) -> str:
        slot = self._slot("slot_output", self.last)
        if slot.startswith("ret"):
            return "the result" if len(self.site.rets) == 1 else slot
        if slot == "outside":
            return self.evidence.names.subject(self.site, slot)
        return f"the memory of {self.evidence.names.subject(self.site, slot)}"

    def answer(self, headline: str, *, opens: bool = True, closes: bool = True) -> Answer:
        """`opens` and `closes` say whether the path starts at an input and ends at an output."""
        evidence, found = self.evidence, [*self.steps]
        remarks = [*assumptions(evidence, found), *self._aliasing()]
        found, lost = self._with_losses(found)
        if closes and found:
            last = found.pop()
            found.append(
                last if last.label in ("assumed", "lost") else last._replace(label="output")
            )
        if opens:
            slot = self._slot("slot_input", self.first)
            found.insert(0, entry(evidence, self.number, slot, "input"))
        return Answer(headline, found, [*lost, *remarks], self.hops, [*self.goals])

    def _with_losses(self, found: list[Step]) -> tuple[list[Step], list[str]]:
        """Marks the writes on the path that an `active-into-const` warning is about."""
        remarks, numbers = [], {step.number for step in found if step.label == "stored"}
        for diagnostic, _, cause in self.evidence.findings.warnings:
            hit = numbers.intersection(cause.ops)
            if cause.code == "active-into-const" and self.number in cause.sites and hit:
                found = [s._replace(label="lost") if s.number in hit else s for s in found]
                name = self.evidence.names.subject(self.site, cause.subject)
                line = self.evidence.names.line(self.evidence.ops[min(hit)])
                remarks.append(f"note: Enzyme loses it on {line}, where {name} has no shadow")
                remarks.append(f"help: {diagnostic.help}")
        return found, remarks

    def _aliasing(self) -> list[str]:
        written: tuple[str, int] | None = None
        for hop in self.hops if self.evidence.solution["alias_read"] else ():
            if written and self._reads_alias(hop, written[0]):
                line = self.evidence.names.line(self.evidence.ops[written[1]])
                return [
                    f"note: what is stored on {line} is read back only if two pointers alias",
                    "help: if they never do, mark an argument noalias (restrict in C)",
                ]
            premise = crossing(self.evidence, hop)
            if premise and premise[0] == "version_after":
                op, cell, _ = premise[1]
                written = cell, op
            elif hop.ends[1] in self.evidence.handlers:
                written = None
        return []

    def _reads_alias(self, hop: Hop, cell: str) -> bool:
        return bool(self.evidence.rows("alias_read", hop.ends[1], cell))


def entry(evidence: Evidence, number: int, slot: str, label: str) -> Step:
    """The line that declares an argument or a global."""
    site, debug = evidence.problem.sites[number], evidence.names.debug
    if slot.startswith("@"):
        return Step(label, evidence.problem.facts.symbols[slot])
    value = argument(site, slot)
    return Step(label, site.callee, focus="" if value is None else debug.name(value))


def assumptions(evidence: Evidence, found: list[Step]) -> list[str]:
    """For the first ops with no model among some steps, the line that would settle each."""
    numbers = {evidence.op_names[s.number]: s.number for s in found if s.label == "assumed"}
    remarks = []
    for name, number in list(numbers.items())[:2]:
        message, help = unknown_call(name, number, evidence.names)
        line = evidence.names.line(evidence.ops[number])
        remarks += [f"note: this is an assumption: on {line}, {message}", f"help: {help}"]
    return remarks


def bounds(evidence: Evidence, names: list[str]) -> list[str]:
    rows = sorted(evidence.findings.outcome.solution["past_bound"]) if names else []
    symbol = evidence.names.debug.symbol
    places = [*dict.fromkeys(f'"{b}" in {symbol(f)}' for f, b in rows if b in names)]
    note = "note: perhaps no run takes this path: things are merged past the bound on "
    return [note + listing(places, most=3)] * bool(places)
