"""Compiles what needs it, links everything, and optimizes as the user's own build would."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pydatalog_ir import files
from pydatalog_ir.frontends.archives import modules_in
from pydatalog_ir.frontends.compiling import compile_all, toolchain_for
from pydatalog_ir.frontends.entry import Entry
from pydatalog_ir.frontends.request import COMPILED, Request, project_file
from pydatalog_ir.frontends.rust import build_with_cargo
from pydatalog_ir.frontends.rust_sites import Attribute, stripped
from pydatalog_ir.frontends.units import Unit, configurations
from pydatalog_ir.ir import Source
from pydatalog_ir.ir.source import Focus
from pydatalog_ir.llvm.guard import cause_of, guarded
from pydatalog_ir.llvm.library import Kind, Library, Linkage
from pydatalog_ir.llvm.native import Native, RefusedError
from pydatalog_ir.llvm.optimizer import optimize
from pydatalog_ir.llvm.source import LlvmSource
from pydatalog_ir.llvm.view import View, view_of
from pydatalog_ir.paths import real
from pydatalog_ir.timing import phase


class Program(NamedTuple):
    modules: Sequence[bytes]
    level: str


def linked(request: Request) -> Source:
    ways, paths = configurations(request), [*map(project_file, request.paths)]
    units = [*dict.fromkeys(chain(*ways))]
    manifests = [path for path in paths if path.name == "Cargo.toml"]
    others = [p for p in paths if p.suffix.lower() not in (*COMPILED, ".json", ".toml")]
    given = [(path, module) for path in others for module in modules_in(path)]
    if not (units or manifests) and len(given) == 1 and others[0].suffix != ".a":
        return files.load(others[0], request.focus, request.llvm)
    if not (units or manifests or given):
        raise request.error("this lists no C, C++, Fortran or Rust file")
    common = [module for _, module in given]
    toolchain = toolchain_for(request, units, common, rust=bool(manifests))
    files_in_rust = [real(unit.path) for unit in units if unit.compiler == "rustc"]
    sites = [*chain(*stripped(files_in_rust).sites.values())]
    with TemporaryDirectory() as name:
        own = {
            u: path.read_bytes() for u, path in compile_all(units, toolchain, Path(name)).items()
        }
        for number, manifest in enumerate(manifests):
            crates = build_with_cargo(manifest, request.flags, Path(name, f"cargo{number}"))
            common += crates.modules
            sites += crates.sites
    programs = [
        Program([*map(own.__getitem__, way), *common], _level(way, bool(manifests))) for way in ways
    ]
    try:
        sites = sites if request.function is None else []
        return optimized_source(programs, toolchain.library(request.name), request, sites)
    except RefusedError as refusal:
        for path, module in given:  # If one of these is to blame, its error has a place.
            files.read(module, str(path), Focus(), request.llvm or str(toolchain.version))
        help = "name, after the database, the files of one program" * ("multiply" in str(refusal))
        raise request.error(f"these files cannot be linked: {cause_of(refusal)}", help) from None


@phase("linking and optimizing with LLVM")
def optimized_source(
    programs: Sequence[Program], api: Library, request: Request, sites: Sequence[Attribute] = ()
) -> LlvmSource:
    requests = [request] * (request.function is not None)
    requests += [request._replace(function=site.function, line=site.line) for site in sites]
    text, view, roots, raw = guarded(
        lambda: _built(api, programs, requests, request.callers), request.name
    )
    source = LlvmSource(text, request.name, api, view)
    source.language, source.roots, source.configurations = "compiled", roots, len(programs)
    source.level, source.raw, source.asked = programs[0].level, raw, [site.asked for site in sites]
    return source


def _level(units: Sequence[Unit], rust: bool) -> str:
    """The highest that the program is compiled at."""
    levels = [unit.level for unit in units] + ["O2" if rust else "O0"]
    return max(levels, key=["O0", "O1", "Oz", "Os", "O2", "O3"].index)


def _built(
    api: Library, programs: Sequence[Program], named: Sequence[Request], callers: bool
) -> tuple[str, View, list[str], bytes | None]:
    """Also gives the symbols of the functions that are `named`, and the raw bitcode."""
    context, wholes, raw = api.ContextCreate(), [], None
    roots: list[str] = []
    for number, program in enumerate(programs):
        parts = [Native.parse(api, module, context) for module in program.modules]
        # A project may have several programs.
        mains = ((part, api.GetNamedFunction(part.handle, b"main")) for part in parts)
        for count, (part, main) in enumerate(
            m for m in mains if m[1] and not api.IsDeclaration(m[1])
        ):
            part.rename(main, f"main.{count}" if count else "main")
        whole = _joined(parts)
        whole.verify()
        entries = [Entry(whole, request) for request in named]
        if program.level != "O0":
            raw = whole.bitcode()
            optimize(whole, program.level, [entry.function for entry in entries])
        own = [entry.with_source_arguments() for entry in entries]
        if number:
            _set_apart(whole, f"~{number}")
        wholes.append(whole)
        roots += map(whole.name, own)
    whole = _joined(wholes)
    return whole.text(), view_of(whole, Focus(roots, callers)), roots, raw


def _joined(parts: list[Native]) -> Native:
    """Each link takes time for all that its two modules hold, so they are linked in pairs."""
    while parts[1:]:
        for first, second in zip_longest(parts[::2], parts[1::2]):
            if second:
                first.link(second)
        parts = parts[::2]
    return parts[0]


def _set_apart(native: Native, suffix: str) -> None:
    """Renames what a further configuration defines, so that it can stand beside the first."""
    api = native.api
    for name, symbol in native.symbols().items():
        if api.IsDeclaration(symbol) or name.startswith("llvm."):
            continue
        if api.GetValueKind(symbol) in (Kind.FUNCTION, Kind.VARIABLE):
            api.SetComdat(symbol, None)
        if name.startswith("enzyme_"):  # A marker is known by its name.
            api.SetLinkage(symbol, Linkage.weak)
        else:
            native.rename(symbol, name + suffix)
