"""Reads the arguments and the results of a function."""

from __future__ import annotations

import re

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.forms import Signature
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.forms import ParsedForm
from pydatalog_ir.mlir.types import TextTypes, without_attributes
from pydatalog_ir.words import excerpt


def function_type(text: str, types: TextTypes) -> tuple[list[Layout], list[Layout]]:
    """The two sides of `(a, b) -> c`."""
    arrow = syntax.outline(text).find("->")
    if arrow < 0 or not text.lstrip().startswith("("):
        raise Malformed(f"expected '(types) -> types', found '{excerpt(text)}'")
    return types.parse_list(text[:arrow]), types.parse_list(text[arrow + 2 :])


def read_signature(form: ParsedForm) -> Signature:
    arguments, results, written = (_generic if form.generic else _custom)(form)
    variadic = arguments[-1:] == ["..."]
    layouts = [form.types.parse(text) for text in arguments[: len(arguments) - variadic]]
    returned = [] if results.strip() == "void" else form.types.parse_list(results)
    attributes = [syntax.entries(each) for each in written + [""] * (len(layouts) - len(written))]
    sret = attributes[0].get("llvm.sret") if layouts else None
    return Signature(
        layouts, returned, variadic, attributes, form.types.parse(sret) if sret else None
    )


def _custom(form: ParsedForm) -> tuple[list[str], str, list[str]]:
    written = syntax.items(syntax.group(form.text, "(", syntax.SYMBOL))
    written = [re.sub(r"^%\d+\s*:", "", item) for item in written]
    arrow = re.search(r"->\s*(\( *\)|[^\s<\x00]+(?:< *>)?)", syntax.outline(form.text))
    results = form.text[slice(*arrow.span(1))] if arrow else ""
    return [*map(without_attributes, written)], results, [syntax.group(a, "{") for a in written]


def _generic(form: ParsedForm) -> tuple[list[str], str, list[str]]:
    text = form.attributes.get("function_type") or form.attributes.get("type", "")
    text = form.types.parse(form.resolve(text)).text
    listed = syntax.items(syntax.group(form.attributes.get("arg_attrs", ""), "["))
    attributes = [syntax.group(item, "{") for item in listed]
    if text.startswith("("):
        results = text[syntax.outline(text).find("->") + 2 :]
    else:
        text = syntax.group(text, "<")
        results = text[: syntax.outline(text).find("(")]
    return syntax.items(syntax.group(text, "(")), results, attributes
