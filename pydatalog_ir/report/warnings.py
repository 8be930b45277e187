"""Turns the rules' candidate places into warnings, one for each cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pydatalog_ir.graphs import closure
from pydatalog_ir.ir import Op, layout_of
from pydatalog_ir.report.mistakes import WORDINGS
from pydatalog_ir.report.model import Diagnostic
from pydatalog_ir.report.wording import (
    Names,
    argument,
    give_seed,
    give_shadow,
    listing,
    mark,
    model_lines,
)
from pydatalog_ir.solving import Outcome
from pydatalog_ir.solving.callers import Mistake, mistakes_of
from pydatalog_ir.words import excerpt, plural

SUMMARIES = {
    "active-into-const": "A derivative is written to memory that has no shadow, and is lost.",
    "mixed-activity": "A pointer has a shadow on some paths only.",
    "unknown-call": "A function or op with no model was assumed to do anything.",
    "zero-derivative": "A derivative that is asked for is always zero.",
    "shadow-not-zeroed": "A gradient is added to memory that does not hold zeros.",
    "bad-shadow": "A shadow is null, too short, or its primal's own memory.",
    "noneed-is-read": "The function reads back what it writes through a dupnoneed argument.",
}

SEEDS = "seeds"
"""The subject of a warning that holds for every slot of its site."""
_JULIA = {
    "dispatch": (
        "the call of {} is dispatched at run time",
        "make the types of its arguments inferable: @code_warntype shows which are not",
    ),
    "mixed": (
        "a call that is dispatched at run time gets a {}, which has mixed internal activity",
        "wrap that value in a Ref, so that all its floats are mutable, or make the call inferable",
    ),
    "captured": (
        "{} captures a float by value, and in reverse mode Enzyme gives that no gradient",
        "put the number in a Ref or an array before the task is made",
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
    worded = [(own, _worded(cause, own, names, outcome)) for cause, own in causes]
    worded += _mistakes(outcome, names)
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


def _mistakes(outcome: Outcome, names: Names) -> Iterator[tuple[Cause, _Words]]:
    """One of each kind for a slot, or for all the seeds of a site."""
    problem, told = outcome.problem, set()
    in_values = [
        Mistake(kind, n, slot, None) for kind, n, slot, _ in sorted(outcome.solution["mistake"])
    ]
    for kind, number, slot, origin in (*in_values, *mistakes_of(problem)):
        site = problem.sites[number]
        number = number if site.copy_of is None else site.copy_of
        if (key := (kind, number, subject := SEEDS if "seed" in kind else slot)) not in told:
            told.add(key)
            code, *texts = WORDINGS[
                kind if site.mode == "reverse" else kind.replace("seed", "tangent")
            ]
            line = origin and names.debug.made_at(origin)
            message, note, help = (
                t.format(name=names.subject(site, slot), origin=line) for t in texts
            )
            yield Cause(code, subject, [number], []), _Words(message, [note] * bool(line), help)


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


def _worded(cause: Cause, own: Cause, names: Names, outcome: Outcome) -> _Words:
    lifted = set(own.ops).isdisjoint(cause.ops)
    key = cause.code, *cause.sites[:1], cause.subject
    special = (
        write
        for (code, relation), write in _SPECIAL_WORDS.items()
        if any((code, *row[:2]) == key for row in outcome.solution[relation])
    )
    words = next(special, _WORDS[cause.code])(cause if lifted else own, names)
    notes = [*words.notes, *_elsewhere(own, names)]
    if lifted and cause.ops:
        notes.append(
            f"it happens within this call, on {names.line(names.problem.facts.ops[cause.ops[0]])}"
        )
    refusing = [
        name for n, name in outcome.solution["refuses_runtime_activity"] if n in cause.sites
    ]
    if cause.code == "mixed-activity" and refusing:
        routine = names.debug.symbol(min(refusing))
        notes.append(f"in forward mode, Enzyme refuses runtime activity in {routine}")
        words = words._replace(help=words.help.partition(", or ")[0])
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
    if (site := names.problem.sites[cause.sites[0]]).mode == "reverse" and cause.subject[0] != "@":
        help = give_seed(site, name)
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
    if (site := names.problem.sites[cause.sites[0]]).julia:
        mode = site.mode.capitalize()
        return _Words(message, notes, f"{help}, or use the mode set_runtime_activity({mode})")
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


def _noneed_is_read(cause: Cause, names: Names) -> _Words:
    site = names.problem.sites[cause.sites[0]]
    name = names.subject(site, cause.subject)
    note = f"{name} is dupnoneed {names.site(site)}, so Enzyme leaves out the stores to it"
    message = f"the derivative depends on what is read back from {name} here"
    return _Words(message, [note], f"mark {name} {mark(site, 'dup')}")


def _gradient_copied(cause: Cause, names: Names) -> _Words:
    site = names.problem.sites[cause.sites[0]]
    name, value = names.subject(site, cause.subject), argument(site, cause.subject)
    help = f"mark {name} enzyme_out and pass no shadow: the call then returns its gradient"
    if value and layout_of(value).kind == "pointer":
        help = f"have the function take a pointer or a reference to {name}, and pass two addresses"
    note = f"{name} is passed by value, and so is its shadow"
    if site.julia:
        note = f"{name} has floats that are immutable, and so has its shadow"
        mixed = value and layout_of(value).kind == "pointer"
        help = (
            f"pass MixedDuplicated({name}, Ref(make_zero({name})))"
            if mixed
            else f"pass Active({name})"
        )
    return _Words(f"the gradient of {name} goes to a copy, and is lost", [note], help)


def _lost_through(cause: Cause, names: Names) -> _Words:
    name = names.debug.symbol(cause.subject)
    message = f"the derivative that is written to {name} may be lost on its way to another function"
    note = "in optimized code, Enzyme may give each function its own shadow of a global"
    return _Words(message, [note], f"pass {name} to that function as an argument")


def _const_request(cause: Cause, names: Names) -> _Words:
    name, notes, _ = _no_shadow(cause, names)
    message = (
        f"Enzyme keeps this transfer's derivative in the shadow of the request, and {name} has none"
    )
    return _Words(message, notes, give_shadow(names.problem.sites[cause.sites[0]], name))


_SPECIAL_WORDS: dict[tuple[str, str], Callable[[Cause, Names], _Words]] = {
    ("zero-derivative", "gradient_copied"): _gradient_copied,
    ("active-into-const", "lost_through"): _lost_through,
    ("active-into-const", "const_request"): _const_request,
}
"""By code, and by the relation that has the site and the subject if the cause is this one."""
_WORDS: dict[str, Callable[[Cause, Names], _Words]] = {
    "active-into-const": _active_into_const,
    "mixed-activity": _mixed_activity,
    "unknown-call": _unknown_call,
    "zero-derivative": _zero_derivative,
    "noneed-is-read": _noneed_is_read,
}
