"""The process: its streams, its signals and its exit. It imports little, to be ready early."""

from __future__ import annotations

import gc
import os
import signal
import sys
from types import FrameType
from typing import IO, TextIO


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    # The IR and the relations live until the end, so collecting cycles would only cost time.
    gc.disable()
    if sys.argv[1:2] == ["cc"]:
        from pydatalog_ir.launcher import launch

        sys.exit(launch(sys.argv[2:]))
    _open_streams()
    from pydatalog_ir.cli.commands import run

    os._exit(run())  # Freeing a large module object by object takes seconds.


def _unwind(number: int, _: FrameType | None) -> None:
    """Ends the run by an exception, so that drafts and scratch folders are removed."""
    raise SystemExit(128 + number)


def _open_streams() -> None:
    """Buffered streams write all or raise. A closed input or output fails when it is used."""
    sys.stdin = _reopened(sys.stdin, 0, "r", os.O_WRONLY)
    sys.stdout = _reopened(sys.stdout, 1, "w", os.O_RDONLY)
    sys.stderr = _reopened(sys.stderr, 2, "w", os.O_WRONLY)


def _reopened(old: TextIO | None, descriptor: int, mode: str, if_closed: int) -> IO[str]:
    if old is None:
        os.dup2(os.open(os.devnull, if_closed), descriptor)
    encoding = old.encoding if old else None
    return os.fdopen(descriptor, mode, encoding=encoding, errors="backslashreplace", closefd=False)
