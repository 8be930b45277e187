"""Calls. A direct one takes its callee's name, so that a model of either reads the same."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from pydatalog_ir.errors import Malformed
from pydatalog_ir.facts.body import Body
from pydatalog_ir.ir import Op, Value
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.attributes import text_op
from pydatalog_ir.sites import MODES
from pydatalog_ir.sites.model import Call, Site
from pydatalog_ir.words import excerpt


def _call(body: Body, op: Op, number: int) -> str | None:
    if id(op) in body.symbols.bound_sites:
        return _bound_site(body, op, number)
    if (site := body.symbols.site_ops.get(id(op))) and site.call and _is_plain(site, site.call):
        return _inner_call(body, site, site.call, number)
    forwarded = sum(len(target.args) for target in op.successors)
    arguments = list(op.operands)[: max(len(op.operands) - forwarded, 0)]
    name = None
    if op.form.symbol:
        name = _direct(body, op, arguments)
    elif arguments:
        body.add("indirect_call", number, body.nodes(arguments.pop(0))[0])
    else:
        raise Malformed(f"expected the function that this {op.name} calls")
    body.list_values("operand", number, map(body.nodes, arguments))
    body.list_values("result", number, map(body.nodes, op.results))
    if op.name == "enzyme.batch":
        body.add("repeats", number)
    return name


def _direct(body: Body, op: Op, arguments: list[Value]) -> str:
    callee, name = body.module.lookup(op, op.form.symbol), excerpt(op.form.symbol[-1])
    if callee is None:
        raise Malformed(f"there is no function @{name}", "define or declare it in this module")
    if is_function(callee.name):
        declared = body.symbols.signature(callee)
        fixed = arguments[: len(declared.arguments)] if declared.variadic else arguments
        if op.name != "enzyme.batch":
            body.require_match(fixed, declared.arguments, f"arguments of @{name}")
            if op.results:
                body.require_match(op.results, declared.results, f"results of @{name}")
    return body.symbols.called(callee)


def _external_call(body: Body, op: Op, number: int) -> str | None:
    """The target is a string that the runtime knows, not a symbol of the module."""
    body.operands_and_results(op, number)
    return body.symbols.external(op.form.symbol[0]) if op.form.symbol else None


def _launch(body: Body, op: Op, number: int) -> str | None:
    kernel = body.module.lookup(op, op.form.symbol) if op.form.symbol else None
    if kernel is None or not is_function(kernel.name):
        body.operands_and_results(op, number)
        return None
    operands, count = list(op.operands), len(body.symbols.signature(kernel).arguments)
    sizes = syntax.integers(text_op(op).form.attributes.get("operandSegmentSizes", ""))
    end = len(operands) - (sizes[-1] if len(sizes) > 12 else 0)
    body.list_values("operand", number, map(body.nodes, operands[max(end - count, 0) : end]))
    body.add("repeats", number)
    return body.symbols.name(kernel)


def captured_values(op: Op) -> list[Value]:
    """The values that an op's regions use and do not define."""
    inner = [nested for region in op.regions for nested in region.walk()]
    own = {id(nested) for nested in inner}
    own.update(id(b) for nested in (op, *inner) for r in nested.regions for b in r.blocks)
    used = (value for nested in inner for value in nested.operands)
    return list({id(value): value for value in used if id(value.owner) not in own}.values())


def _inner_site(body: Body, op: Op, number: int) -> str | None:
    """A site inside differentiated code calls its function, and also computes derivatives."""
    if id(op) in body.symbols.bound_sites:
        return _bound_site(body, op, number)
    site = body.symbols.site_ops[id(op)]
    layout = site.positions()
    primals, results = [], {}
    for role, value in zip(layout.operands, op.operands, strict=True):
        if role.derivative:
            _while_marked(body, "seed", number, role.slot, body.nodes(value))
        else:
            primals.append(value)
    if site.callee is op:
        primals += captured_values(op)
    for role, value in zip(layout.results, op.results, strict=True):
        if role.derivative:
            _while_marked(body, "derivative", number, role.slot, body.nodes(value))
        else:
            results[role.position] = body.nodes(value)
    return _as_call(body, site, number, primals, results)


def _is_plain(site: Site, call: Call) -> bool:
    """It passes each argument as its one function takes it, and returns only derivatives."""
    unusual = call.has("enzyme_byref") or call.has("enzyme_primal_return")
    return len(call.arguments) == len(site.args) and not (unusual or call.half or call.chooses)


def _inner_call(body: Body, site: Site, call: Call, number: int) -> str:
    """A call of `__enzyme_*` inside differentiated code."""
    for position, argument in call.arguments.items():
        for shadow in argument.shadows:
            _while_marked(body, "seed", number, f"arg{position}", body.nodes(call.operands[shadow]))
    for value in call.operands[: call.returns_in_memory]:
        _while_marked(body, "seed", number, "", body.nodes(value))
    for name, slot in site.slots():
        if name[:3] + slot.activity in ("argactive", "retdup"):
            for value in site.op.results:
                _while_marked(body, "derivative", number, name, body.nodes(value))
    primals = [call.operands[argument.primal] for argument in call.arguments.values()]
    return _as_call(body, site, number, primals, {})


def _as_call(
    body: Body, site: Site, number: int, primals: list[Value], results: dict[int, tuple[str, ...]]
) -> str:
    """`results` has the nodes of those primal results that the site gives."""
    for position, slot in enumerate(site.rets):
        if position not in results:
            results[position] = body.new_nodes(f"r{number}.{position}", slot.type)
        if not slot.activity.startswith("const"):
            _while_marked(body, "differentiated", number, f"ret{position}", [position])
    body.list_values("operand", number, map(body.nodes, primals))
    body.list_values("result", number, (results[position] for position in sorted(results)))
    body.add("inner_site", number)
    return body.symbols.name(site.callee)


def _bound_site(body: Body, op: Op, number: int) -> str:
    """A site in a caller: one call on the primals, and one for each set of shadows."""
    index, after = body.symbols.bound_sites[id(op)]
    site = body.facts.sites[index]
    name, given = body.symbols.root(site), site.operands()
    captured = captured_values(op) if site.callee is op else []
    if site.call and site.call.returns_in_memory:  # That memory is no variable.
        captured = site.call.operands[:1]
    body.add("primal_call", index, number)
    body.list_values("operand", number, map(body.nodes, [*(each[0] for each in given), *captured]))
    for lane in range(1, max(map(len, given), default=0)):
        twin = body.new_op(op, name, body.block)
        body.add("shadow_call", index, twin)
        shadows = [
            each[0 if slot.activity == "const" or not each[1:] else lane]
            for each, slot in zip(given, after.args, strict=True)
        ]
        body.list_values("operand", twin, map(body.nodes, [*shadows, *captured]))
    return name


def _while_marked(body: Body, relation: str, op: int, slot: str, items: Iterable[object]) -> None:
    body.facts.for_slots[relation] += [(body.facts.ops[op], slot, (op, item)) for item in items]


CALLS = ("func.call", "func.call_indirect", "llvm.call", "llvm.invoke", "enzyme.batch")

HANDLERS: dict[str, Callable[[Body, Op, int], str | None]] = {
    **dict.fromkeys(CALLS, _call),
    **dict.fromkeys(("stablehlo.custom_call", "llvm.call_intrinsic"), _external_call),
    **dict.fromkeys(MODES, _inner_site),
    "gpu.launch_func": _launch,
}
