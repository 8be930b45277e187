"""Where a derivative can go: the flow graph, and each function's summary of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.imperative.aliasing import Memory, Reads
from pydatalog_ir.imperative.objects import Object


def entry_ports(object: Object) -> list[str]:
    """The nodes for what the cells of `object` hold when its function is entered."""
    return [f"in {cell.name}" for cell in object.read if object.external]


class Flow:
    def __init__(self, memory: Memory) -> None:
        self.memory, self.given, calls = memory, memory.given, memory.calls
        self.edges: Graph[str] = Graph()
        """One step, within one function."""
        self.through_calls: Graph[str] = Graph()
        """Into a call, and out of the same call."""
        self.enters = [(*key, node) for key, nodes in calls.arguments.items() for node in nodes]
        """The call, the callee's port, and the caller's node."""
        self.enters += [
            (op, f"in {cell.name}", node)
            for op, cell, node in calls.passes_in
            if cell.object.external
        ]
        self.emerges = [*calls.outcomes]
        self.emerges += [(op, f"out {cell.name}", node) for op, cell, node in calls.passes_out]
        self._into_callees: Graph[str] = Graph()
        self._out_of_callees: Graph[str] = Graph()
        for _, port, node in self.enters:
            self._into_callees.add(node, port)
        for _, port, node in self.emerges:
            self._out_of_callees.add(port, node)

        for source, target in self._value_edges():
            self.edges.add(source, target)
        for source, target in self._memory_edges():
            self.edges.add(source, target)
        self._summarize()

    def exit_ports(self, object: Object) -> list[str]:
        """The nodes for what its function has written to `object` when it ends."""
        return [f"out {cell.name}" for cell in object.written if object.is_published(self.given)]

    def _value_edges(self) -> Iterator[tuple[str, str]]:
        given, calls, unknown = self.given, self.memory.calls, self.memory.unknown
        for relation in ("copied", "moved", "computed"):
            yield from given[relation]
        for op in unknown.ops:
            yield from ((node, f"?{op}") for node in given.values("given", op))
            yield from ((f"?{op}", node) for node in given.values("taken", op))
        yield from ((f"?{op}<", f"?{op}") for op in unknown.calling_back)
        for op, name in calls.indirect:
            if given.has("simple", name, "computes"):
                for *_, result in given.rows("actual_result", op):
                    yield from ((argument, result) for *_, argument in given.rows("actual", op))
        for op, _, node in calls.passes_out:
            yield from ((node, derivatives) for derivatives in given.values("differentiates", op))

    def _memory_edges(self) -> Iterator[tuple[str, str]]:
        """A cell is its own only version, unless a layer has given it others."""
        given, reads = self.given, Reads(self.memory)

        def versions(hook: str, *key: int | str) -> list[str]:
            cell = str(key[-1])
            return given.values(hook, *key) + [cell] * (not given.has("ordered", cell))

        yield from given["lives_on"]
        yield from reads.gathered
        gathered = {cell for cell, _ in reads.gathered}
        for op, mode, node, cell in self.memory.touches:
            if mode == "read":  # The load rule
                for source in reads.sources[cell]:
                    yield from (
                        (version, node) for version in versions("version_before", op, source)
                    )
                if cell.object.external and not given.has("replaced_before", op, cell.name):
                    yield f"in {cell.name}", node
                continue
            # The store rule
            yield from ((node, version) for version in versions("version_after", op, cell.name))
            if cell.name in gathered:
                yield node, cell.name
            if (pool := reads.pools.get(cell.object)) and not given.has("ordered", pool):
                yield node, pool
            if cell.object.is_published(given):
                for version in versions("final_version", cell.name):
                    yield version, f"out {cell.name}"

    def _summarize(self) -> None:
        """Searches back from each output. An input that is found gives each call an edge."""
        memory, outputs, wide_calls = self.memory, {}, set()
        for op, callee in memory.calls.graph:
            if callee not in outputs:
                ports = {port for *_, port in self.given.rows("result_port", callee)}
                outputs[callee] = ports.union(
                    *map(self.exit_ports, memory.function(callee).objects)
                )
            if len(outputs[callee]) > self.given.bound["outputs"]:
                wide_calls.add(op)
        inputs, results = defaultdict(list), defaultdict(list)
        for op, port, node in self.enters:
            inputs[port].append((op, node))
            if op in wide_calls:
                self.edges.add(node, port)
        for op, port, node in self.emerges:
            results[op, port].append(node)
            if op in wide_calls:
                self.edges.add(port, node)

        reached: dict[str, set[str]] = defaultdict(set)
        narrow = (ports for ports in outputs.values() if len(ports) <= self.given.bound["outputs"])
        work = [(port, port) for ports in narrow for port in ports]
        while work:
            node, output = work.pop()
            if output not in reached[node]:
                reached[node].add(output)
                work += [(source, output) for source in self.sources(node)]
                for op, argument in inputs[node]:
                    for result in results[op, output]:
                        self.through_calls.add(argument, result)
                        work += [(argument, further) for further in reached[result]]

    def sources(self, node: str) -> set[str]:
        return self.edges.before[node] | self.through_calls.before[node]

    def forward(self, start: Iterable[str], *, descend: bool = False) -> set[str]:
        """All that `start` can reach. With `descend`, also the nodes within callees."""
        graphs = [self.edges, self.through_calls, *[self._into_callees] * descend]
        return closure(start, lambda node: (to for graph in graphs for to in graph.after[node]))

    def backward(self, start: Iterable[str], *, descend: bool = False) -> set[str]:
        graphs = [self.edges, self.through_calls, *[self._out_of_callees] * descend]
        return closure(start, lambda node: (to for graph in graphs for to in graph.before[node]))
