"""The result types of an op in custom form, from the types that its text shows."""

from __future__ import annotations

import re

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.types import UNKNOWN, Layout
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.types import TextTypes
from pydatalog_ir.words import excerpt

_KNOWN_DIALECTS = {
    *("builtin", "func", "arith", "math", "complex", "cf", "scf", "affine", "memref", "tensor"),
    *("vector", "linalg", "gpu", "llvm", "stablehlo", "chlo", "enzyme", "index", "ub"),
    "bufferization",
}

_BOOLEAN = re.compile(
    r"arith\.cmp[if]|llvm\.[if]cmp|complex\.n?eq|math\.is\w+|index\.(?:cmp|bool\.constant)"
)
_INDEX = re.compile(
    r"(?:memref|tensor)\.(?:dim|rank)|affine\.(?:apply|min|max|(?:de)?linearize_index)"
    r"|linalg\.index|index\.(?!cast)\w+|vector\.vscale"
    r"|gpu\.(?:(?:thread|block|global|lane|subgroup|cluster)_id|(?:block|grid|cluster)_dim)"
)
_ELEMENT = re.compile(
    r"(?:memref|affine)\.load|tensor\.extract|(?:llvm|vector)\.extractelement"
    r"|complex\.(?:abs|angle|re|im)|memref\.generic_atomic_rmw"
)
_LAST = re.compile(
    r"(?:arith|llvm|stablehlo)\.select|vector\.(?:load|transfer_read|transfer_write)"
    r"|affine\.vector_load|llvm\.atomicrmw"
)
_FIRST = re.compile(
    r"(?:arith|math|complex|llvm|stablehlo|chlo|ub)\..*|func\.constant"
    r"|memref\.(?:alloca?|get_global|assume_alignment)|gpu\.alloc|bufferization\.alloc_tensor"
    r"|tensor\.(?:empty|insert|from_elements|generate|splat)"
    r"|vector\.(?:fma|splat|extract|from_elements|insertelement|step|create_mask|constant_mask)"
)
_DESTINATION = re.compile(r"linalg\.(?:map|reduce|transpose|broadcast)")


def is_known_dialect(name: str) -> bool:
    return name.strip('"').partition(".")[0] in _KNOWN_DIALECTS


def trailing_types(text: str) -> str:
    """What follows the last top-level colon, up to any attributes, regions or keyword."""
    flat = syntax.outline(text)
    start = flat.rfind(":") + 1
    return _up_to_end_of_types(text[start:]) if start and flat[start - 2 : start] != "::" else ""


def _up_to_end_of_types(text: str) -> str:
    ending = r"[{:=\x00]|\b(?:attributes|cond|reducer|case|default|no_inline|output_shape)\b"
    end = re.search(ending, syntax.outline(text))
    return text[: end.start() if end else None].strip()


def _after(text: str, separator: str) -> str:
    found = list(re.finditer(separator, syntax.outline(text)))
    return _up_to_end_of_types(text[found[-1].end() :]) if found else ""


def result_types(name: str, text: str, count: int, types: TextTypes) -> list[Layout]:
    """`count` types. Where the text leaves them open, they are UNKNOWN, never a guess."""
    if name.startswith('"'):
        written = _after(trailing_types(text), "->")
        if not written:
            raise Malformed("expected ': (operand types) -> result types' at the end of this op")
        return _exactly(types.parse_list(written), count)
    if count == 0:
        unnamed = _after(trailing_types(text), "->") if name.startswith("enzyme.") else ""
        return types.parse_list(unnamed)
    if not is_known_dialect(name):
        tail = trailing_types(text)
        if not re.match(r"\( *\)\s*->", syntax.outline(tail)):
            return [UNKNOWN] * count
        try:
            return _exactly(types.parse_list(_after(tail, "->")), count)
        except Malformed:
            return [UNKNOWN] * count
    return _custom(name, text, count, types)


def _exactly(found: list[Layout], count: int) -> list[Layout]:
    """An op may leave all its results unnamed."""
    if count and len(found) != count:
        raise Malformed(f"this op names {count} results, but its type has {len(found)}")
    return found


def _custom(name: str, text: str, count: int, types: TextTypes) -> list[Layout]:
    tail = trailing_types(text)
    if _INDEX.fullmatch(name) and not _BOOLEAN.fullmatch(name):
        return [types.parse("index")] * count
    if _DESTINATION.fullmatch(name):
        return _exactly(types.parse_list(trailing_types(syntax.group(text, "(", "outs"))), count)
    if name not in ("arith.select", "func.constant") and (arrow := _after(text, "->")):
        found = types.parse_list(arrow)
        if name in ("llvm.getelementptr", "llvm.alloca"):
            return _exactly(found[:1], count)
        return found if len(found) == count or name.startswith("gpu.") else _exactly(found, count)
    if converted := _after(tail, r"\b(?:to|into)\b"):
        found = types.parse_list(converted)
        return found if len(found) == count else [UNKNOWN] * count
    if not tail:
        if _BOOLEAN.fullmatch(name) or re.search(r"\b(?:true|false)\b", text):
            return [types.parse("i1")] * count
        if name == "arith.constant" and re.fullmatch(r"\s*-?\d+(\.\d*)?\s*", text):
            return [types.parse("f64" if "." in text else "i64")]
        if _FIRST.fullmatch(name) or _LAST.fullmatch(name) or _ELEMENT.fullmatch(name):
            raise Malformed(f"expected ': type' at the end of {excerpt(name)}")
        return [UNKNOWN] * count
    if name in ("stablehlo.while", "stablehlo.optimization_barrier"):
        return _exactly(types.parse_list(tail), count)
    if count > 1:
        return [UNKNOWN] * count
    return [_single(name, text, syntax.items(tail.partition(" from ")[0]) or [""], types)]


def _single(name: str, text: str, written: list[str], types: TextTypes) -> Layout:
    if _LAST.fullmatch(name):
        return types.parse(written[-1])
    if not (_FIRST.fullmatch(name) or _ELEMENT.fullmatch(name)):
        return UNKNOWN
    first = types.parse(written[0])
    if _BOOLEAN.fullmatch(name):
        shaped = re.match(r"(?:vector|tensor)<(?:[^x]*x)*?(?=[a-z!])(?!x)", first.text)
        return types.parse(f"{shaped[0]}i1>" if shaped else "i1")
    if _ELEMENT.fullmatch(name):
        return first.element or UNKNOWN
    if name == "llvm.extractvalue":
        for index in syntax.integers(syntax.group(text, "[")):
            first = first.member(index)[1]
    elif name == "llvm.shufflevector" and first.element:
        count = len(syntax.items(syntax.group(text, "[")))
        return types.parse(f"vector<{count}x{first.element.text}>") if first.static else first
    elif name == "llvm.cmpxchg":
        return types.parse(f"!llvm.struct<({written[-1]}, i1)>")
    return first
