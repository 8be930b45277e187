"""Ops on values: constants, comparisons, and moving parts in and out of aggregates."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import partial

from pydatalog_ir.errors import Malformed
from pydatalog_ir.facts import memory
from pydatalog_ir.facts.body import Body, Nodes
from pydatalog_ir.ir import Op, Value, details, layout_of
from pydatalog_ir.ir.types import UNKNOWN
from pydatalog_ir.mlir.attributes import text_op
from pydatalog_ir.mlir.details import linalg_inputs, permutations

ARITHMETIC = ("arith.", "math.", "complex.")
_OPENMP_RECIPES = ("omp.private", "omp.declare_reduction")
_QUOTIENTS = ("llvm.sdiv", "llvm.udiv", "llvm.ashr", "llvm.lshr")


def plain(body: Body, op: Op, number: int) -> None:
    body.operands_and_results(op, number)
    for path in op.form.mentions:
        target = body.module.lookup(op, path)
        if target and target.name not in _OPENMP_RECIPES:
            body.add("mentions", number, body.symbols.referred_to(op, path))
    if op.name.startswith("linalg.") and op.operands:
        # `linalg.map { name }` is left unknown unless it applies arithmetic.
        applied = re.match(r"\s*\{\s*(\w+\.)[\w.]+\s*[{}]", text_op(op).form.text)
        if not applied or applied[1] in ARITHMETIC:
            _linalg(body, op, number)


def _linalg(body: Body, op: Op, number: int) -> None:
    form = text_op(op).form
    inputs = linalg_inputs(form, len(op.operands))
    body.add("linalg_inputs", number, inputs)
    for position, once in enumerate(permutations(form)):
        if once and position >= inputs:
            body.add("visits_once", number, position)
    for position, value in enumerate(op.operands):
        buffer = layout_of(value)
        if buffer is UNKNOWN or (
            buffer.family == "memref" and buffer.element and buffer.element.kind != "float"
        ):
            body.add("address_elements", number, position)
    memory.buffers(body, op, number)


def _literal(body: Body, op: Op) -> None:
    for result in op.results[:1]:
        layout = layout_of(result)
        value = details.literal(op.form)
        if value is not None:
            for node in body.nodes(result):
                body.add("literal", node, value)
        elif op.form.integer is not None:
            for node in body.nodes(result):
                body.add("flag", node, "far")
        elif op.name == "llvm.mlir.zero" and layout.kind == "pointer" and not layout.family:
            body.add("null", body.nodes(result)[0])


def captured_literals(body: Body, captured: Iterable[Value]) -> None:
    for value in captured:
        if isinstance(value.owner, Op) and value.owner.name in details.CONSTANTS:
            _literal(body, value.owner)


def _constant(body: Body, op: Op, number: int) -> None:
    body.operands_and_results(op, number)
    _literal(body, op)


def _comparison(body: Body, op: Op, number: int) -> None:
    body.operands_and_results(op, number)
    if predicate := op.form.predicate:
        body.add("comparison", number, predicate)


def _flagged(flag: str, body: Body, op: Op, number: int) -> None:
    body.operands_and_results(op, number)
    if op.results and flag in op.form.flags:
        body.add("flag", body.nodes(op.results[0])[0], flag)


def _copy(body: Body, op: Op, number: int) -> None:
    body.operands_and_results(op, number)
    if "untyped" in op.form.flags:
        body.add("untyped_copy", number)


def _branch(body: Body, op: Op, number: int) -> None:
    if op.name.endswith(("cond_br", "switch")) and op.operands:
        body.list_values("operand", number, [body.nodes(op.operands[0])])
    if op.name.endswith("switch") and op.operands:
        cases, bits = op.form.cases, layout_of(op.operands[0]).bits
        limit = min(1 << max(bits - 1, 7), details.LARGEST_LITERAL)  # Signed or not, alike.
        if len(cases) == len(op.successors) - 1 and all(0 <= value < limit for value in cases):
            for index, value in enumerate(cases, 1):
                body.add("case", number, index, value)


def _parts(body: Body, op: Op, number: int, sources: Iterable[Iterable[str]]) -> None:
    """Each lane of the result is one of the nodes listed for it."""
    body.list_values("result", number, [target := body.nodes(op.results[0])])
    for node, choices in zip(target, sources, strict=False):
        for source in choices:
            body.add("part", source, node)


def _operands(body: Body, op: Op, count: int) -> list[Nodes]:
    if len(op.operands) != count or len(op.results) != 1:
        raise Malformed(f"{op.name} takes {count} operands and has one result")
    return [body.nodes(value) for value in op.operands]


def _member_lanes(op: Op, whole: Value) -> range | None:
    """The lanes of the member that an op names, if the aggregate is split into lanes."""
    layout = layout_of(whole)
    if layout is UNKNOWN or len(layout.lanes) == 1:
        return None
    first = 0
    for index in op.form.position:
        inner = layout.member(index)[1]
        if layout.fields:
            first += sum(len(field.lanes) for _, field in layout.fields[:index])
        else:
            first += index * len(inner.lanes)
        layout = inner
    return range(first, first + len(layout.lanes))


def _insert_value(body: Body, op: Op, number: int) -> None:
    whole, member = _operands(body, op, 2)
    lanes = _member_lanes(op, op.results[0])
    if lanes is None:
        _parts(body, op, number, [whole + member])
    else:
        pairs = enumerate(whole)
        _parts(
            body,
            op,
            number,
            (member[n - lanes.start :][:1] if n in lanes else [old] for n, old in pairs),
        )


def _extract_value(body: Body, op: Op, number: int) -> None:
    (whole,) = _operands(body, op, 1)
    lanes = _member_lanes(op, op.operands[0])
    count = len(body.nodes(op.results[0]))
    _note_if_wide(body, op)
    sources = [whole] * count if lanes is None else [whole[n : n + 1] for n in lanes]
    _parts(body, op, number, sources)


def _note_if_wide(body: Body, op: Op) -> None:
    layout = layout_of(op.operands[0])
    if layout.lanes[0][1] is layout and layout.size > 16:
        for node in dict.fromkeys(body.nodes(op.results[0])):
            body.add("flag", node, "wide")


def _lane(body: Body, index: Value, count: int) -> int | None:
    lane = details.literal_of(index) if count > 1 else None
    return lane if lane is not None and 0 <= lane < count else None


def _insert_element(body: Body, op: Op, number: int) -> None:
    vector, element, _ = _operands(body, op, 3)
    lane = _lane(body, op.operands[2], len(layout_of(op.results[0]).lanes))
    choices = (
        (old, *element) if lane is None else element if n == lane else (old,)
        for n, old in enumerate(vector)
    )
    _parts(body, op, number, choices)


def _extract_element(body: Body, op: Op, number: int) -> None:
    vector, _ = _operands(body, op, 2)
    _note_if_wide(body, op)
    lane = _lane(body, op.operands[1], len(layout_of(op.operands[0]).lanes))
    _parts(body, op, number, [vector if lane is None else vector[lane : lane + 1]])


def _shuffle(body: Body, op: Op, number: int) -> None:
    left, right = _operands(body, op, 2)
    mask, count = op.form.position, len(body.nodes(op.results[0]))
    layouts = [layout_of(value) for value in op.operands]
    if len(mask) == count and all(layout.shape == (len(layout.lanes),) for layout in layouts):
        _parts(body, op, number, ((left + right)[n : n + 1] for n in mask))
    else:
        _parts(body, op, number, [left + right] * count)


def _reduce(body: Body, op: Op, number: int) -> str | None:
    """`stablehlo.reduce ... applies stablehlo.add` has no region: it acts as the op it applies."""
    body.operands_and_results(op, number)
    applied = None if op.regions else re.search(r"\bapplies\s+([\w.]+)", text_op(op).form.text)
    return applied[1] if applied else None


HANDLERS: dict[str, Callable[[Body, Op, int], str | None]] = {
    **dict.fromkeys(details.CONSTANTS, _constant),
    **dict.fromkeys(details.COMPARISONS, _comparison),
    **{f"{d}.{name}": _branch for d in ("cf", "llvm") for name in ("br", "cond_br", "switch")},
    **dict.fromkeys(_QUOTIENTS, partial(_flagged, "exact")),
    **dict.fromkeys(("llvm.intr.memcpy", "llvm.intr.memmove"), _copy),
    "llvm.zext": partial(_flagged, "nneg"),
    "llvm.insertvalue": _insert_value,
    "llvm.extractvalue": _extract_value,
    "llvm.insertelement": _insert_element,
    "llvm.extractelement": _extract_element,
    "llvm.shufflevector": _shuffle,
    "stablehlo.reduce": _reduce,
}
