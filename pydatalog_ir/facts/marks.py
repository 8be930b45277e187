"""The words by which a module tells Enzyme how to treat a function or a global."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from pydatalog_ir.facts.initializers import initial_addresses
from pydatalog_ir.ir import Module, Op
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.symbols import is_interposable
from pydatalog_ir.sites.calls import enzyme_calls
from pydatalog_ir.sites.origins import Origins

_ENZYME_WORD = re.compile(r"enzyme[._][\w.]+")
_REGISTRATION = re.compile(
    r"__(enzyme_(?:register_(?:gradient|derivative|splitderivative)|function_like"
    r"|inactivefn|inactivenoblockfn|inactive_global|allocation_like|sparse_accumulate|nofree"
    r"|shouldrecompute))"
)
_RULE = re.compile(r"enzyme_(?:register_\w+|function_like|sparse_accumulate)")
"""The marks that the source has, before Enzyme's plug-in has protected their functions."""


class Marks:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._registered: defaultdict[int, list[str]] = defaultdict(list)
        for (_, name), op in module.symbols.items():
            # A global such as `__enzyme_register_gradient_f` marks the first symbol that it holds.
            if (kind := _REGISTRATION.search(name)) and not is_function(op.name):
                held = sorted(initial_addresses(op, module), key=lambda entry: entry[0])
                if held:
                    self._registered[id(held[0][1])].append(kind[1])
                if kind[1] == "enzyme_allocation_like" and held[1:]:
                    self._registered[id(held[-1][1])].append("enzyme_deallocator_of")
        for _, _, operands in enzyme_calls(module, "enzyme_function_like"):
            for function in Origins(module).functions(operands[0]) if operands else ():
                self._registered[id(function)].append("enzyme_function_like")

    def of(self, op: Op) -> list[str]:
        stated = self._attributes(op)
        words = {*filter(_ENZYME_WORD.fullmatch, stated), *self._registered.get(id(op), ())}
        if is_function(op.name):
            words = words - {"enzyme_inactive_global"} | (
                {"weak"} if is_interposable(op) else set()
            )
        return sorted(words)

    def inlinable(self) -> Iterator[Op]:
        """The functions with a custom derivative whose calls the compiler may have replaced."""
        for op in self.module.symbols.values():
            if is_function(op.name) and any(op.blocks()) and any(map(_RULE.fullmatch, self.of(op))):
                words = {word.replace("_", "") for word in self._attributes(op)}
                if "alwaysinline" in words or (self.module.optimized and "noinline" not in words):
                    yield op

    def _attributes(self, op: Op) -> Collection[str]:
        with self.module.blaming(op):
            return op.form.words
