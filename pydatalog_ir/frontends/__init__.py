"""From the user's own files to one module."""

from __future__ import annotations

from pathlib import Path

from pydatalog_ir import files
from pydatalog_ir.frontends.request import COMPILED, Request, project_file
from pydatalog_ir.ir import Source

__all__ = ["Request", "is_source", "load"]


def is_source(path: Path) -> bool:
    """It goes through a compiler, and so takes flags."""
    return project_file(path).suffix.lower() in (*COMPILED, ".json", ".toml", ".jl")


def load(request: Request) -> Source:
    first, *others = request.paths
    if any(path.suffix in (".jl", ".jlir") for path in request.paths):
        from pydatalog_ir.frontends.julia import lowered

        source = lowered(request)
    elif request.types is not None:
        raise request.error("--types is for Julia files")
    elif others or is_source(first) or first.suffix in (".a", ".o", ".so"):
        from pydatalog_ir.frontends.linking import linked

        source = linked(request)
    else:
        source = files.load(first, request.focus, request.llvm)
    source.source_root, source.arguments = request.source_root, request.arguments()
    return source
