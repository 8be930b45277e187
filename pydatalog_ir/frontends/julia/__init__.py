"""Runs a Julia file, and has `Lowering.jl` write the functions that it differentiates as MLIR."""

from __future__ import annotations

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from pydatalog_ir import programs
from pydatalog_ir.errors import InputError
from pydatalog_ir.frontends.request import Request, require_file
from pydatalog_ir.ir import Source
from pydatalog_ir.ir.source import Asked
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.paths import real, shown


def lowered(request: Request) -> Source:
    file, *others = request.paths
    if others:
        raise request.error("a Julia file comes alone", "include the others from it")
    if (request.function is None) != (request.types is None):
        help = "give both, as in --function loss --types 'Vector{Float64}, Float64'"
        raise request.error("a Julia function needs its name and the types of its arguments", help)
    require_file(file)
    if file.suffix == ".jlir":  # The package in julia/ has written it.
        return _source(file.read_text("utf-8", "replace"), request)
    named = [] if request.function is None else [request.function, request.types or ""]
    projects = (folder for folder in real(file).parents if any(folder.glob("*Project.toml")))
    options = [f"--project={project}" for project in projects][:1]
    with TemporaryDirectory() as folder:
        out, script = Path(folder, "module.mlir"), Path(__file__).with_name("main.jl")
        # The script runs once, so optimizing it would cost more than it saves.
        options += ["--startup-file=no", "-O0", *request.flags, str(script)]
        command = ["julia", *options, str(real(file)), str(out), *named]
        done = programs.run(command, file)
        if not out.exists():
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            message = f"julia ended before it got to {request.function or 'the end'}"
            raise request.error(f"{message}: {said}" if said else message)
        return _source(out.read_text("utf-8", "replace"), request)


def _source(text: str, request: Request) -> Source:
    if text.startswith("error\n"):
        _, where, line, help, message = text.split("\n", 4)
        raise InputError(message, shown(Path(where)), int(line), help=help)
    source = MlirSource(text, request.name)
    source.language = "julia"
    types, sites = (
        [line.split("\t") for line in re.findall(rf"(?m)^// {kind}\t(.*)", text)]
        for kind in ("types", "site")
    )
    if request.function is not None:
        source.roots, source.asked = [request.function], [Asked(*_split(types[0]))]
    for own, (mode, careful, file, line, result, marks, shadows) in zip(types, sites, strict=False):
        place = shown(Path(file)), int(line), 0
        source.asked.append(
            Asked(
                *_split(own),
                mode,
                marks.split(",") if marks else [],
                result,
                careful == "true",
                shadows.split(","),
                place,
            )
        )
    return source


def _split(types: list[str]) -> tuple[str, list[str]]:
    return types[0], types[1:]
