"""Sites written as calls of `__enzyme_autodiff`, `__enzyme_fwddiff` and the split halves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Module, Op, Value
from pydatalog_ir.ir.symbols import signature
from pydatalog_ir.sites.functions import default_activity
from pydatalog_ir.sites.markers import Operands, misspelt_marker
from pydatalog_ir.sites.model import Call, Mode, Site, make_slots
from pydatalog_ir.sites.origins import Origins
from pydatalog_ir.sites.words import Words
from pydatalog_ir.words import excerpt

_ENTRIES: dict[str, tuple[Mode, str]] = {
    "__enzyme_autodiff": ("reverse", ""),
    "__enzyme_fwddiff": ("forward", ""),
    "__enzyme_augmentfwd": ("reverse", "first"),
    "__enzyme_reverse": ("reverse", "second"),
    "__enzyme_fwdsplit": ("forward", "second"),
}
"""A part of each function's name, its mode, and which half of a split pass it is."""
_CALLS = ("llvm.call", "llvm.invoke", "func.call")


def call_sites(module: Module) -> list[Site]:
    """Every call that asks for a derivative. One that chooses its function is a site for each."""
    sites, origins = [], Origins(module)
    for stem, (mode, half) in _ENTRIES.items():
        for op, entry, operands in enzyme_calls(module, stem):
            with module.blaming(op):
                sites += _sites(op, Call(entry, operands, half), mode, origins)
    return sites


def enzyme_calls(module: Module, stem: str) -> Iterator[tuple[Op, str, list[Value]]]:
    """Each call of a function with `stem` in its name, that name, and the call's arguments."""
    for op in module.enzyme_ops:
        with module.blaming(op):
            name = "".join(op.form.symbol[-1:])
        if stem in name:
            yield from ((call, name, operands) for call, operands in _calls_through(op))


def _calls_through(op: Op) -> list[tuple[Op, list[Value]]]:
    """The calls of the function that `op` names. One with another signature goes by address."""
    if op.name in _CALLS:
        return [(op, _arguments(op))]
    uses = [use for result in op.results for use in result.uses if use.index == 0]
    users = [cast(Op, use.operation) for use in uses if use.operation.name in _CALLS]
    return [(call, _arguments(call)[1:]) for call in users if not call.form.symbol]


def _arguments(call: Op) -> list[Value]:
    forwarded = sum(len(target.args) for target in call.successors)
    return list(call.operands)[: len(call.operands) - forwarded]


def _sites(op: Op, call: Call, mode: Mode, origins: Origins) -> list[Site]:
    call = call._replace(returns_in_memory="sret" in op.form.flags)
    given = call.operands[call.returns_in_memory :][:1]
    if not (callees := origins.functions(given[0]) if given else []):
        raise Malformed(
            "cannot tell which function this call differentiates",
            "pass the function by name, or compile with -O1 so that wrappers are inlined",
        )
    call = call._replace(chooses=len(callees) > 1)
    try:
        return [_site(op, call, callee, mode, origins) for callee in callees]
    except Malformed as fault:
        raise misspelt_marker(call.operands, origins) or fault from None


def _site(op: Op, call: Call, callee: Op, mode: Mode, origins: Origins) -> Site:
    module, owner = origins.module, f"@{excerpt(callee.form.defines or '')}"
    parameters, results, _, _, sret, inert = signature(callee, module)
    reader = Operands(
        call.operands, 2 if call.returns_in_memory or sret else 1, Words(module, callee), origins
    )
    args = [
        reader.argument(n, layout, "const" if n in inert else default_activity(layout, mode))
        for n, layout in enumerate(parameters)
        if n or not sret
    ]
    rets = [
        reader.returned or ("const" if -1 in inert else default_activity(t, mode)) for t in results
    ]
    second = call.half == "second"
    call = reader.finish(call, takes_seed=second and rets == ["active"], takes_tape=second)
    if sret:
        stored = default_activity(sret, "forward")
        args.insert(0, "dup" if (reader.returned or stored) != "const" else "const")
    return Site(
        op,
        callee,
        mode,
        make_slots("activity", args, parameters, mode, owner),
        make_slots("ret_activity", rets, results, mode, owner),
        "call",
        call,
    )
