"""Runs other programs, and ends them when the run ends."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydatalog_ir.errors import InputError
from pydatalog_ir.timing import phase

T = TypeVar("T")
R = TypeVar("R")
Done = subprocess.CompletedProcess[bytes]

_PACKAGES = {
    **dict.fromkeys(("rustc", "cargo"), "rustc-web and cargo-web (Debian) or rust (conda-forge)"),
    "julia": "julia=1.12 (conda-forge), or Julia 1.12 through juliaup",
}
_OUT_OF_MEMORY = re.compile(rb"LLVM ERROR: out of memory|std::bad_alloc|failed to map segment")
_QUIET = {"LLVM_DISABLE_SYMBOLIZATION": "1", "LLVM_DISABLE_CRASH_REPORT": "1"}
"""On an abort, LLVM would otherwise spend seconds on a stack trace."""
_running: set[subprocess.Popen[bytes]] = set()


def run(
    command: Sequence[str | Path],
    file: str | Path,
    folder: Path | None = None,
    environment: Mapping[str, str] = {},
) -> Done:
    """Runs a program on behalf of `file`. If it is missing, is killed or lacks memory, says so."""
    name = Path(command[0]).name
    try:
        with phase(f"running {name}"):
            done = _completed(command, folder, {**os.environ, **_QUIET, **environment})
    except OSError as error:
        if name in _PACKAGES and error.filename == name:
            help = f"install the package {_PACKAGES[name]}"
            message = f"reading this needs {name}, which is not on PATH"
            raise InputError(message, str(file), help=help) from None
        cause = f"{error.filename}: {error.strerror}"
        raise InputError(f"cannot run {name}: {cause}", str(file)) from None
    require_survived(name, done.returncode, done.stderr, str(file))
    return done


def require_survived(name: str, code: int, said: bytes, file: str) -> None:
    """Raises an error if a process ended for a cause that is not in its input."""
    help = "the file is not to blame: give it more memory, or analyze less at once"
    if code and _OUT_OF_MEMORY.search(said):
        raise InputError(f"{name} ran out of memory", file, help=help)
    if code == 127:
        cause = said.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"cannot run {name}: {cause}", file)
    if code == -signal.SIGKILL:
        raise InputError(f"{name} was killed by SIGKILL", file, help=help)


def _completed(command: Sequence[str | Path], folder: Path | None, env: Mapping[str, str]) -> Done:
    """The program leads a process group, so that whatever it starts can be ended with it."""
    none, pipe = subprocess.DEVNULL, subprocess.PIPE
    with subprocess.Popen(
        command, stdin=none, stdout=pipe, stderr=pipe, cwd=folder, env=env, process_group=0
    ) as process:
        _running.add(process)
        try:
            output, said = process.communicate()
        except BaseException:
            _end(process)
            raise
        finally:
            _running.discard(process)
    return subprocess.CompletedProcess(command, process.returncode, output, said)


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def in_parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` for each item. After an error or a signal, the programs that still run are ended."""
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tasks = [pool.submit(work, item) for item in items]
        try:
            return [task.result() for task in tasks]
        finally:
            started = [task for task in tasks if not task.cancel()]
            while wait(started, timeout=0.01).not_done:
                for process in _running.copy():
                    _end(process)
