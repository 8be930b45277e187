"""Reading the user's input and writing their output."""

from __future__ import annotations

import errno
import os
import re
import stat
import sys
from pathlib import Path

from pydatalog_ir import limits
from pydatalog_ir.errors import InputError
from pydatalog_ir.ir import Source
from pydatalog_ir.ir.source import Focus, Text
from pydatalog_ir.paths import real

BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
"""How LLVM bitcode starts: bare, and in its wrapper."""
_ASSEMBLY = re.compile(rb"\s*+(?:[;@]|(?:source_filename|target|define|declare) |%\S+ = type )")
"""How LLVM assembly starts, and MLIR never does."""


def load(path: Path, focus: Focus | None = None, llvm: str | None = None) -> Source:
    """The module in a file. `llvm` is the version or the folder of the LLVM to read it with."""
    return read(content(path), _name(path), focus, llvm)


def _name(path: Path) -> str:
    return "<stdin>" if str(path) == "-" else str(path)


def content(path: Path) -> bytes:
    """That of a file, or of standard input if the path is `-`."""
    name = _name(path)
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            too_large = path.is_file() and path.stat().st_size > limits.FILE_BYTES
            data = (
                b"" if too_large else file.read(limits.FILE_BYTES + 1 if not path.is_file() else -1)
            )
    except OSError as error:
        raise InputError(f"cannot read this: {error.strerror}", name) from None
    if too_large or len(data) > limits.FILE_BYTES:
        raise InputError(f"this is over the limit of {limits.FILE_BYTES >> 20} MiB", name)
    return data


def read(data: bytes, name: str, focus: Focus | None = None, llvm: str | None = None) -> Source:
    """The module in the content of a file."""
    bitcode = name.endswith(".bc") or data.startswith(BITCODE)
    if bitcode or name.endswith(".ll") or _ASSEMBLY.match(data):
        from pydatalog_ir.llvm import loading

        if bitcode and not data.startswith(BITCODE):
            raise InputError("cannot read this bitcode: it does not start as bitcode does", name)
        return loading.load(data, name if bitcode else Text(decoded(data, name), name), focus, llvm)
    from pydatalog_ir.mlir.source import MlirSource

    return MlirSource(decoded(data, name), name)


def decoded(data: bytes, name: str) -> str:
    if data.startswith(b"ML\xefR"):
        help = "convert it to text: mlir-opt --allow-unregistered-dialect FILE -o FILE.mlir"
        raise InputError("this is MLIR bytecode, not text", name, help=help)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        column = error.start - data.rfind(b"\n", 0, error.start)
        raise InputError(
            "this is not UTF-8 text", name, line, column, help="save it as UTF-8"
        ) from None


def save(path: Path | None, data: bytes) -> None:
    """Write `data` whole, or leave what was there. With no path or `-`, print it."""
    if path is None or str(path) == "-":
        sys.stdout.buffer.write(data)
        return
    try:
        try:
            old = path.stat()
        except FileNotFoundError:
            old = None
        if old and (descriptor := _descriptor(path)) is not None:
            with open(descriptor, "wb", closefd=False) as file:
                file.write(data)
        elif old and not stat.S_ISREG(old.st_mode):
            path.write_bytes(data)
        else:
            _replace(real(path), old, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write this: {error.strerror}", str(path)) from None


def _descriptor(path: Path) -> int | None:
    """The open file that a path such as /dev/stdout stands for. It may be open for appending."""
    while real(path.parent) != real(Path("/dev/fd")):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _replace(target: Path, old: os.stat_result | None, data: bytes) -> None:
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".analyze.{os.getpid()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if old:
            try:
                os.chown(draft, old.st_uid, old.st_gid)
            except PermissionError:  # Another user's file stays theirs only if written in place.
                draft.unlink()
                target.write_bytes(data)
                return
            draft.chmod(old.st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
