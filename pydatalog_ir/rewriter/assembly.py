"""Rewrites the calls of `__enzyme_*` in LLVM assembly, and leaves every other byte."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import count

from pydatalog_ir.edits import Edit, apply
from pydatalog_ir.llvm.assembly import NAME, Assembly, Definition, Instruction
from pydatalog_ir.llvm.importer import Imported
from pydatalog_ir.reader import TextOp, syntax
from pydatalog_ir.reader.types import Layout
from pydatalog_ir.rewriter.calls import CallWriter, Operand
from pydatalog_ir.sites import Site

_ENTRY = re.compile(rf"@{NAME}")
TYPE = re.compile(rf"(?:%?{NAME}|[\[{{<] *[\]}}>])(?:\s*(?:\*|(?:addrspace)?\( *\)))*")
_FLOATS = {
    **{"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"},
    **{"f80": "x86_fp80", "f128": "fp128"},
}


def spelled(type: Layout) -> str:
    """A type of the llvm dialect as LLVM writes it."""
    if type.family in ("array", "vector") and type.element:
        inside = f"{type.shape[0]} x {spelled(type.element)}"
        return f"[{inside}]" if type.family == "array" else f"<{inside}>"
    body = syntax.group(type.text, "<").strip()
    if type.family == "struct" and (name := re.match(syntax.STRING, body)):
        return f"%{name[0]}"
    if type.family == "struct":
        inside = ", ".join(spelled(field) for _, field in type.fields)
        return f"<{{ {inside} }}>" if body.startswith("packed") else f"{{ {inside} }}"
    if type.kind == "pointer":
        return f"ptr addrspace({body})" if body else "ptr"
    text = type.text.removeprefix("!llvm.")
    return _FLOATS.get(text, text)


def quoted(name: str) -> str:
    """A symbol's name, with its sigil."""
    if re.fullmatch(r"[A-Za-z_$.][-\w$.]*", name, re.ASCII):
        return f"@{name}"
    return '@"{}"'.format(re.sub(r'["\\\n]', lambda c: f"\\{ord(c[0]):02X}", name))


class AssemblyEditor:
    """The changes to one module."""

    def __init__(self, source: Imported) -> None:
        self.source = source
        self.assembly: Assembly = source.assembly
        self.edits: list[Edit] = []
        self.appended: dict[str, str] = {}
        """By name, what is added at the end of the module."""
        self._serial = count()

    def writer(self, site: Site) -> CallWriter:
        return _Writer(self, site)

    def text(self) -> str:
        text = apply(self.assembly.text, self.edits)
        ending = "" if text.endswith("\n") or not self.appended else "\n"
        return text + ending + "".join(f"{line}\n" for line in self.appended.values())

    def fresh(self, stem: str) -> str:
        return next(n for k in self._serial if (n := f"{stem}.{k}") not in self._taken)

    @cached_property
    def _taken(self) -> set[str]:
        return set(re.findall(r'[@%]"?([-\w$.]+\.\d+)', self.assembly.text))

    def find(self, op: TextOp) -> tuple[Definition, Instruction]:
        """The instruction that an op was imported from, and its function."""
        return self.assembly.at(self.source.origin(op.start))

    def address(self, name: str, like: str) -> str:
        """The operand for a function, or for a marker, which is declared if it has to be."""
        if not name.startswith("enzyme_"):
            return (
                _ENTRY.sub(lambda _: quoted(name), like, count=1)
                if "*" in like
                else f"ptr {quoted(name)}"
            )
        declared = self.assembly.definitions.get(name)
        header = self.assembly.code[declared.start : declared.header_end] if declared else ""
        space = "".join(re.findall(r" addrspace\(\d+\)", header)[:1])
        if declared is None:
            self.appended[name] = f"@{name} = external global i32"
        return f"i32{space}* @{name}" if "*" in like else f"ptr{space} @{name}"


class _Writer(CallWriter):
    def __init__(self, editor: AssemblyEditor, site: Site) -> None:
        assert site.call
        self.editor, self.call_ = editor, site.call
        self.function, self.old = editor.find(site.op)
        start, end, _ = self.old
        self.text, code = editor.assembly.text[start:end], editor.assembly.code[start:end]
        flat = syntax.outline(code)
        callee = _ENTRY.search(code)
        opener = flat.find("(", callee.end()) if callee else -1
        self.span = opener + 1, flat.find(")", opener)
        items = syntax.item_spans(code[slice(*self.span)]) if opener >= 0 else []
        if len(items) != len(site.call.operands):
            help = "put each instruction on a line of its own, as llvm-dis does"
            raise editor.assembly.source.error(start, "cannot rewrite this call", help)
        self.operands = [self.text[opener + 1 :][a:b] for a, b in items]
        self.location = "".join(re.findall(r", !dbg !\d+", code[self.span[1] :]))
        labels = re.search(r"\bto\s+label\b[^,]*", flat)
        self.labels = self.text[slice(*labels.span())] if labels else ""
        self.lines: list[str] = []

    def _listed(self, operands: Sequence[Operand]) -> list[str]:
        like = self.operands[self.call_.returns_in_memory]
        return [
            self.operands[each] if isinstance(each, int) else self.editor.address(each, like)
            for each in operands
        ]

    def set_operands(self, operands: Sequence[Operand]) -> None:
        start, end = (self.old.start + offset for offset in self.span)
        self.editor.edits.append(Edit(start, end, ", ".join(self._listed(operands))))

    def _emit(self, text: str) -> str:
        name = f"%{self.editor.fresh('derivative')}"
        self.lines.append(f"{name} = {text}")
        return name

    def call(self, operands: Sequence[Operand], type: Layout | None) -> str:
        listed, result = self._listed(operands), spelled(type) if type else "void"
        fixed = _split(listed[0])[0]
        name = quoted(self.editor.fresh(self.call_.entry))
        self.editor.appended[name] = f"declare {result} {name}({fixed}, ...)"
        text = f"call {result} ({fixed}, ...) {name}({', '.join(listed)})"
        if type:
            return self._emit(text)
        self.lines.append(text)
        return ""

    def zero(self, type: Layout) -> str:
        return "zeroinitializer"

    def extract(self, whole: str, type: Layout, index: int) -> str:
        return self._emit(f"extractvalue {spelled(type)} {whole}, {index}")

    def insert(self, whole: str, type: Layout, index: int, member: str) -> str:
        field = spelled(type.fields[index][1])
        return self._emit(f"insertvalue {spelled(type)} {whole}, {field} {member}, {index}")

    def store_result(self, value: str, type: Layout) -> None:
        pointer, address = _split(self.operands[0])
        if "*" in pointer:
            address = self._emit(f"bitcast {pointer} {address} to {spelled(type)}*")
            pointer = f"{spelled(type)}*"
        self.lines.append(f"store {spelled(type)} {value}, {pointer} {address}, align 1")

    def cast(self, value: str, type: Layout, to: Layout) -> str:
        name, entry = f"%{self.editor.fresh('derivative')}", self.function.instructions[0]
        room = (
            f"{name} = alloca i8, i32 {max(type.size, to.size)}, align {max(type.align, to.align)}"
        )
        self.editor.edits.append(Edit(entry, entry, f"{room}\n  "))
        self.lines.append(f"store {spelled(type)} {value}, ptr {name}")
        return self._emit(f"load {spelled(to)}, ptr {name}")

    def finish(self, result: str | None, type: Layout | None) -> None:
        if self.old.result and result and type:
            if self.lines[-1].startswith(f"{result} = "):
                self.lines[-1] = f"%{self.old.result}{self.lines[-1].removeprefix(result)}"
            else:
                self.lines.append(f"%{self.old.result} = freeze {spelled(type)} {result}")
        if self.labels:  # Enzyme drops the edge to the landing pad too, but may have phis to mend.
            self.lines.append(f"invoke void @llvm.donothing() {self.labels}")
            if "llvm.donothing" not in self.editor.assembly.definitions:
                self.editor.appended["llvm.donothing"] = "declare void @llvm.donothing()"
        text = "\n  ".join(line + self.location for line in self.lines)
        self.editor.edits.append(Edit(self.old.start, self.old.end, text))


def _split(operand: str) -> tuple[str, str]:
    """An operand's type, and its last word, which is its value unless that is an expression."""
    flat = syntax.outline(operand)
    type, value = TYPE.match(flat), re.search(rf"(?:[%@]{NAME}|\w+(?: \w+)* \( *\))$", flat)
    assert type
    return operand[: type.end()], operand[value.start() :] if value else ""
