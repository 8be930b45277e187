"""Changes LLVM assembly so that it is quick to import, and survives that. Lines keep their numbers.

Its metadata is most of the text, and is read from the assembly where it is needed. So LLVM gets
none but a tag on each instruction: a debug location whose line is the instruction's offset.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pydatalog_ir.edits import Change, Edit, apply
from pydatalog_ir.graphs import closure
from pydatalog_ir.llvm.assembly import GLOBAL, Assembly, Definition, unquote
from pydatalog_ir.llvm.metadata import references

TAG = "<tag>"
"""The file of a tag."""

_COMPUTED_ALIAS = re.compile(
    r"[^=]*=[\w\s]*\balias\b.*?, *((?:addrspacecast|bitcast|getelementptr|inttoptr)\b.*\))"
)
_ATTACHED = r"![A-Za-z_][\w.-]*+\s++(?:distinct\s+)?!"
_ATTACHMENTS = re.compile(rf",\s*+{_ATTACHED}")
_ATTACHMENT = re.compile(rf"(?:,\s*+)?{_ATTACHED}(?:\d+|\{{[^\n]*?\}}+|\w+\([^\n]*\))")
_HEADER = re.compile(
    r"(?:(?:;|source_filename|target ).*\n)*?target triple.*\n(?=\n(?:;.*\n)*[%@$d])"
)
"""What LLVM prints before its first empty line."""
_RECORD = re.compile(r"#dbg_\w+\(.*")
_OPERAND = re.compile(r'metadata\s+!(?:"(_+)"|(\d+))')


def prepared(assembly: Assembly, declarations: Sequence[str], changes: Iterable[Edit] = ()) -> str:
    text = assembly.text
    edits: list[Change] = [*_expanded_aliases(assembly), *changes]
    edits += (_erased(text, *span) for span in assembly.left_out)
    markers, nodes = set(), set()
    for match in _OPERAND.finditer(assembly.code):
        line = assembly.code.rfind("\n", 0, match.start())
        if match[2] and assembly.code.find("@llvm.dbg.", line, match.start()) < 0:
            nodes.add(int(match[2]))
        # Only an intrinsic may take metadata in MLIR. To Enzyme, a global of that name is the same.
        elif re.fullmatch(r"enzyme_\w+", name := assembly.written(match, 1), re.ASCII):
            edits.append(Edit(match.start(), match.start() + len("metadata"), "ptr     "))
            edits.append(Edit(match.start(1) - 2, match.start(1) - 1, "@"))
            markers.add(name)
    nodes = closure(nodes, lambda number: references(assembly.nodes.get(number, "")))
    scope = 1 + max(nodes, default=0)
    for definition in assembly.definitions.values():
        edits += _tags(assembly, definition, scope)
    file = f'file: !DIFile(filename: "{TAG}", directory: "")'
    unit = f"!{scope + 1} = distinct !DICompileUnit(language: DW_LANG_C, {file})"
    own = (
        f"{unit} !{scope} = distinct !DISubprogram({file}, unit: !{scope + 1}, isDefinition: true)"
    )
    # LLVM reads the tags much faster if their scope comes before them.
    if header := _HEADER.match(text):
        edits.append(Edit(header.end(), header.end(), own))
    lines = [
        apply(text, edits),
        "" if header else own,
        *declarations,
        *(f"@{name} = external global i32" for name in sorted(markers - {*assembly.definitions})),
        *(f"!{n} = {assembly.nodes[n]}" for n in sorted(nodes) if n in assembly.nodes),
        f'!{scope + 2} = !{{i32 2, !"Debug Info Version", i32 3}}',
        f"!llvm.dbg.cu = !{{!{scope + 1}}}",
        f"!llvm.module.flags = !{{!{scope + 2}}}",
    ]
    return "\n".join(lines)


def _erased(text: str, start: int, end: int) -> Edit:
    return Edit(start, end, "\n" * text.count("\n", start, end))


def _expanded_aliases(assembly: Assembly) -> Iterator[Edit]:
    """An alias of an expression, such as a fixed address in Julia, is written out at its uses."""
    code, expressions = assembly.code, {}
    for alias in assembly.definitions.values():
        if match := _COMPUTED_ALIAS.match(code, alias.start, alias.header_end):
            expressions[alias.name] = assembly.written(match, 1)
    for user in assembly.definitions.values() if expressions else ():
        for use in GLOBAL.finditer(code, user.start + 1, user.end):
            expression = expressions.get(unquote(assembly.written(use, 1)))
            if expression and not user.name.startswith("llvm."):
                yield Edit(*use.span(), expression)


def _tags(assembly: Assembly, definition: Definition, scope: int) -> Iterator[Change]:
    """Also takes out what is attached to the definition, and its debug records."""
    code, text, span = assembly.code, assembly.text, (definition.header_end, definition.end)
    for match in _ATTACHMENT.finditer(code, definition.start, definition.header_end):
        yield _erased(text, *match.span())
    yield from (Edit(*match.span()) for match in _RECORD.finditer(code, *span))
    has_calls = code.find("@llvm.dbg.", *span) >= 0
    for start, end in zip(definition.instructions, definition.ends, strict=True):
        tag = f", !dbg !DILocation(line: {start}, scope: !{scope})"
        if has_calls and code.find("@llvm.dbg.", start, end) >= 0:
            yield _erased(text, start, end)
        elif "!" in code[start:end] and (attached := _ATTACHMENTS.search(code, start, end)):
            yield attached.start(), end, tag + "\n" * text.count("\n", attached.start(), end)
        else:
            yield end, end, tag
