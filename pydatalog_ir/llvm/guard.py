"""Runs LLVM in a child process, since it answers some invalid input by aborting or crashing."""

from __future__ import annotations

import faulthandler
import os
import pickle
import re
import signal
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import TypeVar

from pydatalog_ir.errors import InputError
from pydatalog_ir.ir.source import Text
from pydatalog_ir.llvm.native import RefusedError
from pydatalog_ir.programs import require_survived
from pydatalog_ir.words import excerpt

T = TypeVar("T")

_SYNTAX = re.compile(r"<input>:(\d+):(\d+): error: (.*)")
_WIDTH = 160


def guarded(work: Callable[[], T], file: str) -> T:
    """What `work` returns or raises. If LLVM ends the child, that is a `RefusedError`."""
    with TemporaryFile() as answer, TemporaryFile() as said:
        if not (child := os.fork()):
            try:
                faulthandler.disable()
                os.dup2(said.fileno(), 2)
                try:
                    pickle.dump((work(), None), answer)
                except Exception as error:
                    pickle.dump((None, error), answer)
                answer.flush()
                os._exit(0)
            finally:
                os._exit(1)
        try:
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        answer.seek(0), said.seek(0)
        if code:
            require_survived("LLVM", code, words := said.read(), file)
            raise RefusedError(words.decode(errors="replace") or "LLVM crashes on it")
        result: T
        result, failure = pickle.load(answer)
    if failure:
        raise failure
    return result


def cause_of(refusal: RefusedError) -> str:
    """The first thing that LLVM objects to."""
    lines = [line for line in str(refusal).splitlines() if not line.startswith("warning: ")]
    return excerpt("".join(lines[:1]).rpartition("error: ")[2], _WIDTH)


def located(refusal: RefusedError, given: Text | str, help: str = "") -> InputError:
    """The error for assembly that LLVM refuses, or for the bitcode in the file of that name."""
    if isinstance(given, str):
        return InputError(f"cannot read this bitcode: {cause_of(refusal)}", given, help=help)
    if found := _SYNTAX.search(str(refusal)):
        place = min((int(found[1]), int(found[2])), given.place(len(given.text.rstrip())))
        return InputError(excerpt(found[3], _WIDTH), given.name, *place, help=help)
    # The verifier gives no place, but prints the instruction or the symbol that it objects to.
    details = (re.split(r",? [!#]", line.strip())[0] for line in str(refusal).splitlines()[1:])
    quoted = (line.removeprefix("ptr ") for line in details if line)
    offset = max(given.text.find(next(quoted, "")), 0)
    return given.error(offset, f"this is not valid LLVM IR: {cause_of(refusal)}")
