"""Rewrites a module that was read from text, and gives that text with only the sites changed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count

from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from pydatalog_ir.edits import Edit, apply
from pydatalog_ir.ir import Module, layout_of
from pydatalog_ir.ir.ops import op_class
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.attributes import TextOp, text_op
from pydatalog_ir.mlir.calls import CallEditor, symbol
from pydatalog_ir.mlir.names import RESULT_GROUP, result_names
from pydatalog_ir.mlir.scanner import RESULTS
from pydatalog_ir.mlir.sites import ACTIVITY
from pydatalog_ir.mlir.windows import Window, line_break
from pydatalog_ir.mlir.zeros import zero_of
from pydatalog_ir.rewriter.calls import rewrite_call
from pydatalog_ir.rewriter.change import Change
from pydatalog_ir.rewriter.pattern import DemoteSite, Demotion
from pydatalog_ir.sites.model import Slot

_DEFINITION = re.compile(rf"({RESULTS})\s*=\s*")
_USE = re.compile(rf"{syntax.STRING}|({syntax.VALUE})")


def rewritten(module: Module, changes: Sequence[Change]) -> str:
    """The text after `changes`. The IR changes too, so it is used up."""
    editor, demotions = CallEditor(module), []
    for before, after, copy in changes:
        function = editor.write_copy(copy) if copy else None
        if before.call:
            rewrite_call(before, after, module, editor.writer(before), function)
        else:
            demotions.append(Demotion(before, after, function))
    pattern = _Splice(module, demotions)
    for demotion in demotions:
        pattern.match_and_rewrite(demotion.before.op, PatternRewriter(demotion.before.op))
    return apply(module.source.text, [*editor.edits, *pattern.edits, *pattern.renamed_uses()])


class _Splice(DemoteSite):
    """Notes the change to the text that goes with each op it makes."""

    def __init__(self, module: Module, demotions: Sequence[Demotion]) -> None:
        super().__init__({demotion.before.op: demotion for demotion in demotions})
        self.module = module
        self.text = module.source.text
        self.resolve = text_op(module.top).form.resolve
        self.edits: list[Edit] = []
        self.renames: dict[int, tuple[TextOp, dict[str, str]]] = {}
        """By where it starts, each op that uses a renamed value, and the new names."""
        taken = set(re.findall(r"%zero\d+", self.text))
        self.fresh = (name for n in count() if (name := f"%zero{n}") not in taken)
        self.names = {d.before.op: result_names(d.before.op, self.text) for d in demotions}

    def zero(self, old: Operation, index: int) -> Operation:
        assert isinstance(old, TextOp)
        name, written = self.names[old][index], zero_of(layout_of(old.results[index]))
        assert written, "the rules keep a derivative that has no zero"
        if "#" in name:
            name = next(self.fresh)
            self._rename(old, index, name)
        text = f"{name} = {written}{line_break(self.module.source, old.start)}"
        self.edits.append(Edit(old.start, old.start, text))
        return op_class(written.partition(" ")[0], TextOp)(result_types=[old.results[index].type])

    def site(
        self,
        old: Operation,
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        regions: Sequence[Region],
    ) -> Operation:
        assert isinstance(old, TextOp)
        demotion, own = self.demotions[old], self._own_text(old)
        kept_operands, kept_results = demotion.kept()
        flat = syntax.outline(own.code)
        self.edits += self._results(old, own, kept_results)
        self.edits += _inside(own, flat, flat.index("(")).drop_items(kept_operands)
        for key, entry in _attributes(own, flat):
            if key in ("activity", "ret_activity"):
                slots = demotion.after.args if key == "activity" else demotion.after.rets
                self.edits += self._activities(entry, slots)
        if demotion.function:
            self.edits += _renamed_function(own, demotion.function)
        self.edits += _signature(own, flat, kept_operands, kept_results)
        new = type(old)(operands=operands, result_types=result_types, regions=regions)
        new.form, new.start, new.end = old.form, old.start, old.end
        new.region_spans = old.region_spans
        return new

    def _own_text(self, op: TextOp) -> Window:
        pieces, done = [], op.start
        for start, end in op.region_spans:
            pieces += [self.text[done:start], " " * (end - start)]
            done = end
        code = "".join(pieces) + self.text[done : op.end]
        return Window(self.text, op.start, syntax.blank_comments(code))

    def _results(self, op: TextOp, own: Window, kept: list[bool]) -> Iterator[Edit]:
        if not (definition := _DEFINITION.match(own.code)):
            return
        if not any(kept):
            yield Edit(own.start, own.start + definition.end())
            return
        listed, first, groups_kept = own.part(0, definition.end(1)), 0, []
        for item in listed.items():
            ((name, size),) = RESULT_GROUP.findall(item.code)
            members = [index for index in range(first, first + int(size or 1)) if kept[index]]
            if 0 < len(members) < int(size or 1):
                yield Edit(item.start, item.end, f"{name}:{len(members)}" if members[1:] else name)
                for number, index in enumerate(members):
                    if number != index - first or not members[1:]:
                        self._rename(op, index, f"{name}#{number}" if members[1:] else name)
            groups_kept.append(bool(members))
            first += int(size or 1)
        yield from listed.drop_items(groups_kept)

    def _rename(self, op: TextOp, index: int, new: str) -> None:
        old = self.names[op][index].removesuffix("#0")
        for use in op.results[index].uses:
            assert isinstance(use.operation, TextOp)
            self.renames.setdefault(use.operation.start, (use.operation, {}))[1][old] = new

    def renamed_uses(self) -> Iterator[Edit]:
        for user, names in self.renames.values():
            for use in _USE.finditer(self._own_text(user).code):
                if use[1] and (new := names.get(use[1].removesuffix("#0"))):
                    yield Edit(user.start + use.start(), user.start + use.end(), new)

    def _activities(self, entry: Window, slots: Sequence[Slot]) -> Iterator[Edit]:
        """An alias that other ops may share is written out in place."""
        if not entry.code.startswith("["):
            written = self.resolve(entry.code)
            edits = list(self._activities(Window(written, 0, written), slots))
            if edits:
                yield Edit(entry.start, entry.end, apply(written, edits))
            return
        for item, slot in zip(entry.part(1, -1).items(), slots, strict=True):
            old = self.resolve(item.code)
            if (new := ACTIVITY.sub(f"enzyme_{slot.activity}", old, count=1)) != old:
                yield Edit(item.start, item.end, new)


def _renamed_function(own: Window, name: str) -> Iterator[Edit]:
    """The last part of the first symbol that a site names."""
    path = next(
        m for m in re.finditer(rf"({syntax.SYMBOL_PATH})|{syntax.STRING}", own.code) if m[1]
    )
    *_, last = re.compile(syntax.SYMBOL).finditer(own.code, *path.span())
    yield Edit(own.start + last.start(), own.start + last.end(), symbol(name))


def _inside(window: Window, flat: str, opener: int) -> Window:
    return window.part(opener + 1, flat.index(syntax.CLOSER[flat[opener]], opener))


def _attributes(own: Window, flat: str) -> Iterator[tuple[str, Window]]:
    for opener in re.finditer(r"(?<!\w)[<{]", flat):
        inside = _inside(own, flat, opener.start())
        if inside.code.lstrip().startswith("{"):
            inside = _inside(inside, syntax.outline(inside.code), inside.code.index("{"))
        for item in inside.items():
            if key := re.match(r'"?(\w+)"?\s*=\s*', item.code):
                yield key[1], item.part(key.end())


def _signature(own: Window, flat: str, operands: list[bool], results: list[bool]) -> Iterator[Edit]:
    colon = flat.rindex(":")
    yield from _inside(own, flat, flat.index("(", colon)).drop_items(operands)
    right = re.compile(r"->\s*([^\s<]*(?:\s*< *>)?)").search(flat, colon)
    assert right
    if flat[right.start(1)] == "(":
        yield from _inside(own, flat, right.start(1)).drop_items(results)
    elif not all(results):
        yield Edit(own.start + right.start(1), own.start + right.end(1), "()")
