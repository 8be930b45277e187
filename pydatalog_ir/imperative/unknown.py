"""Unknown code may move all that it can reach. It shares one memory, which holds what escaped."""

from __future__ import annotations

from functools import partial

from pydatalog_ir.imperative.calls import Calls, binding
from pydatalog_ir.imperative.objects import Cell, Object, Span, Target
from pydatalog_ir.imperative.worklist import Growing


class Unknown:
    def __init__(self, calls: Calls) -> None:
        self.calls, self.pointers, self.given = calls, calls.pointers, calls.given
        self.ops: Growing[int] = Growing(self.pointers.work)
        """The ops that run unknown code. All that one touches passes through its node, "?op"."""
        self.calling_back: set[int] = set()
        """Those that get a result from a callback."""
        self.within_reach: set[tuple[Object, Object]] = set()
        """An access to the first, an unknown memory, may be one to the second."""

        self.ops.each(self._run)
        calls.indirect.each(lambda call: self._go_to(*call))
        calls.graph.each(lambda call: self._pass_callbacks(*call))
        calls.bindings.each(lambda bound: self._bind(*bound))
        self.pointers.new_objects.each(self._watch)
        self.pointers.viewed.each(self._view)
        for (op,) in self.given["runs_unknown"]:
            self.ops.add(op)
        for function, node in self.given["leaks"]:
            self._wild(function, f"?{function}")
            self._escape(node)
        for op, node in self.given["unknown_address"]:
            self.pointers.tracked[node].then(self._wild, self.given.home[op], node)

    def _wild(self, function: str, node: str) -> None:
        """`node` points into the unknown memory."""
        object = self.pointers.object(f"unknown in {function}", function, "unknown")
        object.function.unknown.add(object)
        object.escaped.set()
        self.pointers.targets[node].add(Target(object, 0, 1))

    def _escape(self, node: str) -> None:
        self.pointers.track(node)
        self.pointers.targets[node].each(lambda target: target.object.escaped.set())

    def _go_to(self, op: int, name: str) -> None:
        if not self.given.has("transparent", name):
            self.ops.add(op)

    def _run(self, op: int) -> None:
        given, pointers, function = self.given, self.pointers, self.given.home[op]
        if not given.has("unconfined", op, "read"):
            return
        anywhere = Span(0, 1, 1, -given.infinity, given.infinity)
        self._wild(function, f"?{function}")
        for mode in given.values("unconfined", op):
            pointers.access(op, mode, f"?{function}", anywhere, f"?{op}")
        for node in given.values("taken", op):
            pointers.tracked[node].then(self._wild, function, node)
        for node in given.values("captured", op):
            self._escape(node)
        for name in given.values("mentions", op):
            pointers.global_object(function, name).escaped.set()
        callbacks = pointers.function(function).callbacks
        for node in given.values("lent", op):
            pointers.targets[node].each(lambda target: target.object.may_be.each(callbacks.add))
        callbacks.each(partial(self._call_back, op))

    def _call_back(self, op: int, callee: str) -> None:
        given, calls = self.given, self.calls
        if not given.has("function", callee):
            return
        calls.graph.add((op, callee))
        self._wild(given.home[op], f"?{op}")
        for *_, port in given.rows("parameter", callee) + given.rows("rest_port", callee):
            calls.arguments[op, port].add(f"?{op}")
        for *_, port in given.rows("result_port", callee):
            self.calling_back.add(op)
            calls.give_back(op, port, f"?{op}<")
            self._escape(f"?{op}<")

    def _pass_callbacks(self, op: int, name: str) -> None:
        caller, callee = map(self.pointers.function, (self.given.home[op], name))
        callee.unknown.each(lambda _: caller.callbacks.each(callee.callbacks.add))

    def _bind(self, op: int, object: Object) -> None:
        if object.kind == "unknown":
            self._wild(self.given.home[op], binding(op, object))
        object.escaped.then(self._escape, binding(op, object))

    def _watch(self, object: Object) -> None:
        object.escaped.then(self._spread, object)
        words = self.given.values("property", object.symbol)
        visible = not object.fixed and ("visible" in words or "used by callbacks" in words)
        if visible or object.symbol == "thrown":
            object.function.unknown.each(lambda _: object.escaped.set())

    def _spread(self, object: Object) -> None:
        """All that an escaped object leads to has escaped."""
        function = object.function
        object.holds.each(lambda inner: inner.escaped.set())
        object.held.each(lambda inner: inner.escaped.set())
        for _, name, *_ in self.given.rows("initial_address", object.symbol):
            self.pointers.global_object(function.name, name).escaped.set()
        function.callbacks.add(object.symbol)
        function.unknown.each(lambda unknown: unknown.holds.add(object))
        object.open.then(function.unknown.each, partial(self._reach, object))

    def _reach(self, object: Object, unknown: Object) -> None:
        self.within_reach.add((unknown, object))
        object.holds.add(unknown)

    def _view(self, cell: Cell) -> None:
        object = cell.object
        wild = partial(self._wild, object.function.name, f"{cell.name}?")
        object.escaped.then(object.open.then, wild)
        words = self.given.values("property", object.symbol)
        if "constant" in words and "defined" not in words:
            wild()
