"""Gives a new function debug info of its own, since no two functions may share a subprogram."""

from __future__ import annotations

from collections.abc import Sequence

from pydatalog_ir.llvm.library import counted
from pydatalog_ir.llvm.native import Native

_C99, _FULL_DEBUG = 11, 1


def describe(
    native: Native, function: int, like: int, parameters: Sequence[str] = ()
) -> int | None:
    """The new subprogram of `function`, which has the place of `like`; none if that has none."""
    api = native.api
    if not (old := api.GetSubprogram(like)) or not (file := api.DIScopeGetFile(old)):
        return None
    builder, line, nothing = (
        api.CreateDIBuilder(native.handle),
        api.DISubprogramGetLine(old),
        (b"", 0),
    )
    api.DIBuilderCreateCompileUnit(
        *(builder, _C99, file, *nothing, True, *nothing, 0, *nothing),
        *(_FULL_DEBUG, 0, False, False, *nothing, *nothing),
    )
    type = api.DIBuilderCreateSubroutineType(builder, file, *counted([]), 0)
    name = native.name(function).encode()
    new: int = api.DIBuilderCreateFunction(
        builder, file, name, len(name), *nothing, file, line, type, True, True, line, 0, True
    )
    for number, word in enumerate(map(str.encode, parameters), 1):
        api.DIBuilderCreateParameterVariable(
            builder, new, word, len(word), number, file, line, None, True, 0
        )
    api.DIBuilderFinalize(builder)
    api.SetSubprogram(function, new)
    return new
