"""What the header of a function or of a global declares."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Operation

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir.forms import Signature
from pydatalog_ir.ir.module import Module
from pydatalog_ir.ir.ops import Op, Value
from pydatalog_ir.ir.types import Layout

_SHARED_MEMORY = 3
"""The address space of a GPU block's own memory."""


def signature(function: Op, module: Module) -> Signature:
    try:
        return function.form.signature
    except Malformed as fault:
        raise module.error(function, fault.message, fault.help) from None


def initial_values(op: Op) -> list[Value]:
    """What the region of a global or of an alias gives."""
    return [value for block in op.blocks() if block.last_op for value in block.last_op.operands]


def _has(op: Op, *keywords: str) -> bool:
    return any(keyword in op.form.keywords for keyword in keywords)


def is_interposable(op: Op) -> bool:
    """The linker may replace this definition by one that does something else."""
    return op.name.startswith("llvm.") and _has(op, "weak", "linkonce")


def is_visible(op: Op) -> bool:
    """Code outside the module can name this function or global."""
    return not _has(op, "private", "internal")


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


def global_of(op: Op, module: Module) -> Global:
    form = op.form
    with module.blaming(op):
        defined = (form.initialized or any(op.blocks())) and not is_interposable(op)
        # The host of a device sets such a global, and a fixed address may be that of anything.
        preset = "externally_initialized" in form.words or any(map(_is_fixed_address, op.walk()))
        own = defined and not _has(op, "common", "linkonce_odr", "weak_odr")
        shared = form.address_space == _SHARED_MEMORY
        return Global(
            form.held,
            _has(op, "constant") and not preset,
            is_visible(op) or preset or (op.name == "memref.global" and not defined),
            defined,
            op.name == "llvm.mlir.global" and (own or shared or not is_visible(op)),
            defined and not preset,
        )


def _is_fixed_address(op: Operation) -> bool:
    """Small numbers are flags, or the offsets in a table of virtual methods."""
    number = op.operands[0].owner if op.name == "llvm.inttoptr" and op.operands else None
    return isinstance(number, Op) and (number.form.integer or 0) > 4096
