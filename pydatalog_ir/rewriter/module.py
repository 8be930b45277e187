"""A module's text with new activities at its sites."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from pydatalog_ir.reader import Module, Source
from pydatalog_ir.sites import Site
from pydatalog_ir.solving import Options, Problem, problems, settle

if TYPE_CHECKING:
    from pydatalog_ir.rewriter.copies import Copy

_Changed = Iterable[tuple[int, Site, Site]]
"""Each site's number, and the site before and after. Each way to write them is imported on use."""


def optimized(source: Source, options: Options) -> str:
    """The text of `source` with the demotions applied. For LLVM IR, that is its assembly."""
    require_sites(source, options)
    return "".join(rewritten(each, settle(each).after) for each in problems(source, options))


def require_sites(source: Source, options: Options) -> None:
    if options.function is not None:
        help = "leave out --function, or ask for the report alone"
        raise source.error(0, "a function that is named by --function has no site to rewrite", help)


def rewritten(problem: Problem, after: Sequence[Site], copies: Mapping[int, Copy] = {}) -> str:
    """`copies` has, by site, the function to put in place of its own. This uses up the IR."""
    module, source = problem.module, problem.module.source
    pairs = enumerate(zip(problem.sites, after, strict=True))
    changed = {id(old.op): (n, old, new) for n, (old, new) in pairs if old != new or n in copies}
    if not changed:
        return source.original
    if source.original is source.text:
        return _rewritten_mlir(module, changed.values(), copies)
    return _rewritten_assembly(module, changed.values(), copies)


def _rewritten_mlir(module: Module, changed: _Changed, copies: Mapping[int, Copy]) -> str:
    from pydatalog_ir.rewriter.calls import rewrite_call
    from pydatalog_ir.rewriter.dialect import DialectEditor
    from pydatalog_ir.rewriter.pattern import Demotion
    from pydatalog_ir.rewriter.splice import rewrite

    editor, demotions = DialectEditor(module), []
    names = {number: editor.write_copy(copy) for number, copy in copies.items()}
    for number, old, new in changed:
        if old.call:
            rewrite_call(old, new, module, editor.writer(old), names.get(number))
        else:
            demotions.append(Demotion(old, new, names.get(number)))
    return rewrite(module, demotions, editor.edits)


def _rewritten_assembly(module: Module, changed: _Changed, copies: Mapping[int, Copy]) -> str:
    from pydatalog_ir.llvm.importer import Imported
    from pydatalog_ir.rewriter.assembly import AssemblyEditor
    from pydatalog_ir.rewriter.assembly_copies import write_copies
    from pydatalog_ir.rewriter.calls import rewrite_call

    assert isinstance(module.source, Imported)
    editor = AssemblyEditor(module.source)
    names = write_copies(editor, copies) if copies else {}
    for number, old, new in changed:
        rewrite_call(old, new, module, editor.writer(old), names.get(number))
    return editor.text()
