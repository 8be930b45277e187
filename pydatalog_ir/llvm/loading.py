"""From assembly or bitcode to a `Source`, with the LLVM that the module is meant for."""

from __future__ import annotations

from contextlib import suppress

from pydatalog_ir.ir.source import Focus, Text
from pydatalog_ir.llvm import toolchain
from pydatalog_ir.llvm.guard import guarded, located
from pydatalog_ir.llvm.library import Library
from pydatalog_ir.llvm.native import Native, RefusedError
from pydatalog_ir.llvm.source import LlvmSource
from pydatalog_ir.llvm.view import View, view_of
from pydatalog_ir.timing import phase


@phase("parsing with LLVM")
def load(data: bytes, given: Text | str, focus: Focus | None, llvm: str | None) -> LlvmSource:
    """`given` is the assembly in `data`, or the name of the file if that is bitcode."""
    name = given if isinstance(given, str) else given.name
    wanted = 0 if llvm else toolchain.producer(data)
    if llvm:
        first = toolchain.of_option(llvm, name)
    else:
        first = toolchain.nearest(wanted) if wanted else toolchain.preferred()
    try:
        source = _loaded(first.library(name), data, given, focus)
        source.meant_for = wanted or first.version
        return source
    except RefusedError as refusal:
        # The module may name no producer, or another tool may have written it last.
        for other in map(toolchain.Toolchain, () if llvm else toolchain.installed()):
            if other.version != first.version and (api := other.loaded()):
                with suppress(RefusedError):
                    return _loaded(api, data, given, focus)
        may_be_newer = first.version < (toolchain.producer(data) or toolchain.NEWEST)
        help = (
            f"LLVM {first.version} read this: if it is from a newer one, install that"
            * may_be_newer
        )
        raise located(refusal, given, help) from None


def _loaded(api: Library, data: bytes, given: Text | str, focus: Focus | None) -> LlvmSource:
    def parse() -> tuple[str, View]:
        if api.version >= 18:  # The parser would verify the debug info, which the view drops.
            api.set_option("-disable-auto-upgrade-debug-info")
        native = Native.parse(api, data)
        return native.text() if isinstance(given, str) else "", view_of(native, focus)

    if isinstance(given, Text):
        return LlvmSource(given.text, given.name, api, guarded(parse, given.name)[1])
    text, view = guarded(parse, given)
    source = LlvmSource(text, given, api, view)
    source.bitcode = data
    return source
