"""A call binds its callee's objects to the caller's, and repeats the callee's accesses on those."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from pydatalog_ir.imperative.objects import Cell, Object, Span, Target
from pydatalog_ir.imperative.points_to import PointsTo
from pydatalog_ir.imperative.worklist import Growing


def binding(op: int, object: Object) -> str:
    """The node that points to what the callee's `object` is, in the call `op`."""
    return f"{op}:{object}"


class Calls:
    def __init__(self, pointers: PointsTo) -> None:
        self.pointers, self.given, work = pointers, pointers.given, pointers.work
        self.graph: Growing[tuple[int, str]] = Growing(work)
        """Each call that can run, with each function that it may enter."""
        self.indirect: Growing[tuple[int, str]] = Growing(work)
        """Each indirect call, with each name that it may go to."""
        self.bindings: Growing[tuple[int, Object]] = Growing(work)
        self.arguments: dict[tuple[int, str], Growing[str]] = defaultdict(lambda: Growing(work))
        """By call and parameter, the caller's nodes."""
        self.outcomes: set[tuple[int, str, str]] = set()
        """The call, the callee's result port, and the caller's node."""
        self.passes_in: list[tuple[int, Cell, str]] = []
        """The call, the callee's cell, and the caller's node for what that holds."""
        self.passes_out: list[tuple[int, Cell, str]] = []

        self.graph.each(lambda call: self._enter(*call))
        self.indirect.each(lambda call: self._go_to(*call))
        self.bindings.each(lambda bound: self._bind(*bound))
        pointers.new_objects.each(self._name_functions)
        for op, callee in self.given["direct_call"]:
            if self.given.can_run(op):
                self._call(op, callee)
        for op, node in self.given["function_pointer"]:
            pointers.track(node)
            pointers.targets[node].each(partial(self._call_through, op))

    def _call(self, op: int, callee: str) -> None:
        """`op` calls `callee` with its own operands."""
        given = self.given
        self.graph.add((op, callee))
        for position, lane, node in given.rows("actual", op):
            rest = [port for first, port in given.rows("rest_port", callee) if position >= first]
            for port in given.values("parameter", callee, position, lane) + rest:
                self.arguments[op, port].add(node)
        for position, lane, node in given.rows("actual_result", op):
            for at in ((position, lane), (-1, 0)):
                for port in given.values("result_port", callee, *at):
                    self.give_back(op, port, node)

    def give_back(self, op: int, port: str, node: str) -> None:
        self.outcomes.add((op, port, node))
        if not self.given.has("accessor_result", node):
            translate = partial(self._translate, op, node, True)
            self.pointers.tracked[node].then(self.pointers.targets[port].each, translate)

    def _translate(self, op: int, node: str, getter: bool, target: Target) -> None:
        """The caller's `node` gets a pointer that the callee returns or stores."""
        object, offset, stride = target
        object.exported.then(self.pointers.shift, binding(op, object), node, offset, stride, getter)
        object.exported.then(self.pointers.track, node)

    def _enter(self, op: int, callee: str) -> None:
        for *_, node in self.given.rows("actual", op):
            if self.given.has("may_address", node):
                self.pointers.track(node)
        self.pointers.function(callee).exported.each(lambda each: self.bindings.add((op, each)))

    def _bind(self, op: int, object: Object) -> None:
        pointers, caller, bound = self.pointers, self.given.home[op], binding(op, object)
        if object.kind == "parameter":
            self.arguments[op, object.port].each(partial(pointers.include, bound))
        elif object.kind == "global":
            pointers.targets[bound].add(Target(pointers.global_object(caller, object.symbol)))
        elif object.kind == "allocation":
            node, a, b = object.allocation
            outer = pointers.object(f"new {node} {op} {a} {b}", caller, "allocation")
            outer.allocation = (node, op, a)
            pointers.targets[bound].add(Target(outer))
        pointers.targets[bound].each(lambda target: target.object.may_be.each(object.may_be.add))
        object.open.then(object.read.each, partial(self._read, op))
        object.shared.then(object.written.each, partial(self._write, op))

    def _read(self, op: int, cell: Cell) -> None:
        node = f"{op}<{cell.name}"
        self.passes_in.append((op, cell, node))
        self._repeat(op, "read", cell, node)
        self._repeat_extras(op, cell)

        def bind_loaded(object: Object) -> None:
            self.pointers.track(node)
            self.pointers.include(binding(op, object), node)

        self.pointers.loaded[cell].each(bind_loaded)

    def _write(self, op: int, cell: Cell) -> None:
        if cell.object.is_published(self.given):
            node = f"{op}>{cell.name}"
            self.passes_out.append((op, cell, node))
            self._repeat(op, "overwrite", cell, node)
            self._repeat_extras(op, cell)
            self.pointers.targets[cell.name].each(partial(self._translate, op, node, False))

    def _repeat_extras(self, op: int, cell: Cell) -> None:
        for mode, node in self.given.rows("extra_access", op, cell.name):
            self._repeat(op, mode, cell, node)

    def _repeat(self, op: int, mode: str, cell: Cell, node: str) -> None:
        """The callee's access becomes the call's. An argument's interval is added to it."""
        given, (offset, step, size, low, high) = self.given, cell.span
        bounded = given.values("bounded_argument", op, cell.object.name)
        if not bounded:
            self.pointers.access(op, mode, binding(op, cell.object), cell.span, node)
        for argument in bounded:
            for base, start, stride in given.rows("address", argument):
                for first, last in given.rows("interval", argument, base):
                    joined, _ = given.join(stride, step)
                    span = Span(start + offset, joined, size, first + low, last + high)
                    self.pointers.access(op, mode, base, span, node)

    # Function pointers

    def _name_functions(self, object: Object) -> None:
        given, function = self.given, object.function
        if given.is_function(object.symbol):
            object.may_be.add(object.symbol)
        if function.name not in given.roots or not given["function_pointer"]:
            return
        if object.external and object.origin.kind != "allocation":
            object.may_be.add("?")

        def find_again(name: str) -> None:
            for _, target, *_ in given.rows("initial_address", name):
                function.left_behind.add(target)
            if given.is_function(name):
                object.may_be.add(name)

        if object.kind == "loaded":
            function.left_behind.each(find_again)

    def _call_through(self, op: int, target: Target) -> None:
        target.object.may_be.each(lambda name: self.indirect.add((op, name)))

    def _go_to(self, op: int, name: str) -> None:
        given, pointers = self.given, self.pointers
        if given.has("function", name):
            self._call(op, name)
        for *_, result in given.rows("actual_result", op):
            if given.has("simple", name, "inert") and given.has("pointer", result):
                pointers.tracked[result].then(self._own_memory, op, name, result)
            if given.has("simple", name, "computes") and given.has("may_address", result):
                for *_, argument in given.rows("actual", op):
                    if given.has("may_address", argument):
                        pointers.track(argument)
                        pointers.shift(argument, result, 0, 1, False)

    def _own_memory(self, op: int, name: str, result: str) -> None:
        object = self.pointers.global_object(self.given.home[op], f"memory of {name}")
        self.pointers.targets[result].add(Target(object, 0, 1))
