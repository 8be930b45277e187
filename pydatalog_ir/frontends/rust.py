"""Has rustc write the IR of a file, or of a Cargo package and the crates that it depends on."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from pydatalog_ir import programs
from pydatalog_ir.frontends.diagnostics import compile_error
from pydatalog_ir.frontends.request import operand, require_file
from pydatalog_ir.frontends.rust_sites import stripped
from pydatalog_ir.frontends.units import Unit
from pydatalog_ir.paths import real

_LEVEL = "-Copt-level=2"
"""At level 0 a crate has no bodies for generic code that the standard library has instantiated."""
_FOR_IR = ("-Cdebuginfo=2", "-Cno-prepopulate-passes", "-Clink-dead-code", "-Ccodegen-units=1")
_WRAPPER = f"""#!/bin/sh
rustc=$1
shift
case " $* " in
*" --crate-name ___ "*) exec "$rustc" "$@" ;;
*" --target"*opt-level=[123sz]* | *opt-level=[123sz]*" --target"*) ;;
*" --target"*) set -- -Cdebug-assertions=on "$@" {_LEVEL} ;;
*) exec "$rustc" "$@" ;;
esac
exec "$rustc" "$@" {" ".join(_FOR_IR)} --emit=llvm-bc
"""
"""Adds to the flags that Cargo gives rustc, where RUSTFLAGS would replace the user's own.

Cargo's probe of rustc, build scripts and macros are left alone. At level 0 rustc has assertions on
by default, so those are kept when the level is raised.
"""


def compile_with_rustc(unit: Unit, output: Path) -> None:
    crate = re.sub(r"\W", "_", unit.path.stem, flags=re.ASCII)
    defaults = {"--edition": "2021", "--crate-type": "lib", "--crate-name": crate}
    given = {flag.partition("=")[0] for flag in unit.flags}
    flags = [
        *unit.flags,
        *(f"{key}={value}" for key, value in defaults.items() if key not in given),
    ]
    source = unit.path
    if plain := stripped(unit.path):
        source = _mirrored(unit.path, plain.text, output.with_suffix(".source"))
        flags += [f"--remap-path-prefix={source.parent}={unit.path.parent}", "-Awarnings"]
    written = ["--emit", f"llvm-bc={output}", "--out-dir", str(output.parent), operand(source)]
    done = programs.run(["rustc", _LEVEL, *flags, *_FOR_IR, *written], unit.path, unit.folder)
    if done.returncode:
        raise compile_error(done.stderr, unit.path, unit.folder)


def _mirrored(path: Path, text: str, folder: Path) -> Path:
    """A file with this text, in a new folder that has links to the neighbours of `path`."""
    folder.mkdir()
    for neighbour in real(path).parent.iterdir():
        if neighbour.name != path.name:
            (folder / neighbour.name).symlink_to(neighbour)
    (folder / path.name).write_text(text)
    return folder / path.name


def build_with_cargo(manifest: Path, flags: Sequence[str], scratch: Path) -> list[Path]:
    """One file for each crate. `flags` go to `cargo build`, by default for release."""
    require_file(manifest)
    folder, given = real(manifest).parent, {flag.partition("=")[0] for flag in flags}

    def asked(*command: str) -> str:
        return os.fsdecode(programs.run(command, manifest, folder).stdout.strip())

    scratch.mkdir()
    (wrapper := scratch / "rustc-for-ir").write_text(_WRAPPER)
    wrapper.chmod(0o700)
    command = ["cargo", "build", "--quiet", "--target-dir", str(scratch), *flags]
    command += ["--release"] * given.isdisjoint(("--profile", "--release", "-r"))
    if "--target" not in given:  # With a target named, build scripts and macros are built apart.
        command += ["--target", asked("rustc", "--print", "host-tuple")]
    workspace = asked("cargo", "locate-project", "--workspace", "--message-format=plain")
    had_lock = (lock := Path(workspace or manifest).with_name("Cargo.lock")).exists()
    try:
        done = programs.run(command, manifest, folder, {"RUSTC_WRAPPER": str(wrapper)})
    finally:
        if not had_lock:
            lock.unlink(missing_ok=True)
    if done.returncode:
        raise compile_error(done.stderr, manifest, folder)
    return sorted(scratch.glob("*/*/deps/*.bc"))
