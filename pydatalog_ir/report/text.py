"""The report as it is printed: each site's verdicts, the warnings, and what was saved."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pydatalog_ir.report.build import Findings
from pydatalog_ir.report.debuginfo import DebugInfo
from pydatalog_ir.report.model import Place, SiteReport
from pydatalog_ir.report.warnings import Located
from pydatalog_ir.report.wording import Names, listing, mark
from pydatalog_ir.sites import Site, functions_with_bodies
from pydatalog_ir.solving import Problem
from pydatalog_ir.spelling import demangled
from pydatalog_ir.words import excerpt, plural

TOTALS = ("active_op", "live", "tunable")
"""The relations for a report's last lines."""


def report_lines(file: str, modules: Sequence[Findings]) -> Iterator[str]:
    if not any(findings.sites for findings in modules):
        yield f"{file}: there is no autodiff site"
        yield f"  help: {no_site_help(each.problem for each in modules)}"
        return
    count = sum(len(findings.listed) for findings in modules)
    pairs = ((f, *pair) for f in modules for pair in zip(f.problem.sites, f.listed, strict=False))
    for number, (findings, site, report) in enumerate(pairs):
        yield from _site_lines(site, report, findings.names, f"site {number}, " * (count > 1))
        yield ""
    for findings in modules:
        for warning in findings.warnings:
            yield from warning_lines(warning, findings.names.debug)
            yield ""
    yield from savings(modules)
    source = modules[0].problem.module.source
    before, after = source.arguments
    yield from source.remarks()
    yield f"To see why: analyze why {before} SLOT{' --site N' * (count > 1)}{after}"
    named = source.roots or source.asked
    if not named and any(f.outcome.solution.get("tunable") for f in modules):
        command = f"analyze tune {before}{after}"
        yield f"Enzyme may record loads for fear of aliases. To find out: {command}"


def no_site_help(problems: Iterable[Problem]) -> str:
    symbols = [
        op.form.defines or "" for each in problems for op in functions_with_bodies(each.module)
    ]
    spelled = demangled(symbols)
    names = [excerpt(spelled.get(symbol, symbol), 200) for symbol in symbols]
    if not names:
        return "--function NAME analyzes a function that has no site, but none is defined here"
    return f"analyze a function with --function NAME; this module has {listing(names)}"


def _place(file: str, line: int, column: int) -> str:
    return f"{file}:{line}:{column}" if column else f"{file}:{line}"


def _site_lines(site: Site, report: SiteReport, names: Names, number: str) -> Iterator[str]:
    at = report.origin or Place(names.debug.source.name, report.line, report.column)
    yield f"{_place(at.file, at.line, at.column)}: {number}{site.mode} mode, {names.callee(site)}"
    verdicts, rows = report.args + report.rets, []
    for (slot, _), verdict in zip(site.slots(), verdicts, strict=True):
        change = verdict.before + f" -> {verdict.after}" * (verdict.before != verdict.after)
        bounds = f"perhaps only for the bound on {listing(verdict.bounds)}" * bool(verdict.bounds)
        name = "" if verdict.name == slot else verdict.name
        rows.append((slot, name, change, verdict.reason or bounds))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield f"  {'  '.join(cells)}".rstrip()
    for verdict in report.args:
        reasons = defaultdict(list)
        for part in verdict.inactive_parts:
            reasons[part.reason].append(part.name)
        yield from (f"  inactive: {listing(own, most=12)}: {why}" for why, own in reasons.items())
    yield f"  runtime activity: {runtime_activity(report)}" + ", and on" * site.has_runtime_activity
    yield from (f"  help: {change}" for change in marker_changes(site, report))


def runtime_activity(report: SiteReport) -> str:
    if not report.runtime_activity_known:
        return "unknown"
    return "needed" if report.runtime_activity else "not needed"


def marker_changes(site: Site, report: SiteReport) -> Iterator[str]:
    """How to apply the demotions by hand to a call of `__enzyme_*` or of Enzyme.jl."""
    for verdict in report.args if site.julia else ():
        if verdict.before != verdict.after:
            yield f"pass Const({verdict.name}), not {mark(site, verdict.before)}"
    if site.julia and any(verdict.before != verdict.after for verdict in report.rets):
        yield "give Const as the activity of the result"
    for verdict in report.args if site.rust else ():
        if verdict.before != verdict.after:
            yield f"mark {verdict.name} Const in the attribute, not {mark(site, verdict.before)}"
    if site.op.name == "enzyme.jacobian" and any(v.before != v.after for v in report.args):
        yield "the columns of what can be const are zero; opt leaves enzyme.jacobian to you"
    if not (call := site.call):
        return
    changed = {n for n, verdict in enumerate(report.args) if verdict.before != verdict.after}
    for position, argument in call.arguments.items():
        verdict = report.args[position]
        slot = f"arg{position}" + f" ({verdict.name})" * (verdict.name != f"arg{position}")
        old = mark(site, verdict.before)
        if position in changed:
            change = f"change {old} to" if argument.markers else "put"
            loss = (
                "; its gradient leaves the result"
                if old == "enzyme_out"
                else " and drop its shadow"
            )
            yield f"before {slot}, {change} enzyme_const{loss}"
        elif position - 1 in changed and not argument.markers and call.has("enzyme_interleave"):
            yield f"before {slot}, put {old}, or it would be const too"
    if any(verdict.before != verdict.after for verdict in report.rets):
        seed = " and drop its seed" if call.seed else ""
        yield f"for ret0, pass enzyme_const_return{seed}"


def warning_lines(warning: Located, debug: DebugInfo) -> Iterator[str]:
    found, quote = warning.diagnostic, debug.quote(warning.op)
    yield f"{_place(*quote[:3])}: warning: {found.message} [{found.code}]"
    yield f"{quote.line:5} | {quote.text}"
    yield from (f"  note: {note}" for note in found.notes)
    if not quote.in_module and not debug.source.language:
        yield f"  note: the op is at {_place(debug.source.name, found.line, found.column)}"
    elif quote.in_module and (origin := found.origin):
        yield f"  note: compiled from {_place(origin.file, origin.line, origin.column)}"
    if found.help:
        yield f"  help: {found.help}"


def savings(modules: Sequence[Findings]) -> list[str]:
    dropped: Counter[str] = Counter()
    active = total = 0
    for findings in modules:
        for site in findings.listed:
            dropped.update(_dropped(site))
        solution = findings.outcome.solution
        live = {block for (block,) in solution["live"]}
        ops = {
            op
            for op, name, block in findings.problem.facts.relations["op"]
            if block in live and not name.startswith(("entry", "exit", "llvm.intr.dbg."))
        }
        total += len(ops)
        active += sum(op in ops for (op,) in solution["active_op"])
    kinds = [kind for kind in ("shadow", "seed", "gradient", "tangent") if dropped[kind]]
    saved = listing([plural(dropped[kind], kind) for kind in kinds])
    lines = [f"Can be dropped: {saved}." if saved else "Nothing can be dropped."]
    if total:
        inactive = total - active
        lines.append(f"Inactive: {inactive:,} of {plural(total, 'op')} ({inactive / total:.0%}).")
    return lines


def _dropped(site: SiteReport) -> Iterator[str]:
    for verdict in site.args:
        if verdict.before != verdict.after:
            yield "gradient" if verdict.before == "active" else "shadow"
    for verdict in site.rets:
        if verdict.before != verdict.after:
            dup = "tangent" if site.mode == "forward" else "shadow"
            yield "seed" if verdict.before.startswith("active") else dup
