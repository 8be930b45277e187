"""Keeps what is made from rules, such as their plan, so that a warm run parses nothing.

An entry is found by the request. It lists the rule files that it was compiled from, includes too,
and counts only while each still has the same text. Any fault is a miss.
"""

from __future__ import annotations

import marshal
import os
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

MAX_ENTRIES = 64
MAX_BYTES = 64 * 2**20
MAX_RULE_BYTES = 4 * 2**20
_CHECKSUM_SIZE = sha256().digest_size

_Entry = tuple[dict[str, bytes], Any]
_recent: dict[str, _Entry] = {}


def load(request: object) -> object:
    key = _key(request)
    with suppress(OSError, RuntimeError, ValueError):
        digests, plan = _recent.get(key) or _read(key)
        if all(_digest(read_rules(Path(file))) == digest for file, digest in digests.items()):
            _remember(key, (digests, plan))
            return plan
    return None


def save(request: object, texts: Mapping[str, str], plan: object) -> None:
    key = _key(request)
    entry: _Entry = {file: _digest(text) for file, text in texts.items()}, plan
    _remember(key, entry)
    with suppress(OSError, RuntimeError):
        _write(key, marshal.dumps(entry))
        _evict()


def read_rules(path: Path) -> str:
    """A pipe is refused: its text would be gone after an entry had been checked against it."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "it is not a regular file")
    if status.st_size > MAX_RULE_BYTES:
        raise OSError(0, f"it is larger than {MAX_RULE_BYTES >> 20} MiB")
    return path.read_text(encoding="utf-8-sig")


def _directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pydatalog-ir")


def _digest(text: str) -> bytes:
    return sha256(text.encode()).digest()


@cache
def _engine_digest() -> bytes:
    files = sorted(p for p in Path(__file__).parent.iterdir() if p.suffix in (".py", ".lark"))
    return sha256(b"".join(map(Path.read_bytes, files))).digest()


def _key(request: object) -> str:
    return _digest(repr((request, sys.version, _engine_digest()))).hex()


def _remember(key: str, entry: _Entry) -> None:
    _recent[key] = entry
    if len(_recent) > MAX_ENTRIES:
        del _recent[next(iter(_recent))]


def _checksum(key: str, payload: bytes) -> bytes:
    return sha256(key.encode() + payload).digest()


def _read(key: str) -> _Entry:
    path = _directory() / f"{key}.plan"
    data = path.read_bytes()
    checksum, payload = data[:_CHECKSUM_SIZE], data[_CHECKSUM_SIZE:]
    if checksum != _checksum(key, payload):
        raise ValueError("corrupt entry")
    with suppress(OSError):
        os.utime(path)
    entry: _Entry = marshal.loads(payload)
    return entry


def _write(key: str, payload: bytes) -> None:
    directory = _directory()
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = directory / f"{key}.{os.urandom(8).hex()}.plan"
    try:
        draft.write_bytes(_checksum(key, payload) + payload)
        draft.replace(directory / f"{key}.plan")
    finally:
        draft.unlink(missing_ok=True)


def _evict() -> None:
    """Keeps the entries that were used last."""
    entries = [(path.stat(), path) for path in _directory().glob("*.plan")]
    entries.sort(key=lambda entry: entry[0].st_mtime_ns, reverse=True)
    size = 0
    for number, (status, path) in enumerate(entries):
        size += status.st_size
        if number >= MAX_ENTRIES or size > MAX_BYTES:
            path.unlink(missing_ok=True)
