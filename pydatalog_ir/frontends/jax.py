"""The StableHLO of a JAX function, with the custom rules that lowering would drop."""

from __future__ import annotations

import gc
import json
import re
from importlib import import_module
from typing import Any, Protocol

from pydatalog_ir.errors import InputError

_RULE = "jax.custom_rule"
"""The target of the custom call that stands for a function with a rule. See xla.dl."""


class Lowered(Protocol):
    """What `jax.jit(f).lower(...)` returns."""

    def as_text(self, *, debug_info: bool) -> str: ...


class Traced(Protocol):
    """What `jax.jit(f).trace(...)` returns."""

    def lower(self) -> Lowered: ...


def stablehlo(staged: Any) -> str:
    """`staged` is lowered or traced."""
    jax, core = import_module("jax"), import_module("jax.extend.core")
    traced = isinstance(staged, jax.stages.Traced)
    jaxpr = staged.jaxpr if traced else _jaxpr_of(staged, core)
    if (marked := _with_rules_as_calls(jaxpr, jax, core)) is jaxpr:
        return str((staged.lower() if traced else staged).as_text(debug_info=True))

    def main(*leaves: Any) -> Any:
        return jax.tree.unflatten(staged.out_tree, core.jaxpr_as_fun(marked)(*leaves))

    text = jax.jit(main).lower(*jaxpr.in_avals).as_text(debug_info=True)
    names = jaxpr.jaxpr.debug_info.arg_names
    return re.sub(
        r'loc\("leaves\[(\d+)\]"\)', lambda m: f"loc({json.dumps(names[int(m[1])])})", text
    )


def _jaxpr_of(lowered: Any, core: Any) -> Any:
    """A lowered function does not hold its jaxpr, but shares its debug info with JAX's copy."""
    info = getattr(lowered._lowering.compile_args.get("all_args_info"), "debug_info", None)
    for each in gc.get_objects():
        if type(each) is core.ClosedJaxpr and each.jaxpr.debug_info is info:
            return each
    message = "lowering has dropped any custom_jvp or custom_vjp, so no verdict would be safe"
    raise InputError(message, "<jax>", help="give jax.jit(f).trace(...) in place of .lower(...)")


def _with_rules_as_calls(value: Any, jax: Any, core: Any) -> Any:
    """A jaxpr, or a parameter that may hold some. If it has no rule, it is returned as it is."""

    def equation(old: Any) -> Any:
        if old.primitive.name.startswith(("custom_jvp_call", "custom_vjp_call")):
            call = jax.ffi.ffi_call(_RULE, [result.aval for result in old.outvars])
            (new,) = jax.make_jaxpr(call)(*(operand.aval for operand in old.invars)).eqns
            return new.replace(invars=old.invars, outvars=old.outvars, source_info=old.source_info)
        given = (*old.params.values(),)
        if (new := _with_rules_as_calls(given, jax, core)) is given:
            return old
        return old.replace(params=dict(zip(old.params, new, strict=True)))

    if isinstance(value, core.ClosedJaxpr):
        inner = _with_rules_as_calls(value.jaxpr, jax, core)
        return value if inner is value.jaxpr else core.ClosedJaxpr(inner, value.consts)
    if isinstance(value, core.Jaxpr):
        equations = [*map(equation, value.eqns)]
        return value if _same(equations, value.eqns) else value.replace(eqns=equations)
    if type(value) is tuple:
        members = (*(_with_rules_as_calls(member, jax, core) for member in value),)
        return value if _same(members, value) else members
    return value


def _same(these: Any, those: Any) -> bool:
    return all(this is that for this, that in zip(these, those, strict=True))
