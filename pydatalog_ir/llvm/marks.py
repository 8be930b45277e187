"""What Enzyme reads in LLVM IR and the importer drops, as attributes for the imported symbols."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from pydatalog_ir.llvm.assembly import GLOBAL, NAME, Assembly, Definition, unquote
from pydatalog_ir.sites.calls import NO_FLOATS

_PRESET = "externally_initialized"
_ATTACHMENT = re.compile(r"!(enzyme_\w+)\s+(!\d+|!\{[^\n]*)")
_ANNOTATION = re.compile(rf"\{{[^@{{}}]*+@({NAME})[^@]*+@({NAME})")
_NAMED_TYPE = re.compile(rf"^[ \t]*(%{NAME})\s*=\s*type\b([^\n]*)", re.MULTILINE)
_ATTRIBUTE_ARGUMENT = re.compile(r"\b(?!(?:void|i\d+|double|float)\b)\w+\([^()]*\)")
_MAY_BE_FLOAT = re.compile(r"(?<![%\w.])(?:half|bfloat|float|double|\w*fp(?:80|128)|ptr)\b")

Marks = dict[str, dict[str, str]]
"""By symbol, each attribute and its MLIR text. A unit attribute has none."""


def marks_of(assembly: Assembly) -> Marks:
    marks: Marks = defaultdict(dict)
    for name, word, value in _attachments(assembly):
        marks[name][word] = value
    for name, word in (*_annotations(assembly), *_renamed_callees(assembly)):
        marks[name].setdefault(word, "")
    for each in assembly.definitions.values() if _PRESET in assembly.code else ():
        if _PRESET in assembly.code[each.start : each.header_end].split():
            marks[each.name][_PRESET] = ""
    if "*" in assembly.code:
        with_floats = _types_with_floats(assembly)
        for function in assembly.definitions.values():
            if positions := ", ".join(map(str, _without_floats(assembly, function, with_floats))):
                marks[function.name][NO_FLOATS] = f"[{positions}]"
    return marks


def _attachments(assembly: Assembly) -> Iterator[tuple[str, str, str]]:
    """Metadata such as `!enzyme_gradient`. Of `!enzyme_shadow`, the value matters too."""
    code = assembly.code
    for definition in assembly.definitions.values():
        for match in _ATTACHMENT.finditer(code, definition.start, definition.header_end):
            if match[1] == "enzyme_inactive" and code[definition.start] != "@":
                continue  # Of a function, Enzyme reads only the attribute.
            if match[1] != "enzyme_shadow":
                yield definition.name, match[1], ""
            elif shadow := GLOBAL.search(assembly.node(assembly.written(match, 2))):
                quoted = "".join(f"\\{b:02X}" for b in unquote(shadow[1]).encode())
                yield definition.name, match[1], f'@"{quoted}"'
            else:
                help = "its node must hold the address of the shadow, as in !{ptr @shadow}"
                raise assembly.source.error(match.start(), "this shadow is not a global", help)


def _annotations(assembly: Assembly) -> Iterator[tuple[str, str]]:
    """`__attribute__((annotate("enzyme_...")))`: a table of symbols and their strings."""
    if table := assembly.definitions.get("llvm.global.annotations"):
        for entry in _ANNOTATION.finditer(assembly.code, table.start, table.header_end):
            string = assembly.definitions.get(unquote(assembly.written(entry, 2)))
            written = assembly.text[string.start : string.header_end] if string else ""
            if word := re.search(r'\bc"(enzyme_\w+)', written):
                yield unquote(assembly.written(entry, 1)), word[1]


def _renamed_callees(assembly: Assembly) -> Iterator[tuple[str, str]]:
    """A call with `"enzyme_math"` has another function's derivative. Its callee takes the mark."""
    text, code, word = assembly.text, assembly.code, '"enzyme_math"'
    if word not in text:
        return
    groups = assembly.groups_with(word)
    for function in assembly.definitions.values():
        for start, end in zip(function.instructions, function.ends, strict=True):
            marked = word in text[start:end] or groups & {*re.findall(r"#\d+", code[start:end])}
            if marked and (callee := GLOBAL.search(code, start, end)):
                yield unquote(assembly.written(callee, 1)), "enzyme_math"


def _types_with_floats(assembly: Assembly) -> set[str]:
    """The named types that hold a float, or lead to one through typed pointers."""
    users, stack = defaultdict(list), []
    for match in _NAMED_TYPE.finditer(assembly.code):
        name = assembly.written(match, 1)
        for used in re.findall(f"%{NAME}", assembly.written(match, 2)):
            users[used].append(name)
        if _MAY_BE_FLOAT.search(match[2]):
            stack.append(name)
    found = set()
    while stack:
        found.add(name := stack.pop())
        stack += users.pop(name, [])
    return found


def _without_floats(assembly: Assembly, function: Definition, named: set[str]) -> Iterator[int]:
    """The parameters, and the result as -1, that are typed pointers to integers or to code."""
    result = (function.start, assembly.code.find("@", function.start))
    for position, (start, end) in enumerate([result, *function.parameters], -1):
        if (star := assembly.code.rfind("*", start, end)) >= 0:
            pointee = _ATTRIBUTE_ARGUMENT.sub("", assembly.code[start:star]).rstrip("* ")
            names = re.findall(f"%{NAME}", assembly.text[start:star])
            if pointee.endswith(")") or not (_MAY_BE_FLOAT.search(pointee) or named & {*names}):
                yield position
