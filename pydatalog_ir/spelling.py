"""Symbols as their source spells them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from pydatalog_ir.errors import InputError
from pydatalog_ir.words import excerpt

_MANGLED = re.compile(r"_[ZR][\w$.]{1,4000}", re.ASCII)
_FLANG = re.compile(r"_Q(?:[MSFPE][a-z0-9_]*)+")
_RUST_HASH = re.compile(r"::h[0-9a-f]{16}$|\[[0-9a-f]+\]")
_TEMPLATE = re.compile(r"<[^<>]*>|\[abi:\w+\]")


def demangled(symbols: Iterable[str], *, parameters: bool = False) -> dict[str, str]:
    """The names of flang's symbols and, if `c++filt` is installed, of those of C++ and Rust."""
    listed = list(symbols)
    found = {s: "::".join(re.findall(r"[a-z0-9_]+", s[2:])) for s in listed if _FLANG.fullmatch(s)}
    if mangled := [symbol for symbol in listed if _MANGLED.fullmatch(symbol)]:
        import subprocess

        command = ["c++filt", "--no-strip-underscore", *["--no-params"] * (not parameters)]
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            run = subprocess.run(
                command, input="\n".join(mangled), capture_output=True, text=True, timeout=20
            )
            pairs = zip(mangled, run.stdout.splitlines(), strict=True)
            found |= {symbol: _RUST_HASH.sub("", name) for symbol, name in pairs if name != symbol}
    return found


def matching(wanted: str, symbols: Iterable[str]) -> list[str]:
    """The symbols that `wanted` may mean. It may lack scopes, template arguments and parameters."""
    listed, wanted = list(symbols), wanted.removeprefix("@")
    if wanted in listed:
        return [wanted]
    plain = "".join(wanted.split())
    last = re.findall(r"\w+", _without_templates(plain.partition("(")[0]).lower())[-1:]
    likely = [symbol for symbol in listed if "".join(last) in symbol.lower() or "operator" in plain]
    whole: list[str] = []
    within: list[str] = []
    for symbol, name in demangled(likely, parameters="(" in plain).items():
        sought = plain.lower() if symbol.startswith("_Q") else plain
        for spelled in (name, _without_templates(name)):
            if "".join(spelled.split()) == sought:
                whole.append(symbol)
            elif "".join(spelled.split()).endswith(f"::{sought}" if "(" not in plain else sought):
                within.append(symbol)
    fortran = [symbol for symbol in listed if symbol == f"{plain.lower()}_"]
    return [*dict.fromkeys(whole or within or fortran)]


def _without_templates(name: str) -> str:
    while (shorter := _TEMPLATE.sub("", name)) != name:
        name = shorter
    return name.rstrip(":")


def choose(
    wanted: str, functions: Mapping[str, bool], error: Callable[[str, str], InputError]
) -> str:
    """The symbol of one function. `functions` says of each whether it has a body."""
    found = matching(wanted, functions)
    found = [symbol for symbol in found if functions[symbol]] or found
    if len(found) == 1:
        return found[0]
    shown = excerpt(wanted.removeprefix("@"))
    if found:
        names = demangled(found, parameters=True)
        distinct = len(set(names.values())) == len(found)
        lines = [f"\n    {names[s] if distinct else s}" for s in found[:12]] + ["\n    ..."] * (
            len(found) > 12
        )
        raise error(
            f"{len(found)} functions are called {shown}", f"name one of these:{''.join(lines)}"
        )
    from difflib import get_close_matches

    names = demangled(functions)
    known = [*dict.fromkeys(names.get(symbol, symbol) for symbol in functions)]
    close = [name for name in known if wanted in name] or get_close_matches(
        wanted, known, cutoff=0.4
    )
    help = f"did you mean {' or '.join(map(excerpt, close[:3]))}?" if close else ""
    raise error(f"there is no function @{shown}", help)
