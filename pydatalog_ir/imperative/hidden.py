"""The hidden memory of the ops with no model: it keeps every pointer that they were given."""

from __future__ import annotations

from collections.abc import Iterator

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative import unknown
from pydatalog_ir.imperative.addresses import ANYWHERE
from pydatalog_ir.imperative.flows import Access
from pydatalog_ir.imperative.ir import Op
from pydatalog_ir.imperative.objects import Frame, Object

_FIRST_PAGE = 4096


def unbounded(frame: Frame) -> list[Op]:
    """The opaque ops that no attribute confines to their arguments."""
    return [op for op in frame.opaque if unknown.confinement(frame.code.program, op.name) is None]


def find_made_up_addresses(frame: Frame) -> None:
    values = frame.code.constants.values
    for op in frame.function.ops():
        if op.name == "llvm.inttoptr" and any(values.get(n, 0) > _FIRST_PAGE for n in op.inputs(0)):
            for node in op.outputs(0):
                frame.point_into_hidden(node)


def follow_hidden_memory(frame: Frame) -> None:
    program = frame.code.program
    for op in unbounded(frame):
        _use_hidden_memory(frame, op)
    for node in frame.tracked.intersection(map(unknown.any_address, frame.opaque)):
        frame.point_into_hidden(node)
    for cell in list(frame.viewed):
        words = program.attributes[cell.owner.symbol]
        defined_elsewhere = "constant" in words and "defined" not in words
        if defined_elsewhere or (cell.owner in frame.leaked and cell.owner in frame.open):
            frame.point_into_hidden(cell.view)
    if frame.hidden is None:
        return

    frame.track(frame.leaks)
    handed = [target for node in frame.leaks for target in frame.targets(node)]
    public = [
        owner
        for owner in frame.objects.values()
        if owner.symbol == "thrown"
        or (program.attributes[owner.symbol] & {"visible", "used by callbacks"} and not owner.fixed)
    ]
    frame.add(frame.leaked, closure([frame.hidden, *handed, *public, *frame.leaked], _behind))
    frame.add(frame.hidden.holds, frame.leaked)
    for owner in frame.within_reach():
        frame.add(owner.holds, [frame.hidden])
    frame.add(frame.callbacks, filter(program.is_entered, (o.symbol for o in frame.leaked)))


def _use_hidden_memory(frame: Frame, op: Op) -> None:
    program, address = frame.code.program, ("hidden", frame.function)
    frame.point_into_hidden(address)
    frame.add_access(Access(op, "read", address, ANYWHERE, 1, unknown.hub(op)))
    if not unknown.only_reads(program, op.name):
        frame.add_access(Access(op, "write", address, ANYWHERE, 1, unknown.hub(op)))
    for node in unknown.taken(program, op):
        if node in frame.tracked:
            frame.point_into_hidden(node)

    addresses = {n for n in unknown.given(op) if program.may_address(n) or n in program.bases}
    frame.add(frame.leaks, addresses - unknown.borrowed(program, op).keys())
    frame.add(frame.leaks, [unknown.read_by(op)])
    frame.add(frame.leaked, [frame.symbol(name) for (name,) in op.stated("mentions")])


def _behind(owner: Object) -> Iterator[Object]:
    yield from owner.contents()
    for _, name, _, _ in owner.frame.code.program.initial_addresses[owner.symbol]:
        yield owner.frame.symbol(name)
