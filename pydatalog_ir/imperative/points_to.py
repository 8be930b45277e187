"""What each pointer may point to, whatever the order of the ops."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from math import isfinite

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative import hidden, unknown
from pydatalog_ir.imperative.addresses import ANYWHERE, EXACT, UNBOUNDED, Address, Window
from pydatalog_ir.imperative.calls import Call, allocated, returned_to
from pydatalog_ir.imperative.code import Code
from pydatalog_ir.imperative.flows import Access
from pydatalog_ir.imperative.ir import Function, Node, Op
from pydatalog_ir.imperative.models import EFFECTS
from pydatalog_ir.imperative.objects import Allocation, Cell, Frame, Object
from pydatalog_ir.imperative.program import Program

ANY_FUNCTION = "?"
_WORD = 8


class Memory:
    """A frame for each function. One is visited again when a caller or a callee has changed."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.program = code.program
        self.frames = {f: Frame(code, f) for f in self.program.functions.values()}
        self.calls: dict[Op, dict[str, Call]] = {}
        """By op, and by the callee's name."""
        self.calls_from: defaultdict[Frame, list[Call]] = defaultdict(list)
        self.calls_to: defaultdict[Frame, list[Call]] = defaultdict(list)
        self.targets: defaultdict[Op, set[str]] = defaultdict(set)
        """Of each indirect call."""

        for frame in self.frames.values():
            self._start(frame)
        work = dict.fromkeys(self.frames.values())
        while work:
            frame, _ = work.popitem()
            if self._settle(frame):
                work.update((call.caller, None) for call in self.calls_to[frame])
                work.update((call.callee, None) for call in self.calls_from[frame])

        self.bindings = Graph[Object]()
        """From an object of a caller to the objects of its callees that it may be."""
        for call in self.all_calls():
            for inner in call.bound:
                self.bindings.connect(call.outer(inner), [inner])

    def all_calls(self) -> list[Call]:
        return [call for calls in self.calls.values() for call in calls.values()]

    def objects(self) -> list[Object]:
        return [owner for frame in self.frames.values() for owner in frame.objects.values()]

    def runs_in_any_order(self, op: Op) -> bool:
        calls = self.calls.get(op, {}).values()
        return bool(op.stated("repeats")) or any("callback" in call.ways for call in calls)

    def _start(self, frame: Frame) -> None:
        program, function, body = self.program, frame.function, frame.body
        for access in body.accesses:
            offset, itself = access.at.offset, [(access.base, EXACT, Window(0, 0))]
            for base, at, window in self.code.arithmetic.folded.get(access.base, itself):
                start = Address(at.offset + offset, at.stride)
                extent = window.plus(offset, offset + access.size)
                frame.add_access(access._replace(base=base, at=start, extent=extent))
        for op, node, name in body.allocations:
            if node not in self.code.variables:
                frame.point(node, [(allocated(frame, Allocation(op, node, name, ())), EXACT)])
        for name in program.shadows if function.root else ():
            frame.symbol(name)
        hidden.find_made_up_addresses(frame)

        frame.track(body.stored_addresses)
        for port in body.results.values():
            if any(map(program.may_address, self.code.flows.bits.before[port])):
                frame.track([port])
        frame.track([body.any_result] if body.any_result else [])
        for op in function.ops():
            frame.track(node for (node,) in op.stated("indirect_call"))
            frame.track(filter(self._is_taken_for_arithmetic, op.defined()))
            if program.is_unmodelled(op):
                frame.opaque.add(op)
            if op.block.live and program.is_entered(op.name):
                self._call(op, op.name, "explicit")

    def _is_taken_for_arithmetic(self, node: Node) -> bool:
        """Whether `node` is the result of an accessor, or a pointer that a loop steps."""
        program = self.program
        return node in self.code.sums and node in program.pointers and node not in program.bases

    def _settle(self, frame: Frame) -> bool:
        """Repeats every step on one function until none adds anything. Returns whether any did."""
        first, last = frame.changes, -1
        while last != frame.changes:
            last = frame.changes
            _name_objects(frame)
            _land_accesses(frame)
            for cell in frame.cells():
                _follow_pointers(frame, cell)
            _find_shared_objects(frame)
            hidden.follow_hidden_memory(frame)
            self._find_functions(frame)
            self._find_callees(frame)
            for call in self.calls_from[frame]:
                call.apply()
        return frame.changes != first

    def _call(self, op: Op, name: str, way: str) -> None:
        calls, caller = self.calls.setdefault(op, {}), self.frames[op.function]
        if name not in calls:
            calls[name] = call = Call(op, caller, self.frames[self.program.functions[name]])
            self.calls_from[caller].append(call)
            self.calls_to[call.callee].append(call)
        caller.add(calls[name].ways, [way])

    def _find_functions(self, frame: Frame) -> None:
        """In any call: which functions each object may be, and which unknown code may call."""
        program = self.program
        left_behind = self._left_behind(frame) if frame.function.root else set()
        for owner in frame.objects.values():
            if owner.kind == "loaded":
                frame.add(owner.functions, left_behind)
            from_outside = frame.function.root and owner.origin.kind != "allocation"
            if owner.symbol in program.functions or owner.symbol in program.declared:
                frame.add(owner.functions, [owner.symbol])
            elif owner.kind == "hidden" or (from_outside and owner.external):
                frame.add(owner.functions, [ANY_FUNCTION])
        for call in self.calls_to[frame]:
            for inner in call.bound:
                for outer in call.outer(inner):
                    frame.add(inner.functions, outer.functions)
            if frame.hidden:
                frame.add(frame.callbacks, call.caller.callbacks)

    def _left_behind(self, frame: Frame) -> set[str]:
        """The functions that may come back through an alias of the memory they were stored in."""
        program = self.program
        names = closure(
            (owner.symbol for owner in frame.stored_away()),
            lambda holder: (name for _, name, _, _ in program.initial_addresses[holder]),
        )
        return {name for name in names if name in program.functions or name in program.declared}

    def _find_callees(self, frame: Frame) -> None:
        for op in frame.function.ops():
            for (pointer,) in op.stated("indirect_call") if op.block.live else ():
                names = {name for owner in frame.targets(pointer) for name in owner.functions}
                for name in names - self.targets[op]:
                    frame.add(self.targets[op], [name])
                    self._call_indirectly(frame, op, name)
        for op in hidden.unbounded(frame):
            for node, words in unknown.borrowed(self.program, op).items():
                lent = frame.targets(node) if "readonly" in words else ()
                names = {name for owner in lent for name in owner.functions}
                frame.add(frame.callbacks, filter(self.program.is_entered, names))
            for name in frame.callbacks:
                self._call(op, name, "callback")
                frame.point_into_hidden(unknown.hub(op))
                frame.add(frame.leaks, [returned_to(op)])
                self.code.flows.compute([returned_to(op)], [unknown.hub(op)])

    def _call_indirectly(self, frame: Frame, op: Op, name: str) -> None:
        """Through a pointer, only the simplest models are applied."""
        program, flows = self.program, self.code.flows
        entered = program.is_entered(name)
        if entered:
            self._call(op, name, "explicit")
        if program.follows(name, "computes", "lanewise") and not program.follows(name, *EFFECTS):
            flows.compute(op.inputs(), op.outputs())
            for source in filter(program.may_address, op.inputs()):
                for target in filter(program.may_address, op.outputs()):
                    frame.track([source])
                    frame.link(source, target, ANYWHERE)
        elif program.is_inactive(name) or program.is_inert(name):
            for node in program.pointers.intersection(op.outputs()):
                flows.refer(op, node, f"memory of {name}", ANYWHERE)
        elif not entered or program.is_custom(name):
            frame.add(frame.opaque, [op])
            unknown.link_hub(program, flows, op)


def _parameters(function: Function) -> Iterable[tuple[int, Node, str]]:
    yield from ((position, node, node) for position, _, node in function.parameters)
    if function.variadic is not None:
        yield function.variadic, function.rest, f"rest{function.name}"


def _name_objects(frame: Frame) -> None:
    for position, node, name in _parameters(frame.function):
        if node in frame.tracked and node not in frame.parameters:
            frame.parameters[node] = frame.adopt(Object(f"*{name}", "parameter", frame, position))
            frame.point(node, [(frame.parameters[node], EXACT)])
    for node, name, at in frame.body.symbols:
        if node in frame.tracked:
            frame.point(node, [(frame.symbol(name), at)])


def _land_accesses(frame: Frame) -> None:
    code = frame.code
    for access in frame.accesses:
        recursive = code.program.is_recursive(access.op)
        for owner, at in frame.pointees[access.base]:
            total = at.plus(access.at)
            far = not total.stride and abs(total.offset) > code.program.bounds["recursion"]
            if recursive and at.offset and far:
                total = code.arithmetic.stepping(access.at.offset, at.offset)
            lost = at.stride or (recursive and at.offset)
            extent = UNBOUNDED if lost else access.extent.plus(at.offset, at.offset)
            if _may_touch(code.program, access, owner):
                frame.touch(access, owner, total, extent)


def _may_touch(program: Program, access: Access, owner: Object) -> bool:
    """Code is no data, and nothing writes a constant."""
    return not owner.fixed or (access.mode == "read" and owner.symbol in program.globals)


def _follow_pointers(frame: Frame, cell: Cell) -> None:
    """Pointers that are written to `cell`, and pointers that are read from it."""
    owner = cell.owner
    for write in cell.writes:
        if write.node in frame.tracked:
            frame.link(write.node, cell)
    frame.add(owner.holds, frame.targets(cell))

    readers = [read.node for read in cell.reads if read.node in frame.tracked]
    if not readers:
        return
    frame.add(frame.viewed, [cell])
    for node in readers:
        frame.link(cell.view, node)
    for written in filter(cell.overlaps, owner.written_cells()):
        frame.link(written, cell.view)
    if owner in frame.open and owner.kind != "hidden" and not cell.inherited:
        cell.inherited = _loaded_from(frame, cell)
        frame.changes += 1
        frame.point(cell.view, [(cell.inherited, EXACT)])
    for place, name, offset, stride in frame.code.program.initial_addresses[owner.symbol]:
        held = place == -1 or cell.in_step_with(Address(place, 0), _WORD)
        if held and not frame.code.program.is_plain_data(name):
            frame.point(cell.view, [(frame.symbol(name), Address(offset, stride))])


def _loaded_from(frame: Frame, cell: Cell) -> Object:
    outer, limit = cell.owner, frame.code.program.bounds["depth"]
    if outer.depth == limit:
        return outer
    offset, stride = cell.at
    if outer.depth + 1 == limit:
        word = "..."
    elif all(map(isfinite, cell.extent)):
        word = f"{int(cell.extent.low / _WORD)}%{stride}"
    else:
        word = "any" if stride <= _WORD else f"{int(offset / _WORD)}%{stride}"
    name = f"{outer.name}[{word}]"
    return frame.adopt(Object(name, "loaded", frame, root=outer.origin, depth=outer.depth + 1))


def allocations_in(outer: Object) -> list[Object]:
    return [inner for inner in outer.holds if inner.kind == "allocation"]


def _find_shared_objects(frame: Frame) -> None:
    external = [owner for owner in frame.objects.values() if owner.external]
    returned = [owner for owner in frame.returned() if owner.kind == "allocation"]
    frame.add(frame.open, closure(external, allocations_in))
    frame.add(frame.shared, closure(external + returned, allocations_in))
