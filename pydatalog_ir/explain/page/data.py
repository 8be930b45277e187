"""What the page's script is given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from pydatalog_ir.explain.answer import Answer, Found
from pydatalog_ir.explain.evidence import VALUES, Evidence
from pydatalog_ir.explain.goals import Goal
from pydatalog_ir.explain.page.listing import Listing
from pydatalog_ir.explain.page.pieces import Pieces
from pydatalog_ir.explain.page.sources import add_source
from pydatalog_ir.explain.paths import Step
from pydatalog_ir.explain.subjects import definition
from pydatalog_ir.explain.why import why_slot
from pydatalog_ir.graphs import closure
from pydatalog_ir.report.text import TOTALS, marker_changes, no_site_help, runtime_activity, savings
from pydatalog_ir.report.wording import argument
from pydatalog_ir.solving import Problem
from pydatalog_ir.words import plural

Json = dict[str, Any]
_RELATIONS = (*VALUES, "connects", "leads_to", "call_graph", "live")


def page_data(
    file: str, problems: Sequence[Problem], tuned: Sequence[Sequence[Sequence[Found]]] = ()
) -> Json:
    """`tuned` has the items of `tune` for each module and site, if they are asked for."""
    lists = ("rows", "values", "sites", "warnings", "pieces", "quotes", "source")
    data: Json = {key: [] for key in lists}
    data["places"], data["copies"] = {}, {}
    data["tuning"] = [] if tuned else None
    modules = []
    for number, problem in enumerate(problems):
        module = _Module(problem, data)
        first_site = len(data["sites"])
        module.add()
        modules.append(module.findings)
        for site, items in enumerate(tuned[number] if tuned else (), first_site):
            data["tuning"] += ({"sites": [site], **module.item(found)} for found in items)
    summary = savings(modules)
    summary[:0] = [f"{plural(len(data['warnings']), 'warning')}."] * bool(data["warnings"])
    if not data["sites"]:
        summary = [f"There is no autodiff site: {no_site_help(problems)}."]
    return {"file": file, "summary": " ".join(summary), **data}


class _Module:
    def __init__(self, problem: Problem, data: Json) -> None:
        self.evidence = Evidence(problem, (*_RELATIONS, *TOTALS))
        self.findings = findings = self.evidence.findings
        self.data = data
        self.debug = findings.names.debug
        self.facts = problem.facts
        self.first_value = len(data["values"])
        self.listing = Listing(self.facts, len(data["rows"]), self.first_value)
        self.pieces = Pieces(self.evidence, self.listing, data)
        self._searches = {name: self.pieces.of_all(name) for name in ("varied", "useful")}
        self._runs = [self._functions_run(number) for number in problem.listed]

    def _functions_run(self, site: int) -> set[int]:
        """Each function is known by its row."""
        evidence = self.evidence
        names = closure(
            [evidence.functions[site]],
            lambda name: (callee for _, callee in evidence.rows("call_graph", name)),
        )
        return {self.listing.row_of(self.facts.symbols[name]) for name in names}

    def add(self) -> None:
        data = self.data
        data["rows"] += self.listing.rows
        data["values"] += self._values()
        # A value that is stated twice, as in a cloned function, is listed by its last number.
        listed = [self.listing.numbers[id(value)] for value in self.facts.values]
        data["copies"] |= {n: last for n, last in enumerate(listed, self.first_value) if n != last}
        add_source(data, self.listing, self.debug, self.facts.values, self.first_value)
        first_site = len(data["sites"])
        data["sites"] += map(self._site, self.findings.problem.listed)
        for found, op, cause in self.findings.warnings:
            home = self.listing.row_of(self.listing.homes[op])
            sites = cause.sites or [n for n, run in enumerate(self._runs) if home in run]
            remarks = [f"note: {note}" for note in found.notes]
            data["warnings"].append(
                {
                    "code": found.code,
                    "sites": [first_site + number for number in sites],
                    "headline": found.message,
                    "steps": [self.pieces.step(Step("warning", op))],
                    "remarks": [*remarks, f"help: {found.help}"] if found.help else remarks,
                }
            )
        self.pieces.finish()

    def _values(self) -> Iterator[tuple[str | int, ...]]:
        """A value's name, its row, its function's row if it can run, and its name in the IR."""
        facts, debug, row_of = self.facts, self.debug, self.listing.row_of
        blocks = {block for (block,) in self.evidence.solution["live"]}
        live = {facts.ops[op] for op, _, block in facts.relations["op"] if block in blocks}
        homes = self.listing.homes
        for value in facts.values:
            op, name = definition(value), debug.source.name_of(value)
            row, home = row_of(op), row_of(homes[op]) if op in live else -1
            shown = debug.variable(value)
            yield (shown, row, home, name) if shown else (name, row, home)

    def item(self, found: Found) -> Json:
        code = f"{found.kind}, {self.findings.names.line(found.op)}"
        return {"code": code, **self._told(found.answer)}

    def _told(self, answer: Answer) -> Json:
        rows = answer.rows(self.debug)
        return {
            "headline": answer.headline,
            "steps": [row if isinstance(row, int) else self.pieces.step(row) for row in rows],
            "remarks": answer.shown_remarks(),
        }

    def _site(self, number: int) -> Json:
        site, report = self.findings.problem.sites[number], self.findings.sites[number]
        listed, names = [], self.findings.names
        for (slot, _), verdict in zip(site.slots(), report.args + report.rets, strict=True):
            value = self.listing.numbers.get(id(argument(site, slot)))
            told = self._told(why_slot(self.evidence, number, slot))
            listed.append({**asdict(verdict), "slot": slot, "value": value, **told})
        return {
            "title": f"{names.callee(site)}, {site.mode} mode, {names.line(site.op)}",
            "call": self.pieces.step(Step("site", site.op)),
            "help": [*marker_changes(site, report)],
            "runs": sorted(self._runs[number]),
            "row": self.listing.row_of(site.callee),
            "runtime": runtime_activity(report),
            "slots": listed,
            "edges": self._edges(number),
            "nodes": self._nodes(number),
        }

    def _edges(self, site: int) -> list[Json]:
        function, names = self.evidence.functions[site], self.findings.names
        starts: dict[tuple[str, str], list[tuple[str, ...]]] = {}
        for source, target, node in self.evidence.rows("connects", function):
            starts.setdefault((source, target), []).append((function, target, node))
        edges = []
        for ends, rows in starts.items():
            nearest = self.evidence.earliest("leads_to", rows) or rows[0]
            edges.append(
                {
                    "ends": ends,
                    "names": [names.subject(names.problem.sites[site], end) for end in ends],
                    "marked": all(self.evidence.rows("marked", site, end) for end in ends),
                    "start": self.pieces.entry(site, ends[0]),
                    "piece": self.pieces.of(Goal("leads_to", nearest)),
                }
            )
        return edges

    def _nodes(self, site: int) -> Json:
        """The nodes of values that are varied or useful, with their paths, or that are active."""
        found: Json = {
            name: {node: piece for node, piece in pieces[site].items() if node[0] == "v"}
            for name, pieces in self._searches.items()
        }
        active = {node for (node,) in self.evidence.rows("active", site) if node[0] == "v"}
        shadowed = sorted(active - (found["varied"].keys() & found["useful"].keys()))
        return {"first": self.first_value, "shadowed": shadowed, **found}
