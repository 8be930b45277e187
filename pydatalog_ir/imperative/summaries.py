"""The finished graph of derivatives: each call has an edge for each path through its callee."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative.calls import Call
from pydatalog_ir.imperative.effects import derivatives_of
from pydatalog_ir.imperative.ir import Node
from pydatalog_ir.imperative.objects import Frame, Object
from pydatalog_ir.imperative.order import CellPort
from pydatalog_ir.imperative.points_to import Memory

Feed = tuple[Node, Object]
"""The derivative of the node can get into a write that concerns the object."""


def _inputs(call: Call) -> Iterator[tuple[Node, Node]]:
    """A node of the caller, and the port of the callee that gets it."""
    yield from call.arguments()
    for cell in call.cells_in:
        if cell.owner.external:
            yield call.before(cell), CellPort("in", cell)


def _outputs(call: Call) -> Iterator[tuple[Node, Node]]:
    """A port of the callee, and the node of the caller that gets it."""
    yield from call.outcomes()
    yield from ((CellPort("out", cell), call.after(cell)) for cell in call.cells_out)


def _output_ports(frame: Frame) -> list[Node]:
    cells = [cell for owner in frame.shared for cell in frame.published(owner)]
    return frame.body.result_ports() + [CellPort("out", cell) for cell in cells]


class Derivatives:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.graph = memory.code.flows.derivative
        self.entering = Graph[Node]()
        """From a caller's node to a callee's port."""
        self.leaving = Graph[Node]()
        """From a callee's port to a caller's node."""
        self._entries: defaultdict[Node, list[tuple[Call, Node]]] = defaultdict(list)
        self._exits: defaultdict[tuple[Call, Node], list[Node]] = defaultdict(list)
        for call in memory.all_calls():
            for node, port in _inputs(call):
                self.entering.add(node, port)
                self._entries[port].append((call, node))
            for port, node in _outputs(call):
                self.leaving.add(port, node)
                self._exits[call, port].append(node)
            if call.op.stated("inner_site"):
                self.graph.connect(map(call.after, call.cells_out), [derivatives_of(call.op)])

        ports = []
        for frame in memory.frames.values():
            calls, outputs = memory.calls_to[frame], _output_ports(frame)
            if len(outputs) > memory.program.bounds["outputs"]:
                self._merge(frame, calls)
            elif calls:
                ports += outputs
        self._summarize(ports)

    def _merge(self, frame: Frame, calls: list[Call]) -> None:
        """A function with too many outputs has no summary: its calls are linked to its body."""
        if len(calls) > 1:
            self.memory.program.past_bounds.add((frame.function.name, "outputs"))
        for call in calls:
            for source, target in (*_inputs(call), *_outputs(call)):
                self.graph.add(source, target)

    def _summarize(self, ports: list[Node]) -> None:
        """Searches back from each output. An input that is met gives each call an edge."""
        reached: defaultdict[Node, set[Node]] = defaultdict(set)
        work = [(port, port) for port in ports]
        while work:
            node, port = work.pop()
            if port in reached[node]:
                continue
            reached[node].add(port)
            work += ((source, port) for source in self.graph.before[node])
            for call, source in self._entries[node]:
                for target in self._exits.get((call, port), ()):
                    self.graph.add(source, target)
                    work += ((source, later) for later in reached[target])

    def varied(self, inputs: Iterable[Node]) -> set[Node]:
        """Where derivatives get from `inputs`, callees included."""
        return closure(inputs, lambda node: self.graph.after[node] | self.entering.after[node])

    def useful(self, outputs: Iterable[Node]) -> set[Node]:
        """From where derivatives get to `outputs`, callees included."""
        return closure(outputs, lambda node: self.graph.before[node] | self.leaving.before[node])

    def feeding(self, writes: Iterable[Feed]) -> dict[Node, set[Object]]:
        """Follows `writes` back. On the way out of a callee, its object becomes the caller's."""

        def earlier(feed: Feed) -> Iterator[Feed]:
            node, owner = feed
            yield from ((source, owner) for source in self.graph.before[node])
            for call, source in self._entries[node]:
                yield from ((source, outer) for outer in call.outer(owner))

        fed = defaultdict(set)
        for node, owner in closure(writes, earlier):
            fed[node].add(owner)
        return dict(fed)
