"""Writes that are sure to replace a cell, and where a cell may still hold what it did on entry."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.graphs import closure
from pydatalog_ir.imperative.addresses import REST
from pydatalog_ir.imperative.aliasing import Aliasing
from pydatalog_ir.imperative.calls import Call
from pydatalog_ir.imperative.control import catching_calls
from pydatalog_ir.imperative.ir import Node, Op
from pydatalog_ir.imperative.objects import Cell, Frame, Object, Touch
from pydatalog_ir.imperative.reaching import Track
from pydatalog_ir.imperative.values import can_order


class Overwrites:
    def __init__(self, aliasing: Aliasing) -> None:
        self.aliasing = aliasing
        self.memory = memory = aliasing.memory
        self.program = program = memory.program
        frames = memory.frames.values()
        self.in_order = {
            frame: can_order(program, frame.function, sum(bool(c.writes) for c in frame.cells()))
            for frame in frames
        }
        self.interrupted = closure(
            (callee for frame in frames for callee in self._cut_short(frame)),
            lambda frame: (call.callee for call in memory.calls_from[frame]),
        )
        """They may be left halfway, by an exception that is caught or by a long jump."""

        self._unique = aliasing.singular - closure(self._deeply_copied(), self._copied_with)
        """Each is one piece of memory, and no copy of it goes by its name."""
        self._stores: defaultdict[Cell, set[Op]] = defaultdict(set)
        self._calls: defaultdict[Cell, list[tuple[Op, Cell]]] = defaultdict(list)
        """The calls that replace a cell, each provided that its callee replaces one of its own."""
        for frame in frames:
            self._find_sure_writes(frame)

        self._replaceable = {cell for cell in (*self._stores, *self._calls) if cell.owner.external}
        self._surviving: set[Cell] = set()
        waiting = defaultdict(set)
        for cell in self._replaceable:
            for _, inner in self._calls[cell]:
                waiting[inner].add(cell)
        work = set(self._replaceable)
        while work:
            cell = work.pop()
            if cell not in self._surviving and self.intact(cell, self._last_ops(cell.owner.frame)):
                self._surviving.add(cell)
                work |= waiting[cell]

    def replacing(self, cell: Cell) -> set[Op]:
        """The ops that are sure to replace `cell`."""
        calls = {op for op, inner in self._calls[cell] if not self._survives(inner)}
        return self._stores[cell] | calls

    def intact(self, cell: Cell, ops: set[Op]) -> set[Node]:
        """Those of `ops` before which `cell` may still hold what it did on entry."""
        if cell not in self._replaceable:
            return set(ops)
        frame = cell.owner.frame
        passing = {op for op, inner in self._calls[cell] if self._survives(inner)}
        track = Track(kills=self.replacing(cell) - passing)
        track.definitions[frame.function.blocks[0].ops[0]].add(cell)
        track.uses.update((op, {op}) for op in ops)
        return {op for _, op in track.links(in_order=self.in_order[frame])}

    def _survives(self, cell: Cell) -> bool:
        """Whether what `cell` held on entry may still be there when its function returns."""
        return cell in self._surviving or cell not in self._replaceable

    def _last_ops(self, frame: Frame) -> set[Op]:
        function = frame.function
        exits = {op for op in function.exits if op.block.live}
        return exits.union(filter(self.program.is_unmodelled, function.falls_off))

    def _cut_short(self, frame: Frame) -> Iterator[Frame]:
        catching = catching_calls(self.program, frame.function)
        for call in self.memory.calls_from[frame]:
            if frame.function.unordered or call.op in catching or "callback" in call.ways:
                yield call.callee

    def _deeply_copied(self) -> Iterator[Object]:
        for op in self.program.ops.values():
            fresh = ("**arg0",) in self.program.models.lines("allocates", op.name)
            if fresh and self.program.follows(op.name, "allocates"):
                yield from self.memory.frames[op.function].targets(("from", op, "**arg1"))

    def _copied_with(self, owner: Object) -> set[Object]:
        return owner.contents() | self.memory.bindings.before[owner]

    def _find_sure_writes(self, frame: Frame) -> None:
        targets: defaultdict[Touch, list[Cell]] = defaultdict(list)
        for cell in frame.cells():
            for write in cell.writes:
                if write.mode == "overwrite" and write.op.block.fork is None:
                    targets[write].append(cell)
        inner_cells = {
            call.after(cell): cell
            for call in filter(self._is_certain, self.memory.calls_from[frame])
            for cell in call.cells_out
            if cell.owner in self.aliasing.singular and cell.owner.external
        }
        for (op, _, node), (target, *others) in targets.items():
            if others or target.size >= REST or target.owner not in self._unique:
                continue
            for cell in filter(target.covers, target.owner.cells.values()):
                if op not in self.memory.calls:
                    self._stores[cell].add(op)
                elif node in inner_cells:
                    self._calls[cell].append((op, inner_cells[node]))

    def _is_certain(self, call: Call) -> bool:
        """Whether the op runs this callee, once and to its end, and does nothing else."""
        memory, op = self.memory, call.op
        return (
            len(memory.calls[op]) == 1
            and all(map(self.program.is_entered, memory.targets[op]))
            and op not in call.caller.opaque
            and not memory.runs_in_any_order(op)
            and call.callee not in self.interrupted
        )
