"""What the header of a function or of a global declares."""

from __future__ import annotations

import re
from typing import NamedTuple

from xdsl.ir import Operation

from pydatalog_ir.reader import syntax
from pydatalog_ir.reader.forms import Form, once
from pydatalog_ir.reader.ir import Module, TextOp, Value
from pydatalog_ir.reader.results import trailing_types
from pydatalog_ir.reader.syntax import Malformed
from pydatalog_ir.reader.types import UNKNOWN, Layout, Signature, Types, without_attributes

_SHARED_MEMORY = 3
"""The address space of a GPU block's own memory."""


def function_type(text: str, types: Types) -> tuple[list[Layout], list[Layout]]:
    """The two sides of `(a, b) -> c`."""
    arrow = syntax.outline(text).find("->")
    if arrow < 0 or not text.lstrip().startswith("("):
        raise Malformed(f"expected '(types) -> types', found '{syntax.excerpt(text)}'")
    return types.parse_list(text[:arrow]), types.parse_list(text[arrow + 2 :])


def signature(function: TextOp, module: Module) -> Signature:
    return _signature(function.form.prototype, function, module)


@once
def _signature(form: Form, function: TextOp, module: Module) -> Signature:
    with module.blaming(function):
        arguments, results, attributes = (_generic if form.generic else _custom)(form, module)
        variadic = arguments[-1:] == ["..."]
        parse = module.types.parse
        layouts = [parse(text) for text in arguments[: len(arguments) - variadic]]
        returned = [] if results.strip() == "void" else module.types.parse_list(results)
        attributes += [""] * (len(layouts) - len(attributes))
        return Signature(layouts, returned, variadic, [syntax.entries(a) for a in attributes])


def _custom(form: Form, _: Module) -> tuple[list[str], str, list[str]]:
    written = syntax.items(syntax.group(form.text, "(", syntax.SYMBOL))
    written = [re.sub(r"^%\d+\s*:", "", item) for item in written]
    arrow = re.search(r"->\s*(\( *\)|[^\s<\x00]+(?:< *>)?)", syntax.outline(form.text))
    results = form.text[slice(*arrow.span(1))] if arrow else ""
    return [*map(without_attributes, written)], results, [syntax.group(a, "{") for a in written]


def _generic(form: Form, module: Module) -> tuple[list[str], str, list[str]]:
    text = form.attributes.get("function_type") or form.attributes.get("type", "")
    text = module.types.parse(module.resolve(text)).text
    listed = syntax.items(syntax.group(form.attributes.get("arg_attrs", ""), "["))
    attributes = [syntax.group(item, "{") for item in listed]
    if text.startswith("("):
        results = text[syntax.outline(text).find("->") + 2 :]
    else:
        text = syntax.group(text, "<")
        results = text[: syntax.outline(text).find("(")]
    return syntax.items(syntax.group(text, "(")), results, attributes


def _keywords(form: Form) -> set[str]:
    """Linkage, visibility and `constant`, wherever this form keeps them."""
    if not form.generic:
        return set(re.findall(r"\w+", form.text.partition("@")[0]))
    stated = form.attributes.get(
        "linkage" if form.name.startswith("llvm.") else "sym_visibility", ""
    )
    return {*re.findall(r"\w+", stated), *form.attributes}


def initial_values(op: TextOp) -> list[Value]:
    """What the region of a global or of an alias gives."""
    return [value for block in op.blocks() if block.last_op for value in block.last_op.operands]


def is_interposable(op: TextOp) -> bool:
    """The linker may replace this definition by one that does something else."""
    return op.name.startswith("llvm.") and not _keywords(op.form).isdisjoint(("weak", "linkonce"))


def is_visible(op: TextOp) -> bool:
    """Code outside the module can name this function or global."""
    return _keywords(op.form).isdisjoint(("private", "internal"))


class Global(NamedTuple):
    type: Layout
    constant: bool
    visible: bool
    """Code outside the module can name it."""
    defined: bool
    """Its initial value is in the module."""
    self_shadowed: bool
    """Enzyme for LLVM makes a shadow for it if it needs one."""
    closed: bool
    """It is defined here, and only code that names it can set it."""


def global_of(op: TextOp, module: Module) -> Global:
    form = op.form
    with module.blaming(op):
        attributes, words = form.attributes, _keywords(form)
        if form.generic:
            written = attributes.get("global_type") or attributes.get("type", "")
            defined = "value" in attributes or "initial_value" in attributes
        else:
            written = trailing_types(form.text.partition(" = dense")[0])
            value = syntax.group(form.text, "(", syntax.SYMBOL).strip()
            defined = bool(value) or "=" in syntax.outline(form.text)
            if not written and value.startswith('"'):
                written = "i8"
        defined = (defined or any(op.blocks())) and not is_interposable(op)
        # The host of a device sets such a global, and a fixed address may be that of anything.
        preset = "externally_initialized" in attributes or any(map(_is_fixed_address, op.walk()))
        own = defined and words.isdisjoint(("common", "linkonce_odr", "weak_odr"))
        shared = syntax.integers(attributes.get("addr_space", "")) == [_SHARED_MEMORY]
        return Global(
            module.types.parse(written) if written else UNKNOWN,
            "constant" in words and not preset,
            is_visible(op) or preset or (op.name == "memref.global" and not defined),
            defined,
            op.name == "llvm.mlir.global" and (own or shared or not is_visible(op)),
            defined and not preset,
        )


def _is_fixed_address(op: Operation) -> bool:
    """Small numbers are flags, or the offsets in a table of virtual methods."""
    number = op.operands[0].owner if op.name == "llvm.inttoptr" and op.operands else None
    return isinstance(number, TextOp) and any(n > 4096 for n in syntax.integers(number.form.text))
