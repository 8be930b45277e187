"""Turns the rules' candidate places into warnings, one for each cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pydatalog_ir.graphs import closure
from pydatalog_ir.ir import Op, layout_of
from pydatalog_ir.report.model import Diagnostic
from pydatalog_ir.report.wording import Names, give_shadow, listing, mark, model_lines
from pydatalog_ir.solving import Outcome
from pydatalog_ir.words import excerpt, plural

SUMMARIES = {
    "active-into-const": "A derivative is written to memory that has no shadow, and is lost.",
    "mixed-activity": "A pointer has a shadow on some paths only.",
    "unknown-call": "A function or op with no model was assumed to do anything.",
    "zero-derivative": "A derivative that is asked for is always zero.",
}

_JULIA = {
    "dispatch": (
        "the call of {} is dispatched at run time",
        "make the types of its arguments inferable: @code_warntype shows which are not",
    ),
    "untyped": (
        "{} cannot be followed on what it is given here",
        "if @code_warntype shows an abstract type on this line, make it concrete",
    ),
    "catch": ("{} catches exceptions", "move the try block out of the differentiated code"),
    "rule": ("{} has a custom rule, which may pass what its body cuts", "check that rule by hand"),
    "inlined rule": ("{} has a custom rule, and may have been inlined", "mark {} @noinline"),
}
"""The message and the help for each kind of unknown call that frontends/julia/ writes."""


class Cause(NamedTuple):
    """The `warning` rows that have one fix. The most telling op and site come first."""

    code: str
    subject: str
    sites: list[int]
    ops: list[int]


class Located(NamedTuple):
    diagnostic: Diagnostic
    op: Op
    cause: Cause


class _Words(NamedTuple):
    message: str
    notes: list[str]
    help: str


def warnings_of(outcome: Outcome, names: Names) -> list[Located]:
    """In file order. Nothing here depends on the order of rows."""
    problem, ops = outcome.problem, outcome.problem.facts.ops
    causes = [(cause, _in_own_code(cause, outcome, names)) for cause in _causes(outcome)]
    worded = [(own, _worded(cause, own, names)) for cause, own in causes]
    for op, code, message in outcome.solution["finding"]:
        cause = Cause(excerpt(code), "", [], [op] if 0 <= op < len(ops) else [])
        worded.append((cause, _Words(excerpt(message, 300), [], "")))
    found = []
    for cause, (message, notes, help) in worded:
        sites = [problem.sites[number].op for number in cause.sites[:1]]
        op = ops[cause.ops[0]] if cause.ops else (*sites, problem.module.top)[0]
        if not names.debug.origin(op):  # Of a function with no body, show the site.
            placed = (s.op for s in problem.sites if s.callee is op and names.debug.origin(s.op))
            op = next(placed, op)
        line, column = (
            names.debug.place(op) if cause.ops or sites else problem.module.source.place(0)
        )
        origin = names.debug.origin(op)
        diagnostic = Diagnostic(cause.code, message, line, column, origin, notes, help)
        found.append(Located(diagnostic, op, cause))
    found.sort(key=lambda w: (w.diagnostic.line, w.diagnostic.message, w.cause))
    # Each configuration of a program may give the same warning.
    return [*{repr(warning.diagnostic): warning for warning in found}.values()]


def _causes(outcome: Outcome) -> Iterator[Cause]:
    rows = {row for row in outcome.solution["warning"] if row[0] in _WORDS}
    groups = defaultdict(list)
    for code, site, op, subject in rows:
        shared = site < 0 or subject.startswith("@")
        callee = -1 if shared else outcome.problem.sites[site].callee.start
        groups[code, subject, callee].append((op < 0, op, site))
    for (code, subject, _), places in groups.items():
        places.sort()
        copied = ((site, outcome.problem.sites[site].copy_of) for _, _, site in places if site >= 0)
        sites = dict.fromkeys(site if first is None else first for site, first in copied)
        yield Cause(code, subject, [*sites], sorted({op for _, op, _ in places if op >= 0}))


def _in_own_code(cause: Cause, outcome: Outcome, names: Names) -> Cause:
    """The user can change nothing in a library, so point at their own calls that lead there."""
    facts = outcome.problem.facts
    ops = set(cause.ops)
    if ops and not any(names.debug.is_own(facts.ops[op]) for op in ops):
        homes, calls = facts.homes(), defaultdict(list)
        handing = {op for op, subject in outcome.solution["hands_down"] if subject == cause.subject}
        for op, callee, _ in facts.relations["op"]:
            if op in handing or not handing:
                calls[callee].append(op)
        ops = closure(ops, lambda op: () if names.debug.is_own(facts.ops[op]) else calls[homes[op]])
    own = [op for op in ops if names.debug.is_own(facts.ops[op])]
    return cause._replace(ops=sorted(own)) if own else cause


def _worded(cause: Cause, own: Cause, names: Names) -> _Words:
    lifted = set(own.ops).isdisjoint(cause.ops)
    words = _WORDS[cause.code](cause if lifted else own, names)
    notes = [*words.notes, *_elsewhere(own, names)]
    if lifted and cause.ops:
        notes.append(
            f"it happens within this call, on {names.line(names.problem.facts.ops[cause.ops[0]])}"
        )
    return words._replace(notes=notes)


def _elsewhere(cause: Cause, names: Names) -> list[str]:
    first, *others = [names.line(names.problem.facts.ops[op]) for op in cause.ops] or [""]
    others = [line for line in dict.fromkeys(others) if line != first]
    return [f"also on {listing(others, most=4)}"] if others else []


def _other_sites(cause: Cause) -> str:
    return f" and at {plural(len(cause.sites) - 1, 'other site')}" if cause.sites[1:] else ""


def _no_shadow(cause: Cause, names: Names) -> _Words:
    """The subject's name, why it has no shadow, and how to give it one."""
    site = names.problem.sites[cause.sites[0]]
    name = names.subject(site, cause.subject)
    if cause.subject.startswith("@"):
        help = f"give {name} a shadow (enzyme_shadow), or pass it, marked {mark(site, 'dup')}"
        if site.julia:
            help = f"make {name} an argument, and {give_shadow(site, name)}"
        return _Words(name, [f"{name} is a global with no shadow"], help)
    note = f"{name} is const {names.site(site)}{_other_sites(cause)}, so it has no shadow"
    return _Words(name, [note], give_shadow(site, name))


def _active_into_const(cause: Cause, names: Names) -> _Words:
    name, notes, help = _no_shadow(cause, names)
    return _Words(f"the derivative that is written to {name} is lost", notes, help)


def _starved(buffer: str) -> _Words:
    message = f"a pointer here may point to {buffer} or to memory that has a shadow"
    note = f"no derivative is stored in {buffer}, so Enzyme gives it no shadow"
    return _Words(message, [note], "turn on Enzyme's runtime activity")


def _mixed_activity(cause: Cause, names: Names) -> _Words:
    if buffer := names.problem.facts.value_of(cause.subject):
        return _starved(names.debug.name(buffer))
    name, notes, help = _no_shadow(cause, names)
    op = names.problem.facts.ops[cause.ops[0]] if cause.ops else None
    if op and op.name.endswith((".call", ".invoke")) and op.results:
        message = f"Enzyme takes the pointer into {name} that this call returns for its own shadow"
        return _Words(message, notes, f"let the compiler inline the call, or {help}")
    pointers = [v for v in op.results if layout_of(v).kind == "pointer"] if op else []
    if op is None:
        message = f"{name} is returned or kept where a pointer needs a shadow"
    elif pointers or op.successors or op.regions:
        merged = names.debug.name(pointers[0]) if len(pointers) == 1 else "a pointer here"
        merged = "an array here" if names.debug.source.language == "julia" else merged
        message = f"{merged} may point to {name} or to memory that has a shadow"
    else:
        message = f"a pointer to {name} is stored in memory that has a shadow"
    notes.append('Enzyme reports this as "constant memory is stored to a differentiable variable"')
    if names.problem.sites[cause.sites[0]].julia:
        return _Words(message, notes, f"{help}, or use the mode set_runtime_activity(Reverse)")
    return _Words(message, notes, f"{help}, or turn on Enzyme's runtime activity")


def unknown_call(name: str, number: int, names: Names) -> tuple[str, str]:
    """Why the op with this number and name is not followed, and what would settle it."""
    facts, shown = names.problem.facts, names.debug.symbol(name)
    op = facts.ops[number]
    why, _, callee = shown.partition(": ")
    if names.debug.source.language == "julia" and why in _JULIA:
        message, help = _JULIA[why]
        return message.format(callee), help.format(callee)
    if not name.startswith("@") and op.name.endswith((".call", ".call_indirect", ".invoke")):
        return (
            "the target of this call is not known",
            "call the function by name, or take its address inside the differentiated code",
        )
    marks = facts.relations.get("mark", ())
    if (name, "weak") in marks:
        return (
            f"the linker may replace the weak definition of {shown}",
            "link the program into one module first, or make the definition strong",
        )
    if not op.form.defines and (op.regions or (op.next_op is None and op.name != "llvm.invoke")):
        return f"{shown} has no model", "no model can describe its control flow: lower it first"
    name = name.partition("~")[0]
    narrow = "to narrow it, name in place of args only those that it uses, such as arg0"
    help = f"{narrow}; this model for --rules is safe as it is: {model_lines(name)}"
    if any(owner == name and word.startswith("enzyme") for owner, word in marks):
        return f"{shown} has a custom derivative, which may pass what its body cuts", help
    if names.debug.source.language == "compiled" and name.startswith("@"):
        return (
            f"{shown} has no body in the files that were given",
            f"add the file that defines it, or a model; {help}",
        )
    return f"{shown} has no model", help


def _unknown_call(cause: Cause, names: Names) -> _Words:
    if not cause.ops:
        shown = names.debug.symbol(cause.subject)
        return _Words(
            f"the compiler may have inlined {shown}, which has a custom derivative",
            ["its rule may pass what the inlined body cuts, so nothing is demoted"],
            f"give {shown} __attribute__((noinline)), or compile with -O0",
        )
    message, help = unknown_call(cause.subject, cause.ops[0], names)
    note = "it touches a derivative, and is assumed to move anything it can reach anywhere"
    return _Words(message, [note], help)


def _zero_derivative(cause: Cause, names: Names) -> _Words:
    site = names.problem.sites[cause.sites[0]]
    notes = [f"the same holds at {plural(len(cause.sites) - 1, 'other site')}"]
    notes = notes if cause.sites[1:] else []
    if not cause.subject:
        message = f"nothing in {names.callee(site)} is left to differentiate"
        note = "no marked argument reaches an output"
        return _Words(message, [note, *notes], "check the activities, or call the function itself")
    name = names.subject(site, cause.subject)
    if cause.subject.startswith("arg"):
        message, note = f"the gradient of {name} is always zero", f"{name} reaches no output"
    else:
        message = f"the tangent of {name} of {names.callee(site)} is always zero"
        note = f"{name} depends on no marked argument"
    which = f" --site {cause.sites[0]}" if len(names.problem.listed) > 1 else ""
    help = f"`analyze why FILE {cause.subject}{which}` shows where the derivative stops"
    return _Words(message, [note, *notes], help)


_WORDS: dict[str, Callable[[Cause, Names], _Words]] = {
    "active-into-const": _active_into_const,
    "mixed-activity": _mixed_activity,
    "unknown-call": _unknown_call,
    "zero-derivative": _zero_derivative,
}
