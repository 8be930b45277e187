"""Builds the IR. Regions are kept on an explicit stack, so nothing recurses on the input."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from xdsl.ir import Region

from pydatalog_ir import limits
from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Op, OpBlock, Source, Value
from pydatalog_ir.ir.forms import is_function, type_of
from pydatalog_ir.ir.ops import op_class
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.attributes import TextForm, TextOp
from pydatalog_ir.mlir.binders import Binder, binders
from pydatalog_ir.mlir.module import MlirModule
from pydatalog_ir.mlir.results import is_known_dialect
from pydatalog_ir.mlir.scanner import RESULTS, SHORT_NAMES, SPACE, Scanner
from pydatalog_ir.mlir.scope import Scope
from pydatalog_ir.mlir.statement import NAME, NEXT_OP, Pieces, Statement
from pydatalog_ir.mlir.syntax import COMMENT, REGION, SUFFIX, VALUE
from pydatalog_ir.mlir.types import TextTypes, without_attributes
from pydatalog_ir.timing import phase
from pydatalog_ir.words import excerpt

_SPACE = re.compile(SPACE)
_HEAD = re.compile(rf"(?:({RESULTS}){SPACE}={SPACE})?([A-Za-z_][\w.$]*+|\"[\w$]+\.[\w.$]+\")")
_END_OF_LINE = re.compile(rf"[ \t]*(?:{COMMENT})?\r?\n")
_LABEL = re.compile(rf"\^{SUFFIX}")
_OPENER = re.compile(r"\s*\(")
_COLON = re.compile(r"\s*:")
_ALIAS = re.compile(rf"([#!]{SUFFIX})\s*=")
_LINE = re.compile(
    rf"[ \t]*+(?:(%{SUFFIX}) = )?([a-z\"][\w.$\"]*+)([ (][^\n]{{0,2000}}(?<![ \r])) *+\r?\n"
    rf"(?={NEXT_OP})"
)
"""An op on one line, where the next line cannot continue it. Stopping only at a line feed is
faster, and the limit keeps that linear in a text that has none."""
_SIMPLE_LOCATION = re.compile(r" loc\((#\w+|unknown)\)$")


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.types = TextTypes(source.text)
        self.scope = Scope(source, None, 0, isolated=True)
        self.statements: list[Statement] = []
        """The op that owns each open region."""
        self.forms: dict[tuple[Any, ...], TextForm] = {}
        self.line_forms: dict[tuple[Any, ...], TextForm] = {}
        self.binders: dict[tuple[str, ...], list[Binder]] = {}
        self.pieces: Pieces = set()
        self.aliases: dict[str, str] = {}
        self.definitions: list[TextOp] = []
        self.enzyme_ops: list[Op] = []
        self.references: list[Op] = []
        self.blame = 0
        """The start of the op or label being read."""

    def read(self) -> MlirModule:
        text = self.source.text
        position = int(text.startswith("\ufeff"))
        while True:
            position = self._read_lines(position)
            space = _SPACE.match(text, position)
            assert space
            if (start := space.end()) == len(text):
                return self._finish()
            try:
                position = self._step(start)
            except Malformed as fault:
                raise self.source.error(self.blame, fault.message, fault.help) from None
            if rest := _END_OF_LINE.match(text, position):
                position = rest.end()

    def _read_lines(self, position: int) -> int:
        """Read one-line ops for as long as each reads like one that was seen before."""
        text, scope, forms = self.source.text, self.scope, self.line_forms
        match_line, split = _LINE.match, NAME.split
        while line := match_line(text, position):
            result, name, rest = line.groups()
            location = rest[-1] == ")" and _SIMPLE_LOCATION.search(rest)
            parts = split(rest[: location.start()] if location else rest)
            form = forms.get((name, result is None, *parts[::2]))
            if form is None:
                break
            op = self._build(form, parts[1::2], (), line.start(1 if result else 2), line.end(3))
            if location:
                op.loc = location[1]
            if result:
                scope.define(result, op.results[0], op.start)
            position = line.end()
        return position

    def _step(self, start: int) -> int:
        text = self.source.text
        self.blame = start
        if text[start] == "}":
            return self._close_region(start)
        if text[start] == "^":
            return self._read_label(start)
        if not self.statements and (alias := _ALIAS.match(text, start)):
            return self._read_alias(alias)
        if not self.statements and text.startswith("{-#", start):
            if (end := text.find("#-}", start)) < 0:
                raise Malformed("this '{-#' is never closed")
            return end + 3
        head = _HEAD.match(text, start)
        name = self._full_name(head[2]) if head else None
        if not head or not name:
            found = excerpt(text[start : start + 200].partition("\n")[0], 40)
            raise Malformed(f"expected an op, found '{found}'")
        if head.end() == len(text) and not head[2].startswith('"'):
            raise Malformed("the file ends in the middle of this op")
        statement = Statement(Scanner(self.source, name, start), head[1] or "")
        return self._continue(statement, head.end())

    def _full_name(self, name: str) -> str | None:
        """A name without a dialect belongs to the dialect of an op around it."""
        if "." in name:
            return name
        for statement in reversed(self.statements):
            owner = statement.scanner.name.strip('"')
            if name not in SHORT_NAMES and not is_known_dialect(owner):
                return f"{owner.partition('.')[0]}.{name}"
        return SHORT_NAMES.get(name)

    def _continue(self, statement: Statement, position: int) -> int:
        """Read an op up to its next region, or to its end."""
        self.blame = statement.scanner.start
        stop, region = statement.advance(position, self.pieces)
        if not region:
            self._finish_op(statement, stop)
            return stop
        self._open_region(statement, stop)
        return stop + 1

    def _open_region(self, statement: Statement, start: int) -> None:
        if len(self.statements) >= limits.REGION_DEPTH:
            raise Malformed(f"regions nest deeper than the limit of {limits.REGION_DEPTH}")
        name, outer = statement.scanner.name, self.scope
        key = (name, *statement.literals)
        if (found := self.binders.get(key)) is None:
            found = self.binders[key] = binders(name, statement.numbered(), self.types)
        arguments = []
        for occurrence, layout, certain in found:
            value = statement.names[occurrence]
            if certain or not outer.has(value):
                statement.bound.add(occurrence)
                if isinstance(layout, int):
                    layout = outer.layout_of(statement.names[layout])
                arguments.append((value, type_of(layout)))
        isolated = is_function(name) or name.strip('"').endswith((".module", ".global"))
        self.scope = Scope(self.source, outer, start, isolated)
        if arguments:
            self.scope.start_block(None, arguments, statement.scanner.start)
        statement.literals[-1] += REGION
        self.statements.append(statement)

    def _close_region(self, position: int) -> int:
        if not self.statements or self.scope.outer is None:
            raise Malformed("this '}' closes nothing")
        statement = self.statements.pop()
        statement.regions.append(self.scope.close())
        statement.spans.append((self.scope.start, position + 1))
        self.scope = self.scope.outer
        return self._continue(statement, position + 1)

    def _read_label(self, start: int) -> int:
        text = self.source.text
        label = _LABEL.match(text, start)
        if not label or not self.statements:
            raise Malformed("expected an op, found a block label")
        end, arguments = label.end(), []
        if opener := _OPENER.match(text, end):
            end = Scanner(self.source, "", start).skip_group(opener.end() - 1)
            for item in syntax.items(syntax.blank_comments(text[opener.end() : end - 1])):
                name, colon, written = item.partition(":")
                if not colon or not re.fullmatch(VALUE, name.strip()):
                    raise Malformed(f"expected '%name: type', found '{excerpt(item)}'")
                layout = self.types.parse(without_attributes(written))
                arguments.append((name.strip(), type_of(layout)))
        if not (colon_found := _COLON.match(text, end)):
            raise Malformed(f"expected ':' after the block label {excerpt(label[0])}")
        self.scope.start_block(label[0], arguments, start)
        return colon_found.end()

    def _read_alias(self, alias: re.Match[str]) -> int:
        scanner = Scanner(self.source, '"', alias.start())
        scanner.previous = "="
        end, _ = scanner.advance(alias.end())
        value = syntax.blank_comments(self.source.text[alias.end() : end]).strip()
        if alias[1][0] == "!" or re.fullmatch(r"(?!true|false|unit)[A-Za-z_]\w*|", value):
            self.types.define(alias[1], value)
        self.aliases[alias[1]] = self.aliases.get(value, value)
        return end

    def _finish_op(self, statement: Statement, end: int) -> None:
        name, start = statement.scanner.name, statement.scanner.start
        location = statement.take_location()
        count = sum(int(size or 1) for _, size in statement.results)
        if count > limits.VALUES_PER_OP:
            raise Malformed(f"this op names more than the limit of {limits.VALUES_PER_OP} values")
        key = (name, count, frozenset(statement.bound), *statement.literals)
        if (form := self.forms.get(key)) is None:
            form = TextForm(
                name, statement.numbered(), count, statement.bound, self.types, self.aliases
            )
            self.forms[key] = form
        if statement.leading:
            statement.literals[0] = statement.literals[0].replace(*statement.leading, 1)
            form = form.variant(*statement.leading)
        if not statement.regions and count <= 1 and form.defines is None:
            short = name.removeprefix("func.")
            for spelling in (name, short) if short in SHORT_NAMES else (name,):
                self.line_forms[spelling, count == 0, *statement.literals] = form
        op = self._build(form, statement.names, statement.regions, start, end)
        if location:
            op.loc = location
        if statement.spans:
            op.region_spans = tuple(statement.spans)
        results = iter(op.results)
        for result, size in statement.results:
            for suffix in [f"#{index}" for index in range(int(size))] if size else [""]:
                self.scope.define(result + suffix, next(results), start)

    def _build(
        self, form: TextForm, names: list[str], regions: Sequence[Region], start: int, end: int
    ) -> TextOp:
        scope = self.scope
        try:
            values = scope.values
            operands: list[Value] = [values[names[n]] for n in form.operands]
        except KeyError:
            operands = [scope.use(names[n], start) for n in form.operands]
        op = scope.current_block().append(op_class(form.name, TextOp), form, operands, start)
        op.end = end
        if form.successors:
            op.successors = [scope.block_named(names[n], start) for n in form.successors]
        for region in regions:
            op.add_region(region)
        if form.defines is not None:
            self.definitions.append(op)
            return op
        if form.refers:
            self.references.append(op)
        if form.for_enzyme:
            self.enzyme_ops.append(op)
        return op

    def _finish(self) -> MlirModule:
        if self.statements:
            raise self.source.error(self.scope.start, "this '{' is never closed")
        form = TextForm("builtin.module", REGION, 0, (), self.types, self.aliases)
        top = OpBlock().append(op_class(form.name, TextOp), form, [], 0)
        top.end = len(self.source.text)
        top.add_region(self.scope.close())
        module = MlirModule(self.source, top, self.types)
        module.enzyme_ops = sorted(self.enzyme_ops, key=lambda op: op.start)
        module.references = self.references
        for op in self.definitions:
            owner, name = op.parent_op(), op.form.defines
            assert owner is not None and name is not None
            if module.symbols.setdefault((owner, name), op) is not op:
                raise module.error(op, f"@{excerpt(name)} is defined twice")
        return module


@phase("reading MLIR")
def read(source: Source) -> MlirModule:
    """Read a module, or raise InputError."""
    return _Parser(source).read()
