"""Sites written as ops of the enzyme dialect."""

from __future__ import annotations

import re

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Module, Op, layout_of
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.symbols import signature
from pydatalog_ir.ir.types import UNKNOWN, Layout
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.attributes import TextOp, text_op
from pydatalog_ir.mlir.forms import ParsedForm
from pydatalog_ir.mlir.results import trailing_types
from pydatalog_ir.mlir.signatures import function_type
from pydatalog_ir.sites.model import MODES, Mode, Role, Site, make_slots
from pydatalog_ir.words import excerpt, plural

ACTIVITY = re.compile(r"\benzyme_(\w+)")
_ACTIVITY_ITEM = re.compile(r"#enzyme(?:\.activity<|<activity\s)\s*enzyme_(\w+)\s*>")
_ACTIVITY_KEY = re.compile(r"(?<![\w.])(?:ret_)?activity(?=\s*[=,}])")
_SHAPE = re.compile(
    rf"\s*(?:{syntax.SYMBOL_PATH})?\s*\( *\)(?:\s*(?:\x00|attributes\b|< *>|\{{ *\}}|\( *\)))*"
    r"\s*:\s*\( *\)\s*->\s*(?:\( *\)|[!\w.$-]+(?:< *>)?)\s*"
)


def op_sites(module: Module) -> list[Site]:
    """Every site op, in file order."""
    sites = []
    for op in module.enzyme_ops:
        with module.blaming(op):
            if op.name in MODES:
                sites.append(_site(text_op(op), module))
            elif op.name == "enzyme.jacobian":
                sites.append(_jacobian(text_op(op), module))
    return sites


def _jacobian(op: TextOp, module: Module) -> Site:
    """Enzyme does not fix how this op's operands and results follow from its activities.

    So it stands as a request for its function, which gets verdicts and is never rewritten.
    """
    marks = _activities(op, "activity") + _activities(op, "ret_activity")
    reverse = any(mark.startswith("active") for mark in marks)
    return _declared(op, module, "reverse" if reverse else "forward")._replace(kind="function")


def _check_syntax(form: ParsedForm) -> None:
    """The rewriter edits a site's text in place, so all of that text must be understood."""
    if not _SHAPE.fullmatch(syntax.outline(form.text)):
        wanted = f"{form.name} @f(operands) <{{attributes}}> : (types) -> (types)"
        raise Malformed("cannot read this site", f"write it as {wanted}")
    listed = syntax.group(form.text, "(")
    if not re.fullmatch(r"\s*(?:%\d+\s*(?:,\s*%\d+\s*)*)?", listed):
        raise Malformed("expected this site's operands, with commas between them")
    if listed.count("%") != len(form.operands):
        raise Malformed("this site names a value outside its operands")
    keys = _ACTIVITY_KEY.findall(re.sub(syntax.STRING, "", form.text))
    if len(keys) != len(set(keys)):
        raise Malformed("this site lists its activities twice")


def _site(op: TextOp, module: Module) -> Site:
    _check_syntax(op.form.prototype)
    site = _declared(op, module, MODES[op.name])
    _check_values(site)
    return site


def _declared(op: TextOp, module: Module, mode: Mode) -> Site:
    if op.name.endswith("_region"):
        callee: Op = op
        owner = "the region"
        arguments, results = _region_signature(op)
    else:
        callee = _callee(op, module)
        owner = f"@{excerpt(callee.form.defines or '')}"
        arguments, results, *_ = signature(callee, module)
    return Site(
        op,
        callee,
        mode,
        make_slots("activity", _activities(op, "activity"), arguments, mode, owner),
        make_slots("ret_activity", _activities(op, "ret_activity"), results, mode, owner),
    )


def _callee(op: TextOp, module: Module) -> Op:
    if not op.form.symbol:
        raise Malformed(f"expected the function to differentiate after {op.name}")
    callee = module.lookup(op, op.form.symbol)
    if callee is None or not is_function(callee.name):
        name = excerpt("::@".join(op.form.symbol))
        raise Malformed(f"there is no function @{name}", "define or declare it in this module")
    return callee


def _region_signature(op: TextOp) -> tuple[list[Layout], list[Layout]]:
    blocks = list(op.blocks())
    ends = [block.last_op for block in blocks]
    yields = [end for end in ends if end is not None and end.name == "enzyme.yield"]
    if not yields:
        raise Malformed("the region of this site must end in enzyme.yield")
    return [*map(layout_of, blocks[0].args)], [*map(layout_of, yields[0].operands)]


def _activities(op: TextOp, key: str) -> list[str]:
    written = op.form.resolve(op.form.attributes.get(key, ""))
    if not re.fullmatch(r"\[ *\]", syntax.outline(written)):
        raise Malformed(f"this site has no {key} list", f"add {key} = [...]")
    listed = [op.form.resolve(item) for item in syntax.items(syntax.group(written, "["))]
    return [
        match[1] if (match := _ACTIVITY_ITEM.fullmatch(item)) else f"`{item}`" for item in listed
    ]


def _check_values(site: Site) -> None:
    op, layout = text_op(site.op), site.positions()
    operand_types, result_types = function_type(trailing_types(op.form.text), op.form.types)
    width = next(iter(syntax.integers(op.form.attributes.get("width", ""))), 1)
    if width < 1:
        raise Malformed(f"width is {width}, but must be at least 1")
    forward = site.mode == "forward"
    _check_count(
        "operand",
        layout.operands,
        len(op.operands),
        "pass each argument, and its shadow after it if it is dup"
        + ("" if forward else "; then one seed for each active result"),
    )
    _check_count("operand type", layout.operands, len(operand_types), "list one for each operand")
    _check_count(
        "result",
        layout.results,
        len(result_types),
        "each result that is not noneed gives its primal"
        + (
            ", and each dup one its tangent"
            if forward
            else "; then one gradient per active argument"
        ),
    )
    for index, (value, written) in enumerate(zip(op.operands, operand_types, strict=True)):
        if layout_of(value) is not UNKNOWN and not written.same_as(layout_of(value)):
            given, stated = excerpt(layout_of(value).text), excerpt(written.text)
            raise Malformed(f"operand {index} has type {given}, but the site lists {stated}")
    for roles, types in ((layout.operands, operand_types), (layout.results, result_types)):
        for role, written in zip(roles, types, strict=True):
            _check_type(site, role, written, width)


def _check_count(noun: str, roles: list[Role], found: int, help: str) -> None:
    if found != len(roles):
        wanted = f"its activities call for {plural(len(roles), noun)}"
        raise Malformed(f"this site has {plural(found, noun)}, but {wanted}", help)


def _check_type(site: Site, role: Role, written: Layout, width: int) -> None:
    primal = (site.args if role.side == "arg" else site.rets)[role.position].type
    batched = role.derivative and width > 1
    if primal is UNKNOWN or (
        _is_batch(written, primal, width) if batched else written.same_as(primal)
    ):
        return
    subject = f"{'argument' if role.side == 'arg' else 'result'} {role.position}"
    wanted = excerpt(primal.text) + (f" with a leading dimension of {width}" if batched else "")
    raise Malformed(
        f"{'the shadow of ' if role.derivative else ''}{subject} has type "
        f"{excerpt(written.text)}, but should be {wanted}",
        "check the order of the site's operands and results against its activities",
    )


def _is_batch(written: Layout, primal: Layout, width: int) -> bool:
    if written.element is None or written.shape[:1] != (width,):
        return False
    if written.shape == (width,) and written.element.same_as(primal):
        return True
    same_elements = primal.element is not None and written.element.same_as(primal.element)
    return same_elements and written.shape[1:] == primal.shape
