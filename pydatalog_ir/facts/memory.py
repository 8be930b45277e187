"""Loads, stores and address arithmetic, in bytes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

from pydatalog_ir.errors import Malformed
from pydatalog_ir.facts.body import Body
from pydatalog_ir.ir import Op, Value, details, layout_of
from pydatalog_ir.ir.types import UNKNOWN
from pydatalog_ir.mlir.attributes import text_op
from pydatalog_ir.mlir.details import affine_subscripts

REST = 1 << 28
"""The size of an access that may run to the end of its object."""

Term = tuple[str | None, int]
"""An index node, or None for an unknown index, and its scale."""


def _offset(body: Body, node: str, base: str, displacement: int, terms: Sequence[Term]) -> None:
    if max([abs(displacement), *(scale for _, scale in terms)]) > details.LARGEST_OFFSET:
        body.add("flag", node, "far")
    if abs(displacement) > details.LARGEST_OFFSET:
        displacement, terms = 0, [*terms, (None, 1)]
    body.add("offset_of", node, base, displacement)
    for position, (index, scale) in enumerate(terms):
        if not 0 < scale <= details.LARGEST_OFFSET:
            body.add("unknown_index", node, 1)
        elif index is None:
            body.add("unknown_index", node, scale)
        else:
            body.add("index", node, position, index, scale)


def _element_pointer(body: Body, op: Op, number: int) -> None:
    if not op.operands or len(op.results) != 1:
        raise Malformed("llvm.getelementptr takes a pointer and has one result")
    operands = [body.nodes(value) for value in op.operands]
    displacement, scaled = details.element_offset(op.form)
    body.list_values("result", number, [results := body.nodes(op.results[0])])
    for lane, node in enumerate(dict.fromkeys(results)):
        indices = [nodes[min(lane, len(nodes) - 1)] for nodes in operands]
        terms = [(indices[n] if n < len(indices) else None, scale) for n, scale in scaled]
        _offset(body, node, indices[0], displacement, terms)


def _address(body: Body, op: Op, number: int, position: int) -> str:
    """Where a load or store points. A memref is a base pointer; its type holds the layout."""
    base, memref = body.nodes(op.operands[position])[0], layout_of(op.operands[position])
    if op.name.startswith("llvm.") or (memref.element and not memref.shape and memref.offset == 0):
        return base
    size = memref.element.stride if memref.element else 0
    indices = [body.nodes(value)[0] for value in op.operands[position + 1 :]]
    subscripts: list[int | str | None] = list(indices[: len(memref.shape)])
    if op.name.startswith("affine."):
        subscripts = [
            constant if operand is None or operand >= len(indices) else indices[operand]
            for constant, operand in affine_subscripts(text_op(op).form)
        ]
    displacement, terms = (memref.offset or 0) * size, list[Term]()
    if memref.offset is None or not size or len(subscripts) != len(memref.strides):
        terms.append((None, size))
    for subscript, stride in zip(subscripts, memref.strides, strict=False):
        if stride is None:
            terms.append((None, size))
        elif isinstance(subscript, int):
            displacement += subscript * stride * size
        elif stride:
            terms.append((subscript, stride * size))
    if not displacement and not terms:
        return base
    _offset(body, f"a{number}", base, displacement, terms)
    return f"a{number}"


def _access(body: Body, relation: str, number: int, address: str, value: Value) -> None:
    layout, nodes = layout_of(value), body.nodes(value)
    lanes = UNKNOWN.lanes if layout is UNKNOWN else layout.lanes
    for node, (offset, part) in zip(nodes, lanes, strict=False):
        flat = part.family != "vector" or len(part.shape) == 1
        known = part.sized and flat and offset + part.size <= details.LARGEST_OFFSET
        body.add(relation, number, address, *((offset, part.size) if known else (0, REST)), node)


def _transfer(pointer: int, value: int | None, body: Body, op: Op, number: int) -> None:
    """A load, a store, or an atomic update, which is both."""
    if len(op.operands) <= max(pointer, value or 0) or (value is None and len(op.results) != 1):
        raise Malformed(f"{op.name} lacks an operand or a result")
    address = _address(body, op, number, pointer)
    for result in op.results:
        _access(body, "load", number, address, result)
        if "vector data" in op.form.flags and len(nodes := body.nodes(result)) == 1:
            body.add("flag", nodes[0], "vector data")
    if value is not None:
        _access(body, "update" if op.results else "store", number, address, op.operands[value])


def _compare_exchange(body: Body, op: Op, number: int) -> None:
    if len(op.operands) != 3 or len(op.results) != 1:
        raise Malformed("llvm.cmpxchg takes three operands and has one result")
    address, new = body.nodes(op.operands[0])[0], op.operands[2]
    body.add("load", number, address, 0, layout_of(new).size or REST, body.nodes(op.results[0])[0])
    _access(body, "update", number, address, new)


def buffers(body: Body, op: Op, number: int) -> None:
    """The bytes that each memref operand views, for an op that works on whole buffers."""
    for position, value in enumerate(op.operands):
        memref = layout_of(value)
        if memref.family != "memref" and memref is not UNKNOWN:
            continue
        size = memref.element.stride if memref.element else 0
        extents = [extent or 0 for extent in memref.shape]
        dense, step = memref.offset is not None and len(memref.strides) == len(extents), 1
        for extent, stride in zip(reversed(extents), reversed(memref.strides), strict=False):
            dense, step = dense and stride == step, step * extent
        address, base = f"a{number}.{position}", body.nodes(value)[0]
        if dense and 0 < size * prod(extents) <= details.LARGEST_OFFSET:
            _offset(body, address, base, (memref.offset or 0) * size, [])
            body.add("buffer", number, position, address, size * prod(extents))
        else:
            _offset(body, address, base, 0, [(None, 1)])
            body.add("buffer", number, position, address, 1)


def _whole_buffers(body: Body, op: Op, number: int) -> None:
    body.operands_and_results(op, number)
    buffers(body, op, number)


def _symbol_address(body: Body, op: Op, number: int) -> None:
    if len(op.results) != 1 or not op.form.symbol:
        raise Malformed(f"{op.name} names a symbol and has one result")
    if body.module.lookup(op, op.form.symbol) is None:
        raise Malformed(f"there is no symbol @{op.form.symbol[-1]}", "declare it in this module")
    body.operands_and_results(op, number)
    name = body.symbols.referred_to(op, op.form.symbol)
    body.add("address_of", number, body.nodes(op.results[0])[0], name)


_LOADS = ("llvm.load", "memref.load", "affine.load", "vector.load", "affine.vector_load")
_STORES = ("llvm.store", "memref.store", "affine.store", "vector.store", "affine.vector_store")
_WHOLE = ("memref.copy", "vector.transfer_read", "vector.transfer_write")

HANDLERS: dict[str, Callable[[Body, Op, int], str | None]] = {
    **dict.fromkeys(_LOADS, partial(_transfer, 0, None)),
    **dict.fromkeys(_STORES, partial(_transfer, 1, 0)),
    **dict.fromkeys(_WHOLE, _whole_buffers),
    **dict.fromkeys(("llvm.mlir.addressof", "memref.get_global", "func.constant"), _symbol_address),
    "memref.atomic_rmw": partial(_transfer, 1, 0),
    "llvm.atomicrmw": partial(_transfer, 0, 1),
    "llvm.cmpxchg": _compare_exchange,
    "llvm.getelementptr": _element_pointer,
}
