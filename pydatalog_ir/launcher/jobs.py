"""The commands that clang's driver would run, and how each is changed to run a part of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydatalog_ir.frontends.clang import PLUG_IN
from pydatalog_ir.frontends.units import level_of

UP_TO_THE_VECTORIZER = "-flto=thin"
"""ThinLTO's first half simplifies, runs Enzyme, and stops."""
_ACTIONS = ("-emit-obj", "-emit-llvm-bc")
_WITH_FILE = re.compile(
    r"-(?:MT|dependency-(?:file|dot)|header-include-file|serialize-diagnostic-file"
    r"|diagnostic-log-file)"
)
_ONCE = re.compile(r"-(?:M[PGV]|sys-header-deps|ftime-trace.*|stats-file=.*|Werror.*)")
"""The user's own command has written these files, and has judged the warnings."""
_INSTRUMENTS = re.compile(
    r"-f(?:sanitize=|sanitize-coverage|profile-|test-coverage|memory-profile|xray-instrument"
    r"|cuda-is-device|cuda-include|openmp-targets|embed-|split-lto-unit|whole-program-vtables)"
)
_GIVES_IR = re.compile(r"-emit-llvm-bc|-ffat-lto-objects|--?(plugin-opt=|lto-)emit-llvm")
_VECTOR_MATH = re.compile(r"(-fveclib|-vector-library)=(?!none)")


class Job(NamedTuple):
    words: Sequence[str]

    @property
    def output(self) -> str:
        return self.value("-o")

    def value(self, option: str) -> str:
        places = [n for n, word in enumerate(self.words[:-1]) if word == option]
        return self.words[places[-1] + 1] if places else ""

    @property
    def compiles(self) -> bool:
        """It makes an object of a source file."""
        is_front_end = self.words[1] in ("-cc1", "-fc1") and self.words[-3] == "-x"
        return is_front_end and any(word in _ACTIONS for word in self.words) and self.output != "-"

    @property
    def source(self) -> str:
        return self.words[-1]

    @property
    def level(self) -> str:
        """A linker is given it as `-plugin-opt=O3`, and takes O2 if it is not."""
        if self.compiles:
            return level_of(self.words)
        return ["O2", *re.findall(r"(?m)^--?(?:plugin-opt=|lto-)(O\d)$", "\n".join(self.words))][-1]

    @property
    def plug_in(self) -> str | None:
        """The Enzyme that it loads."""
        files = (word.rpartition("=")[2] for word in self.words)
        return next((f for f in files if PLUG_IN.search(f) and f.endswith((".so", ".dylib"))), None)

    @property
    def enzyme_options(self) -> list[str]:
        found = re.findall(
            r"(?m)^(?:--?mllvm=|--?plugin-opt=)?(--?enzyme-.*)", "\n".join(self.words)
        )
        return [word for option in found for word in ("-mllvm", option)]

    @property
    def has_debug_info(self) -> bool:
        return any(word.startswith("-debug-info-kind=") for word in self.words)

    @property
    def leaves_it_to_the_linker(self) -> bool:
        return any(word.startswith("-flto") for word in self.words) and not self.plug_in

    @property
    def circumstances(self) -> Iterator[str]:
        """The words of `build_has`, in rules/clients/tuning/facts.dl."""
        if self.plug_in and not any(map(_GIVES_IR.fullmatch, self.words)):
            yield "no later Enzyme"
        if any(map(_VECTOR_MATH.search, self.words)):
            yield "vector math"

    @property
    def obstacle(self) -> str:
        """Why what it makes cannot be made again from our module, if it cannot."""
        if self.level == "O0":
            return "it is built at -O0"
        found = next(filter(_INSTRUMENTS.match, self.words), None)
        return f"it is built with {found}" if found else ""

    @property
    def raw(self) -> list[str]:
        """The flags that give IR with debug info, and with as few of LLVM's passes as can be."""
        if self.words[1] == "-fc1":
            return [UP_TO_THE_VECTORIZER, "-debug-info-kind=standalone"]
        return [
            "-disable-llvm-passes",
            *["-debug-info-kind=constructor"] * (not self.has_debug_info),
        ]

    @property
    def passive(self) -> list[str]:
        """The flags with which no pass runs. flang has none."""
        return ["-disable-llvm-passes"] * (self.words[1] == "-cc1")

    def again(self, *more: str, given: str = "", bitcode: str = "") -> list[str]:
        """The compile command, with no warnings and no Enzyme pass unless `more` loads that.

        It reads the IR in `given`, or writes IR to `bitcode`.
        """
        *flags, _, language, source = self._without_side_files()
        if bitcode:
            flags = [word for word in flags if word not in _ACTIONS] + ["-emit-llvm-bc"]
            flags[flags.index("-o") + 1] = bitcode
        return [*flags, "-w", *more, "-x", *(("ir", given) if given else (language, source))]

    def _without_side_files(self) -> Iterator[str]:
        for word in (words := iter(self.words)):
            if _WITH_FILE.fullmatch(word):
                next(words)
            elif not _ONCE.fullmatch(word) and word != f"-fpass-plugin={self.plug_in}":
                yield word
