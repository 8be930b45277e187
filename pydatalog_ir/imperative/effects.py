"""Applies the lines of a model, and what inner sites do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from pydatalog_ir.imperative.addresses import ANYWHERE, REST
from pydatalog_ir.imperative.flows import Flows
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.models import VOCABULARY
from pydatalog_ir.imperative.program import Program
from pydatalog_ir.imperative.unknown import hub

_PLACE = re.compile(r"(\*{0,2})(arg|ret)(s|\d+)")


class Places:
    """The places of a model, for one op."""

    def __init__(self, program: Program, flows: Flows, op: Op) -> None:
        self.program, self.flows, self.op = program, flows, op

    def apply(self) -> None:
        flows, op, models = self.flows, self.op, self.program.models
        for source, target in models.lines("flows", op.name):
            flows.compute(*self._line(source, target, addresses=False))
        for source, target in self._copies():
            flows.move(*self._line(source, target, addresses=True))
        for source, target in models.lines("relays", op.name):
            flows.copy(product(*self._line(source, target, addresses=True)))
        for (target,) in models.lines("allocates", op.name):
            for node in self._line("const", target, addresses=True)[1]:
                flows.allocate(op, node, node if isinstance(node, str) else f"{op.number}>{target}")
                if op.name == "llvm.intr.vastart" and op.function.variadic is not None:
                    flows.access(op, "read", op.function.rest, REST, ("byval", op))
                    for extra in (op.function.rest, ("byval", op)):
                        flows.access(op, "write", node, REST, extra)
                        flows.stores_address(op, extra)

    def _copies(self) -> Iterator[tuple[str, str]]:
        """A handler may get the address of a base class or, if a pointer was thrown, that."""
        op, program = self.op, self.program
        lines = list(program.models.lines("copies", op.name))
        for (position,) in program.models.lines("throws_type", op.name):
            types = [program.symbols.get(node, "") for node in op.inputs(position)]
            if not any(program.models.lists(name, "plain_type") for name in types):
                lines.append(("arg0", "thrown"))
        for source, target in lines:
            yield source, target
            if target == "thrown" and source.startswith(("arg", "ret")):
                yield f"*{source}", target

    def _line(self, source: str, target: str, *, addresses: bool) -> tuple[list[Node], list[Node]]:
        """The nodes on the two sides of a line. If its source is missing, it writes nothing."""
        flows, op = self.flows, self.op
        sources, targets = self._values(source, 0), self._values(target, 0)
        for address, size in self._ranges(source):
            sources = [("from", op, source)]
            flows.access(op, "read", address, size, sources[0])
        for address, size in self._ranges(target):
            targets = [("to", op, target)]
            if sources or source == "const":
                flows.access(op, "write", address, size, targets[0])
                if addresses:
                    flows.stores_address(op, targets[0])
        return sources, targets

    def _values(self, place: str, stars: int) -> list[Node]:
        """The operands or results that `place` names, if it has so many stars."""
        match = _PLACE.fullmatch(place)
        if match is None or len(match[1]) != stars:
            return []
        position = None if match[3] == "s" else int(match[3])
        return list((self.op.inputs if match[2] == "arg" else self.op.outputs)(position))

    def _ranges(self, place: str) -> list[tuple[Node, int]]:
        """The address and size of each piece of memory that `place` names."""
        flows, op = self.flows, self.op
        within = ("within", op, place)
        if place == "thrown":
            flows.refer(op, within, "thrown", ANYWHERE)
            return [(within, 1)]
        if outer := self._addresses(place, 2):
            loaded = ("loaded", op, place)
            for address in outer:
                flows.access(op, "read", address, REST, loaded)
            flows.move([loaded], [within])
            return [(within, 1)]
        return [(address, REST) for address in self._addresses(place, 1)]

    def _addresses(self, place: str, stars: int) -> list[Node]:
        program = self.program
        return [
            node
            for node in self._values(place, stars)
            if node in program.pointers or node in program.untyped or program.bits.get(node) == 64
        ]


def link_library_memory(program: Program, flows: Flows, op: Op) -> None:
    """A pointer from a library, with no origin in its model, points to the library's own memory."""
    external = op.name in program.declared and program.follows(op.name, *VOCABULARY)
    if not external and not program.is_inactive(op.name):
        return
    allocated = {node for _, node, _ in flows.bodies[op.function].allocations}
    for node in op.outputs():
        if node in program.pointers and node not in allocated and not flows.bits.before[node]:
            flows.refer(op, node, f"memory of {op.name}", ANYWHERE)


def derivatives_of(op: Op) -> Node:
    """The node for all that the derivatives of an inner site depend on."""
    return "derivatives", op


def link_inner_site(program: Program, flows: Flows, op: Op) -> None:
    """What a site inside differentiated code does beyond calling its function."""
    depends, shadows = derivatives_of(op), ("shadows", op)
    seeds = [node for (node,) in op.stated("seed")]
    derivatives = [node for (node,) in op.stated("derivative")]
    outputs = [node for (position,) in op.stated("differentiated") for node in op.outputs(position)]
    flows.compute(seeds + outputs, [depends])
    flows.compute([depends], derivatives)
    if program.is_unmodelled(op):
        flows.compute([hub(op)], [depends])

    flows.move((n for n in seeds if n in program.pointers or n in program.untyped), [shadows])
    for shadow in program.shadows.values():
        flows.refer(op, shadows, shadow, ANYWHERE)
    if pointers := [node for node in derivatives if node in program.pointers]:
        flows.move([shadows], pointers)
        flows.allocate(op, shadows, f"d*{op.number}")

    old, new = ("from", op, shadows), ("to", op, shadows)
    flows.access(op, "read", shadows, 1, old)
    flows.move([old], [shadows])
    flows.compute([old], [depends])
    flows.access(op, "write", shadows, 1, new)
    flows.move([shadows], [new])
    flows.compute([depends], [new])
    flows.stores_address(op, new)
