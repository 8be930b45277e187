"""Names the functions and globals that code refers to, and states what their headers declare."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Mapping

from pydatalog_ir.facts.initializers import initial_addresses
from pydatalog_ir.facts.outside import outside_uses
from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.reader import TextOp, syntax
from pydatalog_ir.reader.binders import is_function
from pydatalog_ir.reader.symbols import Signature, global_of, is_interposable, signature
from pydatalog_ir.sites import Site

_ENZYME_WORD = re.compile(r"\benzyme[._]\w+")
_REGISTRATION = re.compile(
    r"__(enzyme_(?:register_(?:gradient|derivative|splitderivative)|function_like"
    r"|inactivefn|inactive_global))"
)
_EFFECT = re.compile(r"(other|argMem|inaccessibleMem)\s*=\s*(\w+)")
UNFOLDED_OPS = 20_000
"""How many ops the copies of functions may add."""


class Symbols:
    """A function is extracted when something first refers to it."""

    def __init__(self, facts: Facts, site_ops: list[Site], unfolded: Mapping[str, int]) -> None:
        self.facts = facts
        self.module = facts.module
        self.pending: list[tuple[str, TextOp, bool]] = []
        """Name, op, and whether the body is just a call of that op. Grows while it is read."""
        self.site_ops = {id(site.op): site for site in site_ops}
        self._names: dict[int, str] = {}
        self._unfolded = unfolded
        self._called: set[str] = set()
        self._room = UNFOLDED_OPS
        self._external: set[str] = set()
        self._globals: deque[tuple[str, TextOp]] = deque()
        self._registered: dict[int, list[str]] = {}
        self._read_registrations()
        aliases = (op for op in self.module.symbols.values() if op.name == "llvm.mlir.alias")
        self._aliased = {id(e[1]) for op in aliases for e in initial_addresses(op, self.module)}
        for op in self.module.symbols.values():
            if op.name.endswith(".global") and "shadow" in op.form.text and self._marks(op):
                self.name(op)

    def _read_registrations(self) -> None:
        """A global such as `__enzyme_register_gradient_f` marks the first symbol that it holds."""
        for (_, name), op in self.module.symbols.items():
            if (kind := _REGISTRATION.search(name)) and not is_function(op.name):
                held = sorted(initial_addresses(op, self.module), key=lambda entry: entry[0])
                if held:
                    self._registered.setdefault(id(held[0][1]), []).append(kind[1])

    def signature(self, function: TextOp) -> Signature:
        return signature(function, self.module)

    def _fresh(self, wanted: str, op: TextOp) -> str:
        name = wanted if wanted not in self.facts.symbols else f"{wanted}~{len(self.facts.symbols)}"
        self.facts.symbols[name] = op
        return name

    def root(self, site: Site) -> str:
        """The function that a site runs. One that must be seen from outside gets a caller."""
        callee = site.callee
        if callee.form.defines is None or (any(callee.blocks()) and not self._marks(callee)):
            return self.name(callee)
        if -id(callee) not in self._names:
            name = self._names[-id(callee)] = self._fresh(f"call of @{site.callee_name}", callee)
            self.pending.append((name, callee, True))
        return self._names[-id(callee)]

    def called(self, callee: TextOp) -> str:
        """The name that a direct call goes to. Each call of an unfolded function gets a copy."""
        name = self.name(callee)
        if name not in self._called or self._unfolded.get(name, self._room) >= self._room:
            self._called.add(name)
            return name
        self._room -= self._unfolded[name]
        copy = self._fresh(name, callee)
        self.pending.append((copy, callee, False))
        self._state_header(copy, callee)
        return copy

    def referred_to(self, user: TextOp, path: tuple[str, ...]) -> str:
        """The name of the symbol that an op refers to. It need not be declared."""
        target = self.module.lookup(user, path)
        if target and target.name == "llvm.mlir.alias":
            held = list(initial_addresses(target, self.module))
            if [entry[2:] for entry in held] != [(0, 0)]:
                raise syntax.Malformed(
                    "an alias that is not the start of a symbol is not supported"
                )
            target = held[0][1]
        return self.name(target) if target else self.external("::@".join(path))

    def external(self, symbol: str) -> str:
        name = f"@{symbol}"
        if name in self.facts.symbols and name not in self._external:
            name += "~external"
        if name not in self._external:
            self._external.add(name)
            self.facts.add("declared", name)
        return name

    def name(self, op: TextOp) -> str:
        if (name := self._names.get(id(op))) is not None:
            return name
        symbol = op.form.defines
        if symbol is None:
            name = self._fresh("region", op)
            self.pending.append((name, op, False))
        elif op.name.endswith(".global"):
            name = self._fresh(f"@{symbol}", op)
            self._globals.append((name, op))
        elif is_function(op.name) and any(op.blocks()):
            name = self._fresh(f"@{symbol}" + "~body" * (f"@{symbol}" in self._external), op)
            self.pending.append((name, op, False))
        else:
            name = self.external(symbol)
            if self.facts.symbols.setdefault(name, op) is not op:
                return name
        self._names[id(op)] = name
        self._state_header(name, op)
        if len(self._globals) == 1 and self._globals[0][1] is op:
            while self._globals:
                self._global_header(*self._globals[0])
                self._globals.popleft()
        return name

    def _state_header(self, name: str, op: TextOp) -> None:
        if is_function(op.name):
            self._function_header(name, op)
        for mark in self._marks(op) if op.form.defines is not None else ():
            self.facts.add("attribute", name, mark)

    def _marks(self, op: TextOp) -> list[str]:
        with self.module.blaming(op):
            attributes = op.form.attributes if "enzyme" in op.form.text else {}
        written = " ".join([*attributes, attributes.get("passthrough", "")])
        weak = ["weak"] if is_function(op.name) and is_interposable(op) else []
        return sorted({*_ENZYME_WORD.findall(written), *self._registered.get(id(op), ()), *weak})

    def _function_header(self, name: str, op: TextOp) -> None:
        for position, marks in enumerate(self.signature(op).argument_attributes):
            for mark in ("noalias", "readonly", "readnone", "nocapture", "byval"):
                if f"llvm.{mark}" in marks:
                    self.facts.add("parameter_attribute", name, position, mark)
        if "memory" in op.form.text:
            with self.module.blaming(op):
                attributes = op.form.attributes
            stated = attributes.get("memory_effects") or attributes.get("memory", "")
            for memory, access in dict(_EFFECT.findall(self.module.resolve(stated))).items():
                self.facts.add("memory_effect", name, memory, access)

    def _global_header(self, name: str, op: TextOp) -> None:
        header, add = global_of(op, self.module), self.facts.add
        add("global", name)
        for word in ("constant", "visible", "defined"):
            if getattr(header, word) or (word == "visible" and id(op) in self._aliased):
                add("attribute", name, word)
        if header.type.holds_float:
            add("attribute", name, "floats")
        attributes = op.form.attributes
        shadow = attributes.get("enzyme_shadow") or attributes.get("enzyme.shadow", "")
        path = syntax.symbol_path(shadow) or (syntax.unquote(shadow),)
        if shadow and (target := self.module.lookup(op, path)):
            add("shadow_global", name, self.name(target))
        for offset, target, *place in initial_addresses(op, self.module):
            add("initial_address", name, offset, self.name(target), *place)

    def finish(self) -> None:
        """Add what is known of the globals only once all the sites' code is extracted."""
        if not self.facts.relations.get("global"):
            return
        stated = self.facts.relations["attribute"]
        for op, word in outside_uses(self.facts):
            if op.name.endswith(".global") and id(op) in self._names:
                stated.append((self._names[id(op)], word))
