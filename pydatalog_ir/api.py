"""The Python interface."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from pydatalog_ir import frontends
from pydatalog_ir.errors import InputError
from pydatalog_ir.frontends import Request
from pydatalog_ir.frontends.jax import Lowered, Traced, stablehlo
from pydatalog_ir.ir import Source
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.optimizing import optimized, require_sites
from pydatalog_ir.solving import Options, Problem, problems, settle

if TYPE_CHECKING:
    from pydatalog_ir.authoring.queries import Relations
    from pydatalog_ir.report.model import Report, Tuning


class Choices(TypedDict, total=False):
    """The keyword arguments of every function here. They match the command line's options."""

    function: str | None
    activity: Sequence[str] | None
    ret_activity: Sequence[str] | None
    mode: str
    dataflow: bool
    split_input_file: bool
    rules: Sequence[str | Path]
    engine: str
    jobs: int
    flags: Sequence[str]
    types: str | None
    source_root: str | Path | None
    llvm: int | str | Path | None


Given = str | Path | Sequence[Path] | Lowered | Traced
"""A module's text, a file, several files, or a JAX function."""


def _loaded(module: Given, choices: Choices, callers: bool = False) -> tuple[Source, Options]:
    given: dict[str, Any] = {**choices}
    flags, types, root, llvm = (
        given.pop(key, None) for key in ("flags", "types", "source_root", "llvm")
    )
    options = Options(**given)
    if isinstance(module, str):
        return MlirSource(module, "<module>"), options
    if isinstance(module, Path | Sequence):
        paths = [module] if isinstance(module, Path) else [*map(Path, module)]
        request = Request(
            paths,
            flags or (),
            options.function,
            types,
            None,
            root and Path(root),
            callers,
            llvm and str(llvm),
        )
        return frontends.load(request), options
    source = MlirSource(stablehlo(module), "<jax>")
    return source, options._replace(function=options.function or "main")


def analyze(module: Given, **choices: Unpack[Choices]) -> Report:
    """The verdicts and warnings for a module."""
    from pydatalog_ir.report.build import WANTED, build_report

    source, options = _loaded(module, choices)
    return build_report(source.name, (settle(each, WANTED) for each in problems(source, options)))


def optimize(module: Given, **choices: Unpack[Choices]) -> str:
    """The module's text with the demotions applied."""
    return optimized(*_loaded(module, choices))


def tune(module: Given, *, whole_program: bool = False, **choices: Unpack[Choices]) -> Tuning:
    """What the sites' callers allow, and the module's text with that applied."""
    from pydatalog_ir.tuning.report import tuned_modules, tuning_of

    source, options = _loaded(module, choices, callers=True)
    modules = tuned_modules(source, options, whole_program)
    try:
        require_sites(source, options)
    except InputError:
        return tuning_of(source.name, modules)
    text = "".join(each.text() for each in modules)
    return tuning_of(source.name, modules, text)


def relations(module: Given, *names: str, **choices: Unpack[Choices]) -> Relations:
    """The rows of the named relations; by default, of the `@read` ones and those of `rules`."""
    from pydatalog_ir.authoring.queries import solve_relations

    source, options = _loaded(module, choices)
    if options.split_input_file:
        raise InputError("relations are about one module, not a split file", source.name)
    return solve_relations(Problem.of(source, options), names)
