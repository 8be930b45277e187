"""The words by which a module tells Enzyme how to treat a function or a global."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.facts.initializers import initial_addresses
from pydatalog_ir.reader import Module, TextOp, syntax
from pydatalog_ir.reader.binders import is_function
from pydatalog_ir.reader.symbols import is_interposable
from pydatalog_ir.sites.calls import enzyme_calls
from pydatalog_ir.sites.origins import Origins

_ENZYME_WORD = re.compile(r"enzyme[._][\w.]+")
_REGISTRATION = re.compile(
    r"__(enzyme_(?:register_(?:gradient|derivative|splitderivative)|function_like"
    r"|inactivefn|inactivenoblockfn|inactive_global))"
)
_RULE = re.compile(r"enzyme_(?:register_\w+|function_like)")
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
        for _, _, operands in enzyme_calls(module, "enzyme_function_like"):
            for function in Origins(module).functions(operands[0]) if operands else ():
                self._registered[id(function)].append("enzyme_function_like")

    def of(self, op: TextOp) -> list[str]:
        stated = self._attributes(op) if "enzyme" in op.form.text else []
        words = {*filter(_ENZYME_WORD.fullmatch, stated), *self._registered.get(id(op), ())}
        if is_function(op.name):
            words = words - {"enzyme_inactive_global"} | (
                {"weak"} if is_interposable(op) else set()
            )
        return sorted(words)

    def inlinable(self) -> Iterator[TextOp]:
        """The functions with a custom derivative whose calls the compiler may have replaced.

        LLVM marks symbols `local_unnamed_addr` before it inlines, and no front end does.
        """
        for op in self.module.symbols.values():
            if is_function(op.name) and any(op.blocks()) and any(map(_RULE.fullmatch, self.of(op))):
                words = {word.replace("_", "") for word in self._attributes(op)}
                optimized = re.search(
                    r"local_unnamed_addr|unnamed_addr = 1", self.module.source.text
                )
                if "alwaysinline" in words or (optimized and "noinline" not in words):
                    yield op

    def _attributes(self, op: TextOp) -> list[str]:
        """The names of an op's attributes, with those that it passes through to LLVM."""
        with self.module.blaming(op):
            attributes = op.form.attributes
            passed = syntax.items(syntax.group(attributes.get("passthrough", ""), "["))
            keys = (syntax.items(syntax.group(item, "[") or item)[:1] for item in passed)
            return [*attributes, *(syntax.unquote(key) for found in keys for key in found)]
