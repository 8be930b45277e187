"""Makes a command's outputs again from tuned modules. Whatever fails, the compiler's own stay."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from pydatalog_ir import programs
from pydatalog_ir.errors import InputError
from pydatalog_ir.frontends.archives import has_bitcode
from pydatalog_ir.frontends.clang import jobs_in
from pydatalog_ir.launcher import Switches, may_have_site
from pydatalog_ir.launcher.jobs import UP_TO_THE_VECTORIZER, Job
from pydatalog_ir.launcher.modules import Analyzed, Plan
from pydatalog_ir.launcher.pool import SOURCE, use_pool
from pydatalog_ir.llvm import toolchain
from pydatalog_ir.llvm.guard import guarded
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.words import excerpt

_EMIT_IR, _NO_PASSES = "--plugin-opt=emit-llvm", "--lto-newpm-passes=verify"


class _DeclinedError(Exception):
    """Why the compiler's own output stays."""


def rebuild(command: Sequence[str], switches: Switches) -> None:
    with TemporaryDirectory() as folder:
        build = _Build(command, switches, Path(folder))
        try:
            build.run()
        except Exception as error:  # Not even a fault of ours may break the user's build.
            build.restore()
            cause = error.message if isinstance(error, InputError) else str(error) or repr(error)
            if not switches.warn_only or switches.verbose:
                build.say(f"the derivative is not tuned, since {excerpt(cause, 200)}")
        except BaseException:
            build.restore()
            raise


class _Build:
    def __init__(self, command: Sequence[str], switches: Switches, scratch: Path) -> None:
        self.command, self.switches, self.scratch = command, switches, scratch
        self.name = command[0]
        """The file that messages are about."""
        self._numbers = count()
        self._originals: dict[Path, Path] = {}

    def say(self, words: str) -> None:
        sys.stderr.write(f"{self.name}: remark: {words}\n")

    def run(self) -> None:
        said = self._call([*self.command, "-###"])
        jobs = [Job(words) for words in jobs_in(said) if len(words) > 3]
        compiles = [job for job in jobs if job.compiles]
        link = jobs[-1] if jobs and not jobs[-1].words[1].startswith(("-cc1", "-fc1")) else None
        if not compiles and not (link and link.plug_in):
            return
        compiler = compiles[0].words[0] if compiles else self._driver(said)
        if not (own := toolchain.of_program(compiler)):
            raise _DeclinedError(f"the LLVM of {compiler} is not known")
        self.api, self.clang = own.library(self.name), own.find("clang") or compiler
        if link and link.plug_in and all(job.leaves_it_to_the_linker for job in compiles):
            self._link_time(jobs, link)
            return
        changed = [job for job in compiles if self._compile(job)]
        if changed and len(jobs) > len(compiles):
            for job in jobs:
                if job not in changed:
                    self._make(job, job.words)

    def _driver(self, said: bytes) -> str:
        """A link command may start with a wrapper, such as mpicxx."""
        found = re.search(rb"(?m)^InstalledDir: (.*)", said)
        return str(Path(os.fsdecode(found[1]), "clang")) if found else self.command[0]

    def _compile(self, job: Job) -> bool:
        """Tells whether the job's output is made again."""
        if not (job.plug_in or job.leaves_it_to_the_linker):
            return False
        self.name, raw = job.source, self._fresh()
        self._call(job.again(*job.raw, bitcode=raw))
        if not may_have_site(raw):
            return False
        plan, module = self._planned(raw, job, job.has_debug_info, whole=bool(job.plug_in))
        if plan is Plan.KEEP or (plan is Plan.POOL and not job.plug_in):
            return False
        if not job.plug_in:  # The linker will run Enzyme, and then the vectorizer.
            self._make(job, job.again(*job.passive, given=module))
            return True
        loading, done = f"-fpass-plugin={job.plug_in}", self._fresh()
        if plan is Plan.POOL:
            self._call(job.again(loading, bitcode=done))
            self._make(job, job.again(*job.passive, given=self._pooled(done)))
            return True
        self._call(job.again(loading, UP_TO_THE_VECTORIZER, given=module, bitcode=done))
        # Before LLVM 17, that step does not run Enzyme, and so the last one has to.
        self._make(job, job.again(loading, given=self._pooled(done)))
        return True

    def _link_time(self, jobs: Sequence[Job], link: Job) -> None:
        """The linker merges the modules that it would give Enzyme. It then gets ours instead."""
        compiles = [job for job in jobs if job.compiles]
        self.name = compiles[0].source if len(compiles) == 1 else link.output
        for job in jobs[:-1]:
            self._make(job, job.again(*job.raw) if job.compiles else job.words)
        inputs = [word for word in link.words[1:] if word != link.output and has_bitcode(word)]
        self._call([*link.words, _EMIT_IR, _NO_PASSES, "-o", merged := self._fresh()])
        if any("thin" in word for word in link.words if word.startswith("-plugin-opt=")):
            raise _DeclinedError("ThinLTO merges no modules")
        if not may_have_site(merged):
            return
        debug = not compiles or any(job.has_debug_info for job in compiles)
        blocked = next(filter(None, (job.obstacle for job in compiles)), "")
        if "--whole-archive" in link.words:  # Its members would then be linked twice.
            blocked = "it is linked with --whole-archive"
        plan, module = self._planned(merged, link, debug, whole=True, obstacle=blocked)
        if plan is Plan.KEEP:
            return
        done = self._fresh()
        if plan is Plan.POOL:
            for job in compiles:
                self._make(job, job.words)
            self._call([*link.words, _EMIT_IR, "-o", done])
        else:
            loading = ["-Xclang", "-load", "-Xclang", str(link.plug_in), *link.enzyme_options]
            flags = [f"-{link.level}", UP_TO_THE_VECTORIZER, f"-fpass-plugin={link.plug_in}"]
            self._call([self.clang, "-w", "-c", *flags, *loading, module, "-o", done])
        words = [*link.words, *[_NO_PASSES] * (plan is Plan.POOL and not may_have_site(done))]
        objects = [word for word in inputs if not word.endswith(".a")]
        words.insert(words.index((objects or inputs or [link.words[-1]])[0]), self._pooled(done))
        self._make(link, [word for word in words if word not in objects])

    def _planned(
        self, file: str, job: Job, debug: bool, whole: bool, obstacle: str = ""
    ) -> tuple[Plan, str]:
        """Prints the warnings for a module. Also gives the tuned one, if that is the plan."""
        module = Analyzed(Path(file).read_bytes(), self.name, job.level, self.api)
        sys.stderr.writelines(f"{line}\n" for line in module.warnings(whole))
        if self.switches.warn_only or not module.has_sites:
            return Plan.KEEP, ""
        if obstacle := obstacle or job.obstacle:
            if self.switches.verbose:
                self.say(f"the derivative is not tuned, since {obstacle}")
            return Plan.KEEP, ""
        tuned = module.tune(job.circumstances)
        plan, written = tuned.plan(), self._fresh()
        if self.switches.verbose:
            sys.stderr.writelines(f"{line}\n" for line in tuned.remarks())
            self.say(plan.value)
        if plan is Plan.TUNE:
            Path(written).write_bytes(tuned.bitcode(debug))
        return plan, written

    def _pooled(self, file: str) -> str:
        """The module, with no summary for ThinLTO and, on GNU/Linux, with the pool."""

        def compiled(triple: str) -> bytes:
            flags = [f"--target={triple}", "-O2", "-fPIC", "-emit-llvm", "-c"]
            pool = str(self.scratch / "pool.bc")
            self._call([self.clang, *flags, "-xc", str(SOURCE), "-o", pool])
            return Path(pool).read_bytes()

        def work() -> tuple[bytes, bool]:
            native = Native.parse(self.api, Path(file).read_bytes())
            used = use_pool(native, compiled)
            return native.bitcode(), used

        data, used = guarded(work, self.name)
        if used and self.switches.verbose:
            self.say("the derivatives take their tapes from a pool")
        Path(file).write_bytes(data)
        return file

    def _make(self, job: Job, command: Sequence[str]) -> None:
        """Runs a command in place of a job. What it overwrites is kept, in case of a failure."""
        for output in map(Path, filter(None, (job.output, job.value("-split-dwarf-output")))):
            if output.is_file() and not output.is_relative_to(self.scratch):
                self._originals.setdefault(output, Path(shutil.copy2(output, self._fresh())))
        self._call(command)

    def restore(self) -> None:
        for output, original in self._originals.items():
            shutil.copy2(original, output)

    def _fresh(self) -> str:
        return str(self.scratch / f"{next(self._numbers)}.bc")

    def _call(self, command: Sequence[str]) -> bytes:
        """What it says. A wrapper such as ccache is told to pass the command on."""
        environment = {"TMPDIR": str(self.scratch), "CCACHE_DISABLE": "1"}
        done = programs.run(command, self.name, environment=environment)
        if done.returncode:
            said = re.search(r"(?:error: |Assertion ).*|$", done.stderr.decode(errors="replace"))
            raise _DeclinedError(f"{Path(command[0]).name} failed on it: {said and said[0]}")
        return done.stderr
