"""What is known of an op, apart from its operands and its place."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from xdsl.ir import Attribute, TypeAttribute

from pydatalog_ir.ir.types import UNKNOWN, Layout

if TYPE_CHECKING:
    from xdsl.printer import Printer


class LaidOutType(TypeAttribute):
    """A type, as its text and its layout."""

    name = "text.type"
    layout: Layout
    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __init__(self, layout: Layout) -> None:
        object.__setattr__(self, "layout", layout)

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(self.layout.text)


@lru_cache(maxsize=4096)
def type_of(layout: Layout) -> Attribute:
    return LaidOutType(layout)


class Signature(NamedTuple):
    arguments: list[Layout]
    results: list[Layout]
    variadic: bool
    argument_attributes: list[dict[str, str]]
    """Under MLIR's names, such as `llvm.noalias`."""
    in_memory: Layout | None = None
    """The result that the function stores through its first argument (`sret`)."""
    without_floats: Collection[int] = ()
    """The arguments, and the result as -1, that are typed pointers which lead to no float."""


class Steps(NamedTuple):
    """How a getelementptr moves its pointer."""

    element: Layout | None
    indices: Sequence[int | None]
    """None stands for the next operand."""


class Form:
    """Ops that read alike share one. A reader sets what applies, or works it out when asked.

    Ops have the names of MLIR's, so an LLVM `fadd` is an `llvm.fadd`.
    """

    name: str
    result_types: tuple[Attribute, ...] = ()
    symbol: tuple[str, ...] = ()
    """The symbol or the external target that the op refers to."""
    mentions: Sequence[tuple[str, ...]] = ()
    """Every symbol that the op names."""
    for_enzyme: bool = False
    """It is an op of the enzyme dialect, or names a function such as `__enzyme_autodiff`."""
    flags: Collection[str] = ()
    """Which of "exact" and "nneg" it has; for a call "sret", and for a memcpy "untyped"."""
    forwarded: Sequence[int] = ()
    """How many operands a branch passes to each successor, where the input states that."""

    integer: int | None = None
    """The value of an integer constant, or of a splat. It is signed, but `true` is 1."""
    is_zero: bool = False
    """It is a constant, and floats that are all zero."""
    predicate: str = ""
    """That of an integer comparison, in LLVM's words."""
    cases: Sequence[int] = ()
    """The value that leads to each successor of a switch after the default one."""
    position: Sequence[int] = ()
    """The member that an insertvalue or an extractvalue names, or the mask of a shuffle."""
    steps: Steps

    defines: str | None = None
    """The name of the symbol that the op defines. The rest is about that symbol."""
    keywords: Collection[str] = ()
    """Its linkage, its visibility, and "constant"."""
    words: Collection[str] = ()
    """The names of its attributes."""
    signature: Signature
    effects: Mapping[str, str] = {}
    """How a function accesses "argMem", "inaccessibleMem" and "other" memory."""
    held: Layout = UNKNOWN
    """The type of a global's value, or of what an alloca of LLVM's holds."""
    initialized: bool = False
    """A global has an initial value outside its region."""
    address_space: int = 0
    shadow: tuple[str, ...] = ()
    """The symbol that is a global's shadow."""


def is_function(name: str) -> bool:
    return name.strip('"').endswith(".func")


def is_for_enzyme(text: str) -> bool:
    return "__enzyme_" in text or "enzyme_function_like" in text
