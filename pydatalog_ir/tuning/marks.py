"""The marks for one site, function by function."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from pydatalog_ir.graphs import closure
from pydatalog_ir.ir import Op
from pydatalog_ir.rewriter.change import Copy, Scopes
from pydatalog_ir.tuning.solving import Tuned

MARKS = (
    "inactive_load",
    "reloadable",
    "sole_pointer",
    "in_scope",
    "overlapping_ever",
    "redirectable",
    "unrolled",
    "taped_result",
)
LEVELS = 3
"""Of a recursion that is unrolled, so many share one function."""
MOST_SCOPES = 128
"""Each access lists the scopes that it is not in, so a function with more gets none."""


def root_copies(tuned: Tuned) -> dict[int, Copy]:
    """By site, the copy that it is to differentiate."""
    roots = enumerate(tuned.functions)
    return {site: copy for site, root in roots if (copy := copies_for(tuned, site).get(root))}


def copies_for(tuned: Tuned, site: int) -> dict[str, Copy]:
    """By name, the functions that have marks and those that lead to them."""
    facts, homes = tuned.problem.facts, tuned.homes
    copies: dict[str, Copy] = {}

    def copy(function: str) -> Copy:
        return copies.setdefault(function, Copy(facts.symbols[function]))

    for op, _ in tuned.rows("inactive_load", site):
        copy(homes[op]).inactive.add(facts.ops[op])
    for (op,) in tuned.rows("reloadable", site):
        copy(homes[op]).reloadable.add(facts.ops[op])
    # With `noalias`, LLVM makes a memcpy of a loop, and Enzyme needs TBAA to tell what that copies.
    typed = facts.module.tells_copied_types
    for function, position in tuned.rows("sole_pointer", site) if typed else ():
        copy(function).noalias.add(position)
    for function, scopes in _scopes(tuned, site).items():
        copy(function).scopes = scopes
    unrolled = [name for (name,) in tuned.rows("unrolled", site) if facts.module.inlines_copies]
    for function in unrolled:
        copy(function)
    for (op,) in tuned.rows("taped_result", site) if facts.module.inlines_copies else ():
        copy(homes[op]).taped.add(facts.ops[op])
    calls = defaultdict(list)
    for op, callee in tuned.rows("redirectable", site):
        calls[callee].append(op)
    for callee in sorted(closure(copies, lambda name: (homes[op] for op in calls[name]))):
        for op in calls[callee]:
            copy(homes[op]).calls[facts.ops[op]] = copy(callee)
    for function in unrolled:
        _unroll(copies[function])
    return copies


def _unroll(outermost: Copy) -> None:
    """Puts twins of a copy between it and its calls of itself."""
    own = [op for op, callee in outermost.calls.items() if callee is outermost]
    for _ in range(LEVELS - 1):
        twin = replace(outermost, calls={**outermost.calls}, inlined=True)
        outermost.calls |= dict.fromkeys(own, twin)


def _scopes(tuned: Tuned, site: int) -> dict[str, dict[Op, Scopes]]:
    accesses: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for op, scope in tuned.rows("in_scope", site):
        accesses[tuned.homes[op]][op].add(scope)
    overlapping = defaultdict(set)
    for a, b in tuned.rows("overlapping_ever", site):
        overlapping[a].add(b)
    found = {}
    for function, touched in accesses.items():
        numbers = {name: n for n, name in enumerate(sorted(set().union(*touched.values())))}
        if len(numbers) > MOST_SCOPES:
            continue
        scopes = {}
        for op, own in touched.items():
            near = set().union(*(overlapping[name] for name in own))
            scopes[tuned.problem.facts.ops[op]] = Scopes(
                tuple(sorted(numbers[name] for name in own)),
                tuple(n for name, n in numbers.items() if name not in near),
            )
        if any(each.apart for each in scopes.values()):
            found[function] = scopes
    return found
