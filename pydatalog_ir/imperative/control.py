"""The control-flow graph, and what is known of each block."""

from __future__ import annotations

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative.ir import Function, Node, Op
from pydatalog_ir.imperative.program import Program


def trace_control(program: Program, constants: dict[Node, int]) -> None:
    """Fills in each block's successors, and whether it is live, repeated and concurrent."""
    models = program.models
    for op in program.ops.values():
        if op.scalar(0) in constants:
            op.untaken = _ruled_out(program, op, constants[op.scalar(0)])
        _add_jumps(program, op)
        if op.name in program.declared and models.lists(op.name, "returns_twice"):
            op.function.unordered = True

    for function in program.functions.values():
        for block in closure(function.blocks[:1], lambda block: block.successors):
            block.live = True
        for block in function.blocks:
            around = list(block.ancestors())
            owners = around + [op for op in block.ops if op.stated("between")]
            block.repeated = (
                function.unordered
                or block.cyclic
                or any(op.block.cyclic or not models.lists(op.name, "runs_one") for op in owners)
            )
            forks = (op for op in around if not models.lists(op.name, "runs_one", "sequential"))
            block.fork = next(forks, None)


def _ruled_out(program: Program, op: Op, test: int) -> set[int]:
    if program.models.lists(op.name, "two_way"):
        return {test}
    cases = op.stated("case")
    default = {0} if any(key == test for _, key in cases) else set()
    return default | {index for index, key in cases if key != test}


def _add_jumps(program: Program, op: Op) -> None:
    blocks, own = program.blocks, op.block
    for index, target in op.stated("successor") + op.stated("region"):
        if index not in op.untaken:
            own.successors.append(blocks[target])
    for before, after in op.stated("between"):
        blocks[before].successors.append(own)
        once = program.models.lists(op.name, "runs_one")
        for _, last in op.stated("region_exit"):
            blocks[last].successors.append(blocks[after] if once else own)
        if not once:
            own.successors.append(blocks[after])


def catching_calls(program: Program, function: Function) -> set[Op]:
    """The calls with a handler for exceptions from which `function` can return."""
    jumps = Graph[object]()
    for block in function.blocks:
        jumps.connect([block], block.successors)
    returning = jumps.backward(op.block for op in function.exits)
    return {
        op
        for op in function.ops()
        for index, handler in op.stated("successor")
        if index == 1
        and not program.models.lists(op.name, "structural")
        and program.blocks[handler] in returning
    }
