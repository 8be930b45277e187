"""Sites that the user asks for by naming a function."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pydatalog_ir.ir import Module, Op
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.symbols import signature
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.sites.model import Site, make_slots
from pydatalog_ir.spelling import choose
from pydatalog_ir.words import excerpt


def functions_with_bodies(module: Module) -> list[Op]:
    found = [op for op in module.symbols.values() if is_function(op.name) and any(op.blocks())]
    return sorted(found, key=lambda op: op.start)


def default_activity(layout: Layout) -> str:
    return "dup" if layout.kind == "pointer" else "active" if layout.holds_float else "const"


def function_site(
    module: Module,
    op: Op,
    activity: Sequence[str] | None = None,
    ret_activity: Sequence[str] | None = None,
    name: str = "",
) -> Site:
    """A reverse-mode site on a function, which the user calls `name`.

    By default floats are active and pointers are dup.
    """
    arguments, results, _, attributes, *_ = signature(op, module)
    if activity is None:
        activity = [
            "const" if "enzyme.const" in marks else default_activity(layout)
            for layout, marks in zip(arguments, attributes, strict=False)
        ]
    if ret_activity is None:
        ret_activity = [*map(default_activity, results)]
    owner = f"@{excerpt(op.form.defines or '')}"
    if module.source.language and name:
        owner = excerpt(name)
    with module.blaming(op):
        args = make_slots("--activity", activity, arguments, "reverse", owner)
        rets = make_slots("--ret-activity", ret_activity, results, "reverse", owner)
    return Site(op, op, "reverse", args, rets, "function", julia=module.source.language == "julia")


def named_functions(module: Module, name: str) -> list[Op]:
    """The function that the user means by `name`, in each configuration of the program."""
    functions = {name: op for (_, name), op in module.symbols.items() if is_function(op.name)}
    functions |= {op.form.defines or "": op for op in reversed(functions_with_bodies(module))}
    bodies = {symbol: any(op.blocks()) for symbol, op in functions.items()}
    symbols = module.source.roots or [choose(name, bodies, partial(module.source.error, 0))]
    return [functions[symbol] for symbol in symbols]
