"""Rewrites the calls of `__enzyme_*` in MLIR text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import count

from pydatalog_ir.edits import Edit, apply
from pydatalog_ir.ir import Module, Op, Value, layout_of
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.types import Layout
from pydatalog_ir.mlir import syntax
from pydatalog_ir.mlir.attributes import text_op
from pydatalog_ir.mlir.results import trailing_types
from pydatalog_ir.mlir.windows import Window, line_break
from pydatalog_ir.rewriter.calls import CallWriter, Operand
from pydatalog_ir.rewriter.change import Copy
from pydatalog_ir.sites import Site

_POINTER = "!llvm.ptr"
_PRIVATE = {"func.func": "private", "llvm.func": "internal"}
_LINKAGE = (
    r"\s+(?:private|public|nested|internal|external|available_externally|(?:linkonce|weak)(?:_odr)?"
    r"|hidden|protected)\b"
)


def symbol(name: str) -> str:
    if re.fullmatch(r"[A-Za-z_][\w$.]*", name, re.ASCII):
        return f"@{name}"
    return '@"{}"'.format(re.sub(r'["\\\n]', lambda c: f"\\{ord(c[0]):02X}", name))


class CallEditor:
    """The changes to one module."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.edits: list[Edit] = []
        self._declared: set[tuple[int, str]] = set()
        self._serial = count()

    def writer(self, site: Site) -> CallWriter[str]:
        return _Writer(self, site)

    def fresh(self, stem: str) -> str:
        return next(n for k in self._serial if (n := f"{stem}.{k}") not in self._taken)

    @cached_property
    def _taken(self) -> set[str]:
        return set(re.findall(r'[@%"]([-\w$.]+\.\d+)', self.module.source.text))

    def declare(self, user: Op, name: str, text: str) -> None:
        """Put a symbol before the function that `user` is in, unless the module has it."""
        function = enclosing_function(user)
        key = id(function.parent), name
        if key not in self._declared and self.module.lookup(user, (name,)) is None:
            self._declared.add(key)
            self.insert_before(function, text)

    def write_copy(self, copy: Copy) -> str | None:
        """A private copy with its `noalias` marks. Debug info and comdats cannot be shared."""
        op, text = text_op(copy.function), self.module.source.text
        if not copy.noalias or op.form.generic or not is_function(op.name):
            return None
        if "comdat" in op.form.text or "di_subprogram" in op.form.resolve(op.loc):
            return None
        header = Window(
            text, op.start, syntax.blank_comments(text[op.start : op.region_spans[0][0]])
        )
        named, flat = re.search(syntax.SYMBOL, header.code), syntax.outline(header.code)
        if not named or op.name not in _PRIVATE:
            return None
        name, opener = self.fresh(f"{op.form.defines}.tuned"), flat.index("(", named.end())
        rest = re.sub(_LINKAGE, "", header.code[len(op.name) : named.start()])
        edits = [Edit(0, named.end(), f"{op.name} {_PRIVATE[op.name]}{rest}{symbol(name)}")]
        parameters = header.part(opener + 1, flat.index(")", opener)).items()
        for item in (parameters[position] for position in copy.noalias):
            outline, start = syntax.outline(item.code), item.start - op.start
            if (brace := outline.find("{")) >= 0:
                comma = ", " * bool(syntax.group(item.code, "{").strip())
                edits.append(Edit(start + brace + 1, start + brace + 1, f"llvm.noalias{comma}"))
            else:
                end = start + len(re.split(r"\s+loc\(", outline)[0])
                edits.append(Edit(end, end, " {llvm.noalias}"))
        self.insert_before(op, apply(text[op.start : op.end], edits))
        return name

    def insert_before(self, op: Op, text: str) -> None:
        self.edits.append(Edit(op.start, op.start, text + line_break(self.module.source, op.start)))


def enclosing_function(op: Op) -> Op:
    while not is_function(op.name) and (parent := op.enclosing()):
        op = parent
    return op


class _Writer(CallWriter[str]):
    def __init__(self, editor: CallEditor, site: Site) -> None:
        assert site.call
        self.editor, self.op, self.call_ = editor, text_op(site.op), site.call
        self.lines: list[str] = []

    def _name(self, value: Value) -> str:
        return self.editor.module.source.name_of(value)

    def _types(self) -> list[str]:
        """The type of each operand, with its attributes."""
        form = self.op.form
        if form.generic:
            listed = syntax.items(syntax.group(form.attributes.get("arg_attrs", ""), "["))
            types = [layout_of(value).text for value in self.call_.operands]
            return [f"{t} {a}" for t, a in zip(types, listed, strict=False)] + types[len(listed) :]
        return syntax.items(syntax.group(trailing_types(form.text), "("))

    def _emit(self, text: str) -> str:
        name = f"%{self.editor.fresh('derivative')}"
        self.lines.append(f"{name} = {text}")
        return name

    def _address(self, name: str) -> str:
        if name.startswith("enzyme_"):
            self.editor.declare(self.op, name, f"llvm.mlir.global external @{name}() : i32")
        return self._emit(f"llvm.mlir.addressof {symbol(name)} : {_POINTER}")

    def set_operands(self, operands: Sequence[Operand]) -> None:
        type = next(map(layout_of, self.op.results), None)
        self.finish(self.call(operands, type), type)

    def call(self, operands: Sequence[Operand], type: Layout | None) -> str:
        old, written = self.call_.operands, self._types()
        names = [self._name(old[n]) if isinstance(n, int) else self._address(n) for n in operands]
        types = [written[n] if isinstance(n, int) else _POINTER for n in operands]
        name, listed = self.editor.fresh(self.call_.entry), ", ".join(types)
        dialect = "func" if self.op.name == "func.call" else "llvm"
        header = f"{dialect}.func {'private ' * (dialect == 'func')}{symbol(name)}({listed})"
        self.editor.declare(self.op, name, f"{header} -> {type.text}" if type else header)
        text = f"{dialect}.call {symbol(name)}({', '.join(names)}) : ({listed}) -> "
        if type:
            return self._emit(text + type.text)
        self.lines.append(f"{text}()")
        return ""

    def zero(self, type: Layout) -> str:
        return self._emit(f"llvm.mlir.zero : {type.text}")

    def extract(self, whole: str, type: Layout, index: int) -> str:
        return self._emit(f"llvm.extractvalue {whole}[{index}] : {type.text}")

    def insert(self, whole: str, type: Layout, index: int, member: str) -> str:
        return self._emit(f"llvm.insertvalue {member}, {whole}[{index}] : {type.text}")

    def store_result(self, value: str, type: Layout) -> None:
        address = self.call_.operands[0]
        types = f"{type.text}, {layout_of(address).text}"
        self.lines.append(f"llvm.store {value}, {self._name(address)} {{alignment = 1}} : {types}")

    def cast(self, value: str, type: Layout, to: Layout) -> str:
        size, name = (f"%{self.editor.fresh('derivative')}" for _ in range(2))
        entry = next(enclosing_function(self.op).blocks()).op_list()[0]
        room = f"{{alignment = {max(type.align, to.align)}}} : (i64) -> {_POINTER}"
        for line in (
            f"{size} = llvm.mlir.constant({max(type.size, to.size)} : i64) : i64",
            f"{name} = llvm.alloca {size} x i8 {room}",
        ):
            self.editor.insert_before(entry, line)
        self.lines.append(f"llvm.store {value}, {name} : {type.text}, {_POINTER}")
        return self._emit(f"llvm.load {name} : {_POINTER} -> {to.text}")

    def finish(self, result: str | None, type: Layout | None) -> None:
        op, source = self.op, self.editor.module.source
        if result:
            self.lines[-1] = self._name(op.results[0]) + self.lines[-1].removeprefix(result)
        if op.successors:  # Enzyme drops the edge to the landing pad too.
            count = len(op.successors[0].args)
            start = len(op.operands) - sum(len(target.args) for target in op.successors)
            passed = op.operands[start : start + count]
            names = ", ".join(map(self._name, passed))
            types = ", ".join(layout_of(value).text for value in passed)
            label = re.findall(rf"\^{syntax.SUFFIX}", source.text[op.start : op.end])[0]
            self.lines.append(f"llvm.br {label}" + f"({names} : {types})" * bool(count))
        lines = (line + f" loc({op.loc})" * bool(op.loc) for line in self.lines)
        self.editor.edits.append(Edit(op.start, op.end, line_break(source, op.start).join(lines)))
