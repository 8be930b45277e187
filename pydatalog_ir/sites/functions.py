"""Sites that the user asks for by naming a function."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Module, Op
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.source import Asked
from pydatalog_ir.ir.symbols import is_visible, signature
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.sites.model import ANNOTATIONS, RUST_ACTIVITIES, Mode, Site, make_slots
from pydatalog_ir.spelling import choose, demangled
from pydatalog_ir.words import excerpt

_ACTIVITIES = {name: activity for activity, name in ANNOTATIONS.items()} | {
    "MixedDuplicated": "dup"
}


def functions_with_bodies(module: Module) -> list[Op]:
    found = [op for op in module.symbols.values() if is_function(op.name) and any(op.blocks())]
    return sorted(found, key=lambda op: op.start)


def default_activity(layout: Layout, mode: Mode = "reverse") -> str:
    """What Enzyme makes of a value with no marker."""
    if layout.kind == "pointer":
        return "dup"
    if layout.holds_float:
        return "active" if mode == "reverse" else "dup"
    return "const"


def function_site(
    module: Module,
    op: Op,
    activity: Sequence[str] | None = None,
    ret_activity: Sequence[str] | None = None,
    name: str = "",
    mode: Mode = "reverse",
    asked: Asked | None = None,
) -> Site:
    """A site on a function, which the user calls `name`.

    By default floats are active and pointers are dup.
    """
    arguments, results, _, attributes, *_ = signature(op, module)
    explicit = activity is not None
    if activity is None:
        activity = [
            "const" if "enzyme.const" in marks else default_activity(layout, mode)
            for layout, marks in zip(arguments, attributes, strict=False)
        ]
    if ret_activity is None:
        ret_activity = [default_activity(layout, mode) for layout in results]
    owner = f"@{excerpt(op.form.defines or '')}"
    if module.source.language and name:
        owner = excerpt(name)
    if module.source.language == "julia" and not asked:
        asked = next(iter(module.source.asked), Asked("", ()))
        stated = activity if len(activity) == len(arguments) and explicit else ()
        asked = asked._replace(annotations=[ANNOTATIONS.get(each, each) for each in stated])
    with module.blaming(op):
        if asked:
            subjects = [f"argument {n + 1}" for n in range(len(arguments))]
            _require_immutable(subjects, activity, arguments, asked.types, owner)
            _require_immutable(["the result"], ret_activity, results, [asked.result_type], owner)
        args = make_slots("--activity", activity, arguments, mode, owner)
        rets = make_slots("--ret-activity", ret_activity, results, mode, owner)
    return Site(op, op, mode, args, rets, "function", julia=asked)


def _require_immutable(
    subjects: Sequence[str],
    activities: Sequence[str],
    layouts: Sequence[Layout],
    types: Sequence[str],
    owner: str,
) -> None:
    for subject, activity, layout, type in zip(subjects, activities, layouts, types, strict=False):
        if activity.startswith("active") and layout.kind == "pointer":
            help = "pass it as Duplicated, with a shadow from make_zero"
            if subject == "the result":
                help = "return one float, or write the rest to an argument that is Duplicated"
            message = f"{subject} of {owner} is a {excerpt(type)}, which holds mutable memory"
            raise Malformed(f"{message} and so cannot be Active", help)


def julia_sites(module: Module) -> list[Site]:
    """Those of a script's own calls of Enzyme."""
    sites = []
    for op, asked in zip(
        filter(is_visible, functions_with_bodies(module)), module.source.asked, strict=False
    ):
        results = signature(op, module).results
        result = [_ACTIVITIES[asked.result]] * len(results) if asked.result else None
        mode: Mode = "forward" if asked.mode == "forward" else "reverse"
        name = (op.form.defines or "").partition("~")[0]
        activity = [_ACTIVITIES[each] for each in asked.annotations]
        sites.append(function_site(module, op, activity, result, name, mode, asked))
    return sites


def rust_sites(module: Module) -> list[Site]:
    """Those of the attributes. Each lists its result last, though that may go through memory."""
    sites, functions = [], {name: op for (_, name), op in module.symbols.items()}
    for symbol, asked in zip(module.source.roots, module.source.asked, strict=True):
        declared = signature(op := functions[symbol], module)
        activity = [RUST_ACTIVITIES[each] for each in asked.annotations]
        result = [activity.pop()] if activity and (declared.results or declared.in_memory) else []
        if declared.in_memory:
            activity.insert(0, "const" if result.pop() == "const" else "dup")
        mode: Mode = "forward" if asked.mode == "forward" else "reverse"
        name = demangled([symbol := symbol.removesuffix("~")]).get(symbol, symbol)
        site = function_site(module, op, activity, result, name, mode)
        sites.append(site._replace(rust=asked))
    return sites


def named_functions(module: Module, name: str) -> list[Op]:
    """The function that the user means by `name`, in each configuration of the program."""
    functions = {name: op for (_, name), op in module.symbols.items() if is_function(op.name)}
    functions |= {op.form.defines or "": op for op in reversed(functions_with_bodies(module))}
    bodies = {symbol: any(op.blocks()) for symbol, op in functions.items()}
    symbols = module.source.roots or [choose(name, bodies, partial(module.source.error, 0))]
    return [functions[symbol] for symbol in symbols]
