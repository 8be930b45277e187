"""Runs the import, and maps its text and its errors back to the user's lines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from pydatalog_ir.errors import InputError
from pydatalog_ir.llvm import debug, simplify, tools
from pydatalog_ir.llvm.assembly import Assembly
from pydatalog_ir.llvm.parameters import Parameters
from pydatalog_ir.llvm.prepare import TAG, prepared
from pydatalog_ir.llvm.reach import Unreached, unreached
from pydatalog_ir.llvm.restore import Restored, restored, spelled
from pydatalog_ir.reader.source import Focus, Source
from pydatalog_ir.reader.syntax import excerpt
from pydatalog_ir.timing import phase

_OPTIONS = [
    "--import-llvm",
    "--mlir-print-debuginfo",
    "--mlir-print-local-scope",
    "--mlir-print-assume-verified",
]
_ERROR = re.compile(rf"(?:(<stdin>|{TAG}):(\d+):(\d+): )?error: (?!<stdin>:\d)(.*)")
_WIDTH = 160


class Imported(Source):
    """MLIR text whose places are those of the LLVM assembly that it came from."""

    def __init__(self, found: Restored, assembly: Assembly, bitcode: bytes | None) -> None:
        super().__init__(found.text, assembly.source.name)
        self.assembly = assembly
        self._origins, self._callers = found.origins, found.callers
        self._bitcode = bitcode
        self._parameters = Parameters(assembly)
        self._locations = debug.Locations(assembly)
        self._names: dict[str, list[str]] = {}
        self._variables: dict[str, dict[str, str]] = {}

    @property
    def original(self) -> str:
        return self.assembly.text

    def parameter_names(self, function: str) -> list[str]:
        if function not in self._names:
            found = self.assembly.definitions.get(function)
            self._names[function] = self._parameters.names(found) if found else []
        return self._names[function]

    def variable(self, function: str, value: str) -> str:
        if function not in self._variables:
            found = self.assembly.definitions.get(function)
            named = debug.variables(self.assembly, found) if found else {}
            self._variables[function] = {spelled(own): name for own, name in named.items()}
        return self._variables[function].get(value, "")

    def location(self, offset: int) -> str:
        """The nodes of the op and of the calls that `opt` has inlined it through, a line each."""
        line = bisect_right(self._line_starts, offset) - 1
        own = self._locations.at(origin) if (origin := self._origins[line]) else ""
        callers = self._callers.get(line)
        return "\n".join([own, *map(self._locations.at, callers)]) if callers else own

    def compiled_from(self, offset: int) -> Iterator[tuple[str, int, int]]:
        for node in self.location(offset).split("\n"):
            yield from self._locations.places(node)

    def encode(self, text: str) -> bytes:
        if self._bitcode is None:
            return text.encode()
        if text == self.original:
            return self._bitcode
        output, diagnostics = tools.run("llvm-as", [], text.encode(), self.name)
        if output is None:
            raise InputError(f"cannot write bitcode: {excerpt(diagnostics, _WIDTH)}", self.name)
        return output

    def origin(self, offset: int) -> int:
        """The offset in the assembly of what a character came from."""
        return self._origins[super().place(offset)[0] - 1]

    def place(self, offset: int) -> tuple[int, int]:
        return self.assembly.source.place(self.origin(offset))

    def lines(self, offsets: Iterable[int]) -> list[int]:
        return self.assembly.source.lines([self._origins[n - 1] for n in super().lines(offsets)])

    def line_at(self, offset: int) -> str:
        return self.assembly.source.line_at(self.origin(offset))

    def split(self) -> list[Source]:
        return [self]


def disassemble(bitcode: bytes, name: str) -> bytes:
    """The assembly for bitcode. The importer reads bitcode too, but would drop the metadata."""
    output, diagnostics = tools.run("llvm-dis", [], bitcode, name)
    if output is None:
        cause = excerpt(diagnostics.partition("\n")[0].rpartition("error: ")[2], _WIDTH)
        help = "the file must be whole, and from an LLVM no newer than llvm-dis"
        help = tools.too_old("llvm-dis") or help
        raise InputError(f"cannot read this bitcode: {cause}", name, help=help)
    return output


@phase("preparing and restoring LLVM IR")
def import_llvm(source: Source, bitcode: bytes | None, focus: Focus | None) -> Imported:
    """The MLIR for LLVM assembly, which may have come from `bitcode`. With no focus, all of it."""
    left_out = unreached(source.text, focus) if focus else Unreached([], [])
    assembly = Assembly(source, left_out.spans)
    if focus and simplify.is_worthwhile(assembly, focus):
        given = prepared(assembly, left_out.declarations, simplify.permissions(assembly, focus))
        smaller, _ = tools.run("opt", simplify.OPTIONS, given.encode(), source.name)
        options = [*_OPTIONS, "--disable-auto-upgrade-debug-info"]  # That would verify it again.
        if smaller and (output := tools.run("mlir-translate", options, smaller, source.name)[0]):
            imported = Imported(restored(output, assembly), assembly, bitcode)
            imported.simplified = True
            return imported
    given = prepared(assembly, left_out.declarations)
    output, diagnostics = tools.run("mlir-translate", _OPTIONS, given.encode(), source.name)
    if output is None:
        error = _failure(diagnostics, assembly)
        producer = re.search(r'!"[\w ]*(?:clang|flang|LLVM) version (\d+)', source.text)
        if help := tools.too_old("mlir-translate", int(producer[1]) if producer else 0):
            message = f"mlir-translate may be too old for this: {error.message}"
            raise InputError(message, error.file, error.line, error.column, help=help)
        raise error
    return Imported(restored(output, assembly), assembly, bitcode)


def _failure(diagnostics: str, assembly: Assembly) -> InputError:
    source = assembly.source
    if not (error := _ERROR.search(diagnostics)):
        # LLVM's verifier gives no place, but prints the instruction that it objects to.
        cause, *details = diagnostics.strip().split("\n")
        quoted = (re.split(r",? [!#]", line.strip())[0] for line in details if line[:2] == "  ")
        offset = max(source.text.find(next(quoted, "")), 0)
        return source.error(offset, f"this is not valid LLVM IR: {excerpt(cause, _WIDTH)}")
    message = excerpt(re.split(r",? !dbg", error[4])[0], _WIDTH)
    place = int(error[2] or 0), int(error[3] or 0)
    if error[1] == "<stdin>" and place[0]:
        end = source.place(len(source.text.rstrip()))
        return InputError(message, source.name, *min(place, end))
    help = "mlir-translate cannot import this: try a newer one, or leave this code out"
    if error[1] == TAG:
        return InputError(message, source.name, source.place(place[0])[0], help=help)
    named = (assembly.definitions.get(name) for name in re.findall(r"@([-\w$.]+)", error[4]))
    return source.error(next((found.start for found in named if found), 0), message, help)
