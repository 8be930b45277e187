"""Has Cython compile the engine's machine. Without a C compiler, the package runs it as Python."""

import tempfile
from pathlib import Path

from Cython.Build import cythonize
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension

MACHINE = "pydatalog_ir.datalog.machine"


class MachineHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        source = Extension(MACHINE, [f"{MACHINE.replace('.', '/')}.py"], extra_compile_args=["-g0"])
        with tempfile.TemporaryDirectory() as scratch:
            (extension,) = cythonize([source], build_dir=scratch, quiet=True)
            extension.optional = True
            command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
            command.inplace, command.build_lib, command.build_temp = True, scratch, scratch
            command.ensure_finalized()
            built = command.get_ext_filename(MACHINE)
            Path(built).unlink(missing_ok=True)
            command.run()
        if Path(built).exists():
            build_data.update(artifacts=[built], pure_python=False, infer_tag=True)
