"""The modules in the objects and the archives of a build."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from pydatalog_ir import files
from pydatalog_ir.errors import InputError

_PLAIN_OBJECTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\x64\x86")
_NEEDS_LTO = "compile it with clang -flto -g, or give its source file"
_ARCHIVE, _THIN = b"!<arch>\n", b"!<thin>\n"
_HEADER = re.compile(rb"(.{16}).{32}(\d+) *`\n", re.DOTALL)
_TABLES = ("/", "/SYM64/", "//")


def modules_in(path: Path) -> list[bytes]:
    """The assembly or the bitcode of each."""
    data = files.content(path)
    if path.suffix == ".mlir":
        raise InputError("MLIR cannot be linked with other files", str(path), help="give it alone")
    members = [*_members(data, path)] if data.startswith((_ARCHIVE, _THIN)) else [("this", data)]
    for name, content in members:
        if content.startswith(_PLAIN_OBJECTS):
            raise InputError(f"{name} is machine code, not LLVM IR", str(path), help=_NEEDS_LTO)
    return [content for _, content in members]


def has_bitcode(file: str) -> bool:
    """The file is bitcode, or an archive with some."""
    path = Path(file)
    try:
        with path.open("rb") as opened:
            start = opened.read(len(_ARCHIVE))
    except OSError:
        return False
    if start in (_ARCHIVE, _THIN):
        return any(
            data.startswith(files.BITCODE) for _, data in _members(files.content(path), path)
        )
    return start.startswith(files.BITCODE)


def _members(data: bytes, path: Path) -> Iterator[tuple[str, bytes]]:
    """Their names and contents, in GNU's format or BSD's."""
    position, long_names = len(_ARCHIVE), b""
    while position < len(data):
        if not (header := _HEADER.match(data, position)):
            raise InputError("this archive is damaged", str(path))
        name = header[1].decode(errors="replace").rstrip()
        elsewhere = data.startswith(_THIN) and name not in _TABLES
        size = 0 if elsewhere else int(header[2])
        content, position = data[header.end() : header.end() + size], header.end() + size + size % 2
        if name == "//":
            long_names = content
        elif at := re.fullmatch(r"/(\d+)", name):
            name = long_names[int(at[1]) :].partition(b"\n")[0].decode(errors="replace")
        elif length := re.fullmatch(r"#1/(\d+)", name):
            name, content = (
                content[: int(length[1])].decode(errors="replace"),
                content[int(length[1]) :],
            )
        if name not in _TABLES and not name.startswith("__.SYMDEF"):
            name = name.rstrip("/\0")
            yield name, files.content(path.parent / name) if elsewhere else content
