"""The names that an op's custom form binds for its regions: `%i` in `scf.for %i = ...`."""

from __future__ import annotations

import re
from typing import NamedTuple

from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.types import UNKNOWN, Layout
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.results import is_known_dialect
from pydatalog_ir.mlir.types import TextTypes, without_attributes

_INITIALIZED = re.compile(r"%(\d+)\s*=\s*%(\d+)")
_INDUCTION = re.compile(r"\(([%\d,\s]*)\)\s*(?:=|in\b)|^\s*(?:unsigned\s+)?(%\d+)\s*=")
_ANY_BINDER = re.compile(r"%(\d+)\s*[=:]|->\s*%(\d+)")
_COUNTED_LOOPS = {"scf.for", "scf.parallel", "scf.forall", "affine.for", "affine.parallel"}


class Binder(NamedTuple):
    occurrence: int
    """Which of the names in the op's text it is."""
    type: Layout | int
    """Its type, or the occurrence of the value that it starts from."""
    certain: bool = True
    """If not, it is a binder only when no value has that name yet."""


def binders(name: str, text: str, types: TextTypes) -> list[Binder]:
    """The arguments of the region that opens after `text`, in which names are `%0`, `%1`, ..."""
    if name.startswith('"'):
        return []
    if name == "stablehlo.while":
        return _initialized(text)
    if syntax.REGION in text and is_known_dialect(name):
        return []
    if is_function(name):
        return [binder for inside in syntax.groups(text, "(") for binder in _typed(inside, types)]
    if name == "scf.while":
        return _initialized(text)
    if name in _COUNTED_LOOPS:
        counter = re.search(r":\s*(\w+)\s*$", syntax.outline(text))
        index = types.parse(counter[1] if counter else "index")
        carried = syntax.group(text, "(", r"\b(?:iter_args|shared_outs)")
        return [*(Binder(n, index) for n in _induction(text)), *_initialized(carried)]
    if name == "stablehlo.reduce":
        pairs = [
            _typed(inside, types) for inside in syntax.groups(text.partition("reducer")[2], "(")
        ]
        return [binder for side in zip(*pairs, strict=False) for binder in side]
    if name in ("linalg.map", "linalg.reduce"):
        return _typed(syntax.groups(text, "(")[-1], types) if "(" in syntax.outline(text) else []
    if name == "gpu.launch":
        index = types.parse("index")
        counters = [*_induction(text), *(binder.occurrence for binder in _initialized(text))]
        buffers = syntax.groups(text, "(", r"\b(?:workgroup|private)")
        return [*(Binder(n, index) for n in counters), *_typed(", ".join(buffers), types)]
    if name == "omp.loop_nest" and (counter := re.search(r":\s*(\w+)", text)):
        counters = re.findall(r"%(\d+)", syntax.group(text, "("))
        return [Binder(int(n), types.parse(counter[1])) for n in counters]
    if name.startswith("omp.") and (copies := re.findall(r"%(\d+)\s*->\s*%(\d+)", text)):
        return [Binder(int(copy), int(variable)) for variable, copy in copies]
    own = text.rpartition(syntax.REGION)[2]
    listed = re.findall(r"\(([%\d,\s]*)\)\s*(?:[=:]|in\b)", own)
    found = {int(a or b) for a, b in _ANY_BINDER.findall(own)}
    found.update(int(number) for number in re.findall(r"%(\d+)", " ".join(listed)))
    return [Binder(occurrence, UNKNOWN, certain=False) for occurrence in sorted(found)]


def _initialized(text: str) -> list[Binder]:
    return [Binder(int(name), int(first)) for name, first in _INITIALIZED.findall(text)]


def _induction(text: str) -> list[int]:
    lists = " ".join(a or b for a, b in _INDUCTION.findall(text))
    return [int(number) for number in re.findall(r"%(\d+)", lists)]


def _typed(text: str, types: TextTypes) -> list[Binder]:
    found = (re.fullmatch(r"%(\d+)\s*:(.*)", item, re.DOTALL) for item in syntax.items(text))
    return [Binder(int(m[1]), types.parse(without_attributes(m[2]))) for m in found if m]
