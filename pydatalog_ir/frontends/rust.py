"""Has rustc write the IR of a file, or of a Cargo package and the crates that it depends on."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydatalog_ir import programs
from pydatalog_ir.frontends.diagnostics import compile_error
from pydatalog_ir.frontends.request import operand, require_file
from pydatalog_ir.frontends.rust_sites import Attribute, mirror, stripped
from pydatalog_ir.frontends.units import Unit
from pydatalog_ir.paths import real

_LEVEL = "-Copt-level=2"
"""At level 0 a crate has no bodies for generic code that the standard library has instantiated."""
_FOR_IR = ("-Cdebuginfo=2", "-Cno-prepopulate-passes", "-Clink-dead-code", "-Ccodegen-units=1")
_WRAPPER = f"""#!/bin/sh
rustc=$1 held=
shift
for flag; do
  shift
  case $held$flag in -Z) held=-Z; continue ;; -Zautodiff*) ;; *) set -- "$@" "$held$flag" ;; esac
  held=
done
if [ -n "$STRIPPED_WORKSPACE" ] && [ . -ef "$WORKSPACE" ]; then
  cd "$STRIPPED_WORKSPACE"
  set -- "$@" --remap-path-prefix="$(pwd -P)=$WORKSPACE" --cap-lints=allow
fi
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
by default, so those are kept when the level is raised. `-Zautodiff` is dropped, and the workspace's
own crates are compiled from the copy that has no autodiff attributes.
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
    if texts := stripped([real(unit.path)]).texts:
        mirror(real(unit.path).parent, texts, copy := output.with_suffix(".source"))
        source = copy / real(unit.path).name
        flags += [f"--remap-path-prefix={source.parent}={unit.path.parent}", "-Awarnings"]
    written = ["--emit", f"llvm-bc={output}", "--out-dir", str(output.parent), operand(source)]
    done = programs.run(["rustc", _LEVEL, *flags, *_FOR_IR, *written], unit.path, unit.folder)
    if done.returncode:
        raise compile_error(done.stderr, unit.path, unit.folder)


class Crates(NamedTuple):
    modules: list[bytes]
    sites: list[Attribute]


def build_with_cargo(manifest: Path, flags: Sequence[str], scratch: Path) -> Crates:
    """`flags` go to `cargo build`, by default for release."""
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
    root = real(Path(workspace or manifest)).parent
    environment, plain = {"RUSTC_WRAPPER": str(wrapper)}, stripped(_sources(root))
    if plain.texts:
        mirror(root, plain.texts, scratch / "source")
        environment |= {"WORKSPACE": str(root), "STRIPPED_WORKSPACE": str(scratch / "source")}
    had_lock = (lock := root / "Cargo.lock").exists()
    try:
        done = programs.run(command, manifest, folder, environment)
    finally:
        if not had_lock:
            lock.unlink(missing_ok=True)
    if done.returncode:
        raise compile_error(done.stderr, manifest, folder)
    # Each file that rustc has read is the target of an empty rule in a crate's .d file.
    rules = "".join(path.read_text() for path in scratch.glob("*/*/deps/*.d"))
    read = {real(root / name.replace("\\ ", " ")) for name in re.findall(r"(?m)^(.+):$", rules)}
    return Crates(
        [path.read_bytes() for path in sorted(scratch.glob("*/*/deps/*.bc"))],
        [site for path, sites in plain.sites.items() if path in read for site in sites],
    )


def _sources(root: Path) -> list[Path]:
    return sorted(p for p in root.rglob("*.rs") if p.is_file() and root / "target" not in p.parents)
