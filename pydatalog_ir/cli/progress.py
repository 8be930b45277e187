"""A sign of life on the terminal while a long run has printed nothing."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import cycle
from typing import Any, TextIO, cast

_CLEAR = "\r\x1b[K"


class _Guarded:
    """A stream that calls `before` whenever it is used."""

    def __init__(self, stream: TextIO, before: Callable[[], None]) -> None:
        self._stream = stream
        self._before = before

    def __getattr__(self, name: str) -> Any:
        self._before()
        return getattr(self._stream, name)


@contextmanager
def progress(delay: float = 1.5) -> Iterator[None]:
    """After `delay` seconds, spin on stderr until the block prints something or ends."""
    terminal = sys.stderr
    if not terminal.isatty():
        yield
        return
    start, done = time.monotonic(), threading.Event()

    def spin() -> None:
        if done.wait(delay):
            return
        for frame in cycle("|/-\\"):
            terminal.write(f"{_CLEAR}{frame} analyzing, {time.monotonic() - start:.0f} s")
            terminal.flush()
            if done.wait(0.2):
                break
        terminal.write(_CLEAR)
        terminal.flush()

    def stop() -> None:
        done.set()
        thread.join()

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    out, err = (cast(TextIO, _Guarded(stream, stop)) for stream in (sys.stdout, terminal))
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
    finally:
        stop()
