"""All that can be said of a module before it is known where its pointers point."""

from __future__ import annotations

from pydatalog_ir.imperative import accesses, effects, regions, unknown, values, variables
from pydatalog_ir.imperative.addresses import Arithmetic
from pydatalog_ir.imperative.anchors import Anchors
from pydatalog_ir.imperative.choices import Choices
from pydatalog_ir.imperative.constants import Constants
from pydatalog_ir.imperative.control import trace_control
from pydatalog_ir.imperative.counters import Counters
from pydatalog_ir.imperative.flows import Flows
from pydatalog_ir.imperative.ir import Op
from pydatalog_ir.imperative.models import EFFECTS
from pydatalog_ir.imperative.program import Program
from pydatalog_ir.imperative.ranges import Ranges, find_sums


class Code:
    def __init__(self, program: Program) -> None:
        self.program = program
        escaping = variables.handed_on(program)
        self.variables = variables.find_variables(program, escaping)
        self.globals = variables.Globals(program, escaping)
        self.constants = constants = Constants(program, self.variables)
        trace_control(program, constants.values)

        self.flows = flows = Flows()
        values.link_values(program, flows, constants.values)
        in_order = values.followed_in_order(program, self.variables)
        values.link_variables(flows, self.variables, in_order)
        for op in program.ops.values():
            self._link(op)

        self.anchors = anchors = Anchors(program, constants, self.variables)
        choices = Choices(program, self.variables, in_order)
        counts = Counters(program, constants, anchors, choices).counts()
        ranges = Ranges(program, constants, choices, counts)
        self.sums = {**find_sums(program, constants, anchors, ranges, counts), **flows.sums}
        self.arithmetic = Arithmetic(program, self.sums)
        for node, steps in self.arithmetic.folded.items():
            flows.origins[node] |= {(base, at) for base, at, _ in steps}

    def _link(self, op: Op) -> None:
        program, flows = self.program, self.flows
        accesses.link_transfers(program, flows, op, self.variables)
        accesses.link_bulk(program, flows, op, self.constants)
        accesses.link_buffers(program, flows, op)
        if op.stated("between"):
            regions.link_regions(program, flows, op)
        if program.follows(op.name, *EFFECTS):
            effects.Places(program, flows, op).apply()
        if op.stated("inner_site"):
            effects.link_inner_site(program, flows, op)
        if program.is_unmodelled(op):
            unknown.link_unmodelled(program, flows, op)
        effects.link_library_memory(program, flows, op)
