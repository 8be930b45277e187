"""Names the functions and globals that code refers to, and states what their headers declare."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection

from pydatalog_ir.errors import Malformed
from pydatalog_ir.facts.initializers import initial_addresses
from pydatalog_ir.facts.marks import Marks
from pydatalog_ir.facts.outside import outside_uses
from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.ir import Op
from pydatalog_ir.ir.forms import Signature, is_function
from pydatalog_ir.ir.symbols import global_of, signature
from pydatalog_ir.sites import Site

CLONED_OPS = 20_000
"""How many ops the copies of functions may add."""


class Symbols:
    """A function is extracted when something first refers to it."""

    def __init__(self, facts: Facts, site_ops: list[Site]) -> None:
        self.facts = facts
        self.module = facts.module
        self.pending: deque[tuple[str, Op, bool]] = deque()
        """Name, op, and whether the body is just a call of that op."""
        self.site_ops = {id(site.op): site for site in site_ops}
        self.bound_sites: dict[int, tuple[int, Site]] = {}
        """While callers are extracted, the number and the last verdict of each site to bind."""
        self._names: dict[int, str] = {}
        self._cloned: dict[str, int] = {}
        self._called: set[str] = set()
        self._room = CLONED_OPS
        self._external: set[str] = set()
        self._globals: deque[tuple[str, Op]] = deque()
        self.marks = Marks(self.module)
        self._differentiated = {id(site.callee) for site in (*facts.sites, *site_ops)}
        aliases = (op for op in self.module.symbols.values() if op.name == "llvm.mlir.alias")
        self._aliased = {id(e[1]) for op in aliases for e in initial_addresses(op, self.module)}
        for op in self.module.symbols.values():
            if op.name.endswith(".global") and self._marks(op) and op.form.shadow:
                self.name(op)

    def signature(self, function: Op) -> Signature:
        return signature(function, self.module)

    def fresh(self, wanted: str, op: Op) -> str:
        name = wanted if wanted not in self.facts.symbols else f"{wanted}~{len(self.facts.symbols)}"
        self.facts.symbols[name] = op
        return name

    def root(self, site: Site) -> str:
        """The function that a site runs. One that must be seen from outside gets a caller."""
        callee = site.callee
        ruled = any("inactive" not in mark for mark in self.marks.of(callee))
        if callee.form.defines is None or (any(callee.blocks()) and not ruled):
            return self.name(callee)
        if -id(callee) not in self._names:
            name = self._names[-id(callee)] = self.fresh(f"call of @{site.callee_name}", callee)
            self.pending.append((name, callee, True))
        return self._names[-id(callee)]

    def called(self, callee: Op) -> str:
        """The name that a direct call goes to."""
        return self._own_copy(self.name(callee))

    def clone(self, functions: Collection[str]) -> None:
        """From now on, and in what is extracted already, calls of these get copies."""
        sizes = Counter(self.facts.homes().values())
        self._cloned = {name: sizes[name] for name in functions}
        rows = self.facts.relations["op"]
        rows[:] = [(op, self._own_copy(name), block) for op, name, block in rows]

    def _own_copy(self, name: str) -> str:
        if name not in self._cloned or self._cloned[name] >= self._room:
            return name
        if name not in self._called:
            self._called.add(name)
            return name
        self._room -= self._cloned[name]
        callee = self.facts.symbols[name]
        copy = self.fresh(name, callee)
        self.pending.append((copy, callee, False))
        self._state_header(copy, callee)
        return copy

    def referred_to(self, user: Op, path: tuple[str, ...]) -> str:
        """The name of the symbol that an op refers to. It need not be declared."""
        target = self.module.lookup(user, path)
        if target and target.name == "llvm.mlir.alias":
            held = list(initial_addresses(target, self.module))
            if [entry[2:] for entry in held] != [(0, 0)]:
                raise Malformed("an alias that is not the start of a symbol is not supported")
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

    def name(self, op: Op) -> str:
        if (name := self._names.get(id(op))) is not None:
            return name
        symbol = op.form.defines
        if symbol is None:
            name = self.fresh("region", op)
            self.pending.append((name, op, False))
        elif op.name.endswith(".global"):
            name = self.fresh(f"@{symbol}", op)
            self._globals.append((name, op))
        elif is_function(op.name) and any(op.blocks()):
            name = self.fresh(f"@{symbol}" + "~body" * (f"@{symbol}" in self._external), op)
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

    def _state_header(self, name: str, op: Op) -> None:
        if is_function(op.name):
            self._function_header(name, op)
        for mark in self._marks(op) if op.form.defines is not None else ():
            self.facts.add("mark", name, mark)

    def _marks(self, op: Op) -> list[str]:
        """A site does not honour an inactive mark. The rules see to that, given just a body."""
        marks = self.marks.of(op)
        others = [mark for mark in marks if "inactive" not in mark]
        return (
            others if id(op) in self._differentiated and (others or not any(op.blocks())) else marks
        )

    def _function_header(self, name: str, op: Op) -> None:
        for position, marks in enumerate(self.signature(op).argument_attributes):
            for mark in ("noalias", "readonly", "readnone", "nocapture", "byval", "floatless"):
                if f"llvm.{mark}" in marks or f"julia.{mark}" in marks:
                    self.facts.add("parameter_attribute", name, position, mark)
        with self.module.blaming(op):
            for memory, access in op.form.effects.items():
                self.facts.add("memory_effect", name, memory, access)

    def _global_header(self, name: str, op: Op) -> None:
        header, add = global_of(op, self.module), self.facts.add
        add("global", name)
        for word in ("constant", "visible", "defined"):
            if getattr(header, word) or (word == "visible" and id(op) in self._aliased):
                add("property", name, word)
        if header.self_shadowed and all(site.kind != "op" for site in self.facts.sites):
            add("property", name, "self-shadowed")
        if header.type.holds_float:
            add("property", name, "floats")
        if target := self.module.lookup(op, op.form.shadow):
            add("shadow_global", name, self.name(target))
        for offset, target, *place in initial_addresses(op, self.module):
            add("initial_address", name, offset, self.name(target), *place)

    def finish(self) -> None:
        """Add what is known of the globals only once all the sites' code is extracted."""
        self.facts.relations["mark"] += [
            (f"@{op.form.defines}", "inlinable") for op in self.marks.inlinable()
        ]
        if not self.facts.relations.get("global"):
            return
        self.facts.relations["property"] += dict.fromkeys(
            (self._names[id(op)], word)
            for op, word in outside_uses(self.facts)
            if op.name.endswith(".global") and id(op) in self._names
        )
