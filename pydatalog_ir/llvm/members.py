"""The floats that a parameter points to, as the debug info has them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, product

from pydatalog_ir.ir.source import Member
from pydatalog_ir.llvm.debug import Debug
from pydatalog_ir.llvm.listing import unquote

_MOST = 4096
_ALIASES = re.compile(r"DW_TAG_(?:typedef|(?:const|volatile|restrict|atomic)_type)")


def pointed_to(debug: Debug, type: str) -> list[Member] | None:
    """Each name goes after the parameter's. A pointer to a float gives one member with no name."""
    pointer = _resolved(debug, type)
    if not re.search("pointer_type|reference_type", tag := pointer.get("tag", "")):
        return None
    members = islice(_floats(debug, pointer.get("baseType", ""), 0), _MOST)
    arrow = "->" if "pointer" in tag else "."
    return [member._replace(name=re.sub(r"^\.", arrow, member.name)) for member in members]


def _resolved(debug: Debug, type: str) -> dict[str, str]:
    found = debug.fields(type)
    while _ALIASES.fullmatch(found.get("tag", "")):
        found = debug.fields(found.get("baseType", ""))
    return found


def _floats(debug: Debug, type: str, offset: int) -> Iterator[Member]:
    found = _resolved(debug, type)
    tag, size = found.get("tag", ""), _bytes(found, "size")
    listed = map(debug.fields, re.findall(r"!\d+", debug.nodes.get(found.get("elements", ""), "")))
    if found.get("encoding") == "DW_ATE_float":
        yield Member("", offset, size)
    elif tag == "DW_TAG_array_type":
        counts = [_number(each, "count") for each in listed]
        step = _bytes(_resolved(debug, found.get("baseType", "")), "size")
        element = [*islice(_floats(debug, found.get("baseType", ""), 0), _MOST)]
        for n, index in enumerate(product(*map(range, counts)) if element and all(counts) else ()):
            own, start = "".join(f"[{i}]" for i in index), offset + n * step
            yield from (Member(own + m.name, start + m.offset, m.size) for m in element)
    elif tag in ("DW_TAG_structure_type", "DW_TAG_class_type"):
        for field in listed:
            is_own = field.get("tag") in ("DW_TAG_member", "DW_TAG_inheritance")
            if is_own and not re.search("Static|Virtual", field.get("flags", "")):
                own = f".{unquote(field['name'])}" if "name" in field else ""
                inner = _floats(debug, field.get("baseType", ""), offset + _bytes(field, "offset"))
                yield from (member._replace(name=own + member.name) for member in inner)


def _number(fields: dict[str, str], key: str) -> int:
    return int(text) if (text := fields.get(key, "")).isdecimal() else 0


def _bytes(fields: dict[str, str], key: str) -> int:
    return _number(fields, key) // 8
