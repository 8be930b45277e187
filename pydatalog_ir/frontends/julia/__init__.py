"""Runs a Julia file, and has `main.jl` write one of its functions as MLIR."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from pydatalog_ir import programs
from pydatalog_ir.errors import InputError
from pydatalog_ir.frontends.request import Request, require_file
from pydatalog_ir.ir import Source
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.paths import real, shown


def lowered(request: Request) -> Source:
    file, *others = request.paths
    if others:
        raise request.error("a Julia file comes alone", "include the others from it")
    if request.function is None or request.types is None:
        help = "add, for example, --function loss --types 'Vector{Float64}, Float64'"
        raise request.error("a Julia file needs a function and the types of its arguments", help)
    require_file(file)
    projects = (folder for folder in real(file).parents if any(folder.glob("*Project.toml")))
    options = [f"--project={project}" for project in projects][:1]
    with TemporaryDirectory() as folder:
        out, script = Path(folder, "module.mlir"), Path(__file__).with_name("main.jl")
        # Optimizing the translator would take longer than running it.
        options += ["--startup-file=no", "-O0", *request.flags, str(script)]
        command = ["julia", *options, str(real(file)), request.function, request.types, str(out)]
        done = programs.run(command, file)
        if not out.exists():
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            message = f"julia ended before it got to {request.function}"
            raise request.error(f"{message}: {said}" if said else message)
        text = out.read_text("utf-8", "replace")
    if text.startswith("error\n"):
        _, where, line, help, message = text.split("\n", 4)
        raise InputError(message, shown(Path(where)), int(line), help=help)
    source = MlirSource(text, request.name)
    source.language, source.roots = "julia", [request.function]
    return source
