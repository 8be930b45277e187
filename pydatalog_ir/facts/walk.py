"""Walks the blocks and ops of one function."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import cast

from xdsl.ir import Region

from pydatalog_ir.errors import Malformed
from pydatalog_ir.facts import calls, memory, values
from pydatalog_ir.facts.body import Body, Nodes
from pydatalog_ir.facts.cycles import cyclic_blocks
from pydatalog_ir.facts.symbols import Symbols
from pydatalog_ir.ir import Op, OpBlock, Value, layout_of
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.mlir.attributes import text_op

_HANDLERS = {**memory.HANDLERS, **calls.HANDLERS, **values.HANDLERS}
_TERMINATOR = re.compile(r".*[._](?:yield|return|terminator)|scf\.condition")


class Walk(Body):
    """An op with regions ends a block, and has one of its own."""

    _results: list[Layout]

    def _new_block(self, parent: int | None) -> int:
        blocks = self.facts.relations["block"]
        number = len(blocks)
        blocks.append((number, self.name))
        if parent is not None:
            self.add("nested", number, parent)
        return number

    def _enter(self, parameters: list[Nodes]) -> int:
        entry = self._new_block(None)
        self.add("function", self.name, self.new_op(self.function, "entry", entry))
        self.list_values("parameter", self.name, parameters)
        return entry

    def extract(self) -> None:
        function = self.function
        arguments: list[Value] = list(next(function.blocks()).args)
        if function.form.defines is None:
            site = self.symbols.site_ops[id(function)]
            self._results = [slot.type for slot in site.rets]
            captured = calls.captured_values(function)
            values.captured_literals(self, captured)
            arguments += captured
        else:
            declared = self.symbols.signature(function)
            self._results = declared.results
            # A kernel's own buffers follow its arguments.
            given = arguments[: len(declared.arguments) if function.name == "gpu.func" else None]
            with self.module.blaming(function):
                self.require_match(given, declared.arguments, "arguments of this function")
            if declared.variadic:
                self.add("variadic", self.name, len(arguments))
        entry = self._enter([self.nodes(argument) for argument in arguments])
        self._region(function.regions[0], entry, None, 0)

    def extract_wrapper(self, callees: list[str]) -> None:
        """A body that only calls one of `callees`, which have the function's type."""
        declared, stem = self.symbols.signature(self.function), f"w{len(self.facts.ops)}"
        given = [self.new_nodes(f"{stem}a{n}", t) for n, t in enumerate(declared.arguments)]
        block = entry = self._enter(given)
        choice = self.new_op(self.function, "cf.switch", entry) if callees[1:] else None
        for index, callee in enumerate(callees):
            if choice is not None:
                self.add("successor", choice, index, block := self._new_block(None))
            call = self.new_op(own := self.facts.symbols[callee], callee, block)
            taken = [self.new_nodes(f"w{call}r{n}", t) for n, t in enumerate(declared.results)]
            self.list_values("operand", call, given)
            self.list_values("result", call, taken)
            self._return(own, block, taken)

    def extract_world(
        self, entries: Iterable[tuple[str, bool]], sites: Iterable[tuple[int, str]]
    ) -> None:
        """Unknown code that calls each entry with anything: once, or any number of times.

        It also holds the `sites` whose own callers are not followed.
        """
        block, stem = self._enter([]), f"w{len(self.facts.ops)}"
        outside, taken = self.new_op(self.function, "outside", block), []
        self.add("world", self.name)
        self.add("untyped", stem)
        self.list_values("result", outside, [(stem,)])
        roles: list[tuple[str, tuple[object, ...]]] = [
            (name, ("start_up",) * once) for name, once in entries
        ]
        roles += [
            (name, (kind, site)) for site, name in sites for kind in ("primal_call", "shadow_call")
        ]
        for name, role in roles:
            call, function = self.new_op(self.function, name, block), self.facts.symbols[name]
            rows = [row for row in self.facts.relations["parameter"] if row[0] == name]
            self.facts.relations["operand"] += [(call, i, lane, stem) for _, i, lane, _ in rows]
            if is_function(function.name):
                declared = self.symbols.signature(function)
                results = [
                    self.new_nodes(f"w{call}r{n}", t) for n, t in enumerate(declared.results)
                ]
                self.list_values("result", call, results)
                taken += results
                if declared.variadic:
                    self.add("operand", call, len(declared.arguments), 0, stem)
            if role:
                self.add(str(role[0]), *role[1:], call)
        self.list_values("operand", outside, taken)

    def _return(self, op: Op, block: int, returned: Iterable[Nodes]) -> None:
        number = self.new_op(op, "exit", block)
        self.add("exit", self.name, number)
        self.list_values("returned", number, returned)

    def _region(self, region: Region, entry: int, parent: int | None, index: int) -> None:
        blocks = cast("list[OpBlock]", list(region.blocks))
        numbers = {id(b): self._new_block(parent) if n else entry for n, b in enumerate(blocks)}
        looping = cyclic_blocks(blocks) if len(blocks) > 1 else set()
        for block in blocks:
            first = numbers[id(block)]
            pieces = self._block(block, first, parent, index, numbers)
            if id(block) in looping:
                self.facts.relations["cyclic"].extend((piece,) for piece in pieces)
        if not blocks:
            self.add("region_exit", parent, index, entry)

    def _block(
        self,
        block: OpBlock,
        current: int,
        parent: int | None,
        index: int,
        numbers: dict[int, int],
    ) -> list[int]:
        """Emit a block's ops. Returns the pieces that ops with regions cut it into."""
        pieces, ops, number = [current], block.op_list(), -1
        end = ops[-1] if ops else None
        if end is not None and _ends_region(end):
            ops.pop()
        else:
            end = None
        op, numbered, rows = self.function, self.facts.ops, self.facts.relations["op"]
        try:
            for op in ops:
                if op.regions and _has_own_regions(op, self.symbols):
                    number = self._region_op(op, pieces, parent)
                    current = pieces[-1]
                    continue
                number, name = len(numbered), op.name
                numbered.append(op)
                self.block = current
                name = _HANDLERS.get(name, values.plain)(self, op, number) or name
                rows.append((number, name, current))
            if end is None and ops and op.successors:
                self._branch(op, number, numbers)
            else:
                op = end or op
                self._leave(end, number, current, parent, index)
        except Malformed as fault:
            raise self.module.error(op, fault.message, fault.help) from None
        return pieces

    def _leave(self, end: Op | None, last: int, block: int, parent: int | None, index: int) -> None:
        if parent is not None:
            self.add("region_exit", parent, index, block)
            if end is not None and end.operands:
                self.ports("yielded", (block, parent), f"yield{index}", end.operands)
            elif last >= 0:
                self.add("last_op", parent, last)
        elif end is not None:
            self.require_match(end.operands, self._results, "results of this function")
            self._return(end, block, map(self.nodes, end.operands))
        elif last < 0 or self.facts.ops[last].results:
            raise Malformed("this block does not end in a return or a branch")
        else:
            self.add("falls_off", self.name, last)

    def ports(
        self, relation: str, owner: tuple[int, ...], place: str, given: Iterable[Value]
    ) -> None:
        rows, listed = self.facts.relations[relation], list(given)
        for position, value in enumerate(listed):
            for lane, node in enumerate(self.nodes(value)):
                rows.append((*owner, place, position, len(listed) - position, lane, node))

    def _region_op(self, op: Op, pieces: list[int], parent: int | None) -> int:
        header = self._new_block(parent)
        number = self.new_op(op, op.name, header)
        _HANDLERS.get(op.name, values.plain)(self, op, number)
        self.ports("port", (number,), "operands", op.operands)
        self.ports("port", (number,), "results", op.results)
        regions = list(op.regions)
        if op.name in ("scf.if", "affine.if") and len(regions) == 1:
            regions.append(Region())
        if op.name == "scf.index_switch" and not text_op(op).form.generic:
            regions.insert(0, regions.pop())
        for index, region in enumerate(regions):
            entry = self._new_block(number)
            self.add("region", number, index, entry)
            if region.first_block is not None:
                self.ports("port", (number,), f"args{index}", region.first_block.args)
            self._region(region, entry, number, index)
        after = self._new_block(parent)
        self.add("between", number, pieces[-1], after)
        pieces += [header, after]
        return number

    def _branch(self, op: Op, number: int, numbers: dict[int, int]) -> None:
        """The operands that a branch forwards are its last ones, successor by successor."""
        operands, targets = [*op.operands], [*op.successors]
        start = len(operands) - sum([len(target.args) for target in targets])
        for index, target in enumerate(targets):
            self.add("successor", number, index, numbers[id(target)])
            arguments = target.args
            count = op.form.forwarded[index] if op.form.forwarded else len(arguments)
            if not (count or arguments):
                continue
            given = operands[max(start, 0) : max(start, 0) + count]
            start += count
            self.require_match(given, [*map(layout_of, arguments)], "arguments of the next block")
            for value, argument in zip(given, arguments, strict=True):
                for source, node in zip(self.nodes(value), self.nodes(argument), strict=False):
                    self.add("passed", number, index, source, node)


def _ends_region(op: Op) -> bool:
    if op.regions or op.results or op.successors:
        return False
    return op.name == "scf.reduce" or bool(_TERMINATOR.fullmatch(op.name))


def _has_own_regions(op: Op, symbols: Symbols) -> bool:
    """A site's region is a function of its own, and a named linalg op's only repeats its name."""
    if op.name in ("linalg.map", "linalg.reduce"):
        return not _has_short_form(op)
    implied = op.name.startswith("linalg.") and op.name != "linalg.generic"
    return not implied and id(op) not in symbols.site_ops


def _has_short_form(op: Op) -> bool:
    """The body only applies arithmetic to its arguments, as in `linalg.map { arith.addf }`."""
    block = next(op.blocks(), None)
    ops = block.op_list() if block else []
    if len(ops) != 2 or not ops[0].name.startswith(values.ARITHMETIC):
        return False
    applied, end = ops
    inputs = len(op.operands) - (op.name == "linalg.map")
    used = {id(value) for value in applied.operands}
    expected = {id(value) for value in block.args[:inputs]} if block else set()
    return used == expected and list(end.operands) == list(applied.results)
