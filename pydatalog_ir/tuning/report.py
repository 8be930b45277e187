"""A tuned module: its report, as data and as text, and its rewritten text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from pydatalog_ir.explain.answer import Found
from pydatalog_ir.ir import Source
from pydatalog_ir.optimizing import rewritten
from pydatalog_ir.report.model import Item, TunedSite, Tuning, Verdict
from pydatalog_ir.report.wording import Names
from pydatalog_ir.solving import Options, Outcome, Problem, problems
from pydatalog_ir.tuning.items import LISTED, MOST_LISTED, Items
from pydatalog_ir.tuning.loops import loop_nests
from pydatalog_ir.tuning.marks import root_copies
from pydatalog_ir.tuning.solving import Tuned
from pydatalog_ir.tuning.withdrawal import withdraw_hazards
from pydatalog_ir.words import plural

_QUOTED = ("recorded", "inactive", "reloaded", "taped")
"""The kinds of item that are about one instruction."""


class TunedModule:
    def __init__(
        self,
        problem: Problem,
        whole_program: bool,
        proofs: bool = False,
        alone: Outcome | None = None,
    ) -> None:
        self.problem, self.names = problem, Names(problem)
        self.tuned = Tuned(problem, whole_program, LISTED, proofs, alone)
        withdraw_hazards(self.tuned)
        by_block, rows = loop_nests(self.tuned.solution["jump"]), problem.facts.relations["op"]
        nests = {op: by_block[block] for op, _, block in rows}
        last_ops = {block: op for op, _, block in sorted(rows)}
        dead = {number for (number,) in self.tuned.solution["dead"]}
        # Of the copies that the optimizer has made of a call, one that runs stands for all.
        numbers = [min(problem.copies(n), key=dead.__contains__) for n in problem.listed]
        self.items = [Items(self.tuned, number, self.names, nests, last_ops) for number in numbers]
        self.found = [items.found() for items in self.items]
        self.sites = [*map(self._site, self.items, self.found)]

    def _site(self, items: Items, found: list[Found]) -> TunedSite:
        site, after = items.site, dict(self.tuned.after[items.number].slots())
        verdicts = [
            Verdict(
                self.names.subject(site, name),
                old.activity,
                after[name].activity,
                items.reason(name) if old != after[name] else "",
                [],
            )
            for name, old in site.slots()
        ]
        return TunedSite(
            site.callee_name,
            site.mode,
            *self.names.debug.place(site.op),
            self.names.debug.origin(site.op),
            verdicts[: len(site.args)],
            verdicts[len(site.args) :],
            [*map(self._item, found)],
            [words for (words,) in self.tuned.rows("obstacle", items.number)],
        )

    def _item(self, found: Found) -> Item:
        line, column = self.names.debug.place(found.op)
        origin = self.names.debug.origin(found.op)
        return Item(
            found.kind, found.answer.headline, line, column, origin, found.depth, found.help
        )

    def text(self) -> str:
        """This uses up the IR."""
        return rewritten(self.problem, self.tuned.after, root_copies(self.tuned))


def tuned_modules(
    source: Source, options: Options, whole_program: bool, proofs: bool = False
) -> list[TunedModule]:
    return [TunedModule(problem, whole_program, proofs) for problem in problems(source, options)]


def tuning_of(file: str, modules: Sequence[TunedModule], text: str | None = None) -> Tuning:
    return Tuning(file, [site for module in modules for site in module.sites], text)


def site_lines(modules: Sequence[TunedModule]) -> Iterator[str]:
    every = [(module, n) for module in modules for n in range(len(module.sites))]
    numbers = count(1)
    for number, (module, own) in enumerate(every):
        site, debug = module.problem.sites[own], module.names.debug
        at, label = debug.quote(site.op), f"site {number}, " * (len(every) > 1)
        yield f"{at.file}:{at.line}: {label}{site.mode} mode, {module.names.callee(site)}"
        seen: Counter[str] = Counter()
        helped: set[str] = set()
        for found in module.found[own]:
            seen[found.kind] += 1
            if found.kind in _QUOTED and seen[found.kind] > MOST_LISTED:
                next(numbers)
                continue
            yield f"{next(numbers):4}. {found.kind}: {found.answer.headline}"
            if found.kind in _QUOTED:
                quote = debug.quote(found.op)
                yield f"      {quote.file}:{quote.line} | {quote.text}"
            if found.help and found.help not in helped:
                helped.add(found.help)
                yield f"      help: {found.help}"
        for kind in _QUOTED:
            if seen[kind] > MOST_LISTED:
                yield f"  note: --json lists {seen[kind] - MOST_LISTED} more of the kind {kind}"
        yield from (f"  note: {note}" for note in module.sites[own].notes)
        yield ""


def tuning_lines(file: str, modules: Sequence[TunedModule], applied: bool = False) -> Iterator[str]:
    yield from site_lines(modules)
    kinds = Counter(found.kind for module in modules for own in module.found for found in own)
    before, after = modules[0].problem.module.source.arguments
    gains = kinds.total() - kinds["recorded"]
    if not any(module.sites for module in modules):
        yield f"{file}: there is no autodiff site"
    elif applied:
        yield f"Applied {plural(gains, 'item')}." if gains else "Nothing was changed."
    elif gains:
        yield f"{plural(gains, 'item')} can be applied: analyze tune {before} -o OUT{after}"
    else:
        yield "There is nothing to apply."
    if kinds:
        yield f"To see why: analyze why {before} NUMBER --tune{after}"
