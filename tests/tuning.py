"""All that `tune` says and marks for a case, as text. `python -m tests.tuning` rewrites the files.

Read the difference before committing it: each `.txt` file is the expected answer.
"""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from pydatalog_ir import files
from pydatalog_ir.solving import Options
from pydatalog_ir.tuning.marks import copies_for
from pydatalog_ir.tuning.report import tuned_modules, tuning_lines

from .tools import TESTS, compiled

FOLDER = TESTS / "tune"
SOURCES = sorted(path for path in FOLDER.iterdir() if path.suffix in (".c", ".cpp", ".mlir"))


def module_of(source, folder):
    """The case as a module, in a folder with its source; and whether it is a whole program."""
    text = source.read_text()
    shutil.copy(FOLDER / "enzyme.h", folder)
    path = Path(shutil.copy(source, folder))
    if flags := re.search(r"^// flags: (.*)", text, re.MULTILINE):
        plain = [
            "-g",
            "-fno-math-errno",
            "-fno-vectorize",
            "-fno-slp-vectorize",
            "-fno-unroll-loops",
        ]
        path = compiled(Path(source.name), folder, *flags[1].split(), *plain)
    return path, "// options: whole_program" in text


def described(source, whole_program):
    source.arguments = "FILE", ""
    (module,) = tuned_modules(source, Options(), whole_program)
    debug, lines = module.names.debug, [*tuning_lines("FILE", [module])]
    for number, items in enumerate(module.items):
        site = items.site
        lines.append(f"\nsite {number}")
        changed = {found.slot for found in module.found[number]}
        answers = [found.answer for found in module.found[number]] + [
            items.why_kept(name)
            for name, slot in site.slots()
            if slot.activity == "dup" and name not in changed
        ]
        for answer in answers:
            steps = dict.fromkeys(f"{step.label} {_line(debug, step.op)}" for step in answer.steps)
            lines.append(f"  {answer.headline} <- {', '.join(steps)}")
        for name, copy in sorted(copies_for(module.tuned, items.number).items()):
            lines.append(f"  copy of {debug.symbol(name)}, noalias {sorted(copy.noalias)}")
            marks = {(_line(debug, op), "inactive") for op in copy.inactive}
            marks |= {(_line(debug, op), "nocache") for op in copy.reloadable}
            marks |= {(_line(debug, op), "taped") for op in copy.taped}
            marks |= {
                (_line(debug, op), f"{op.name} in {[*own]}, apart from {[*apart]}")
                for op, (own, apart) in copy.scopes.items()
            }
            lines += [f"    line {line}: {mark}" for line, mark in sorted(marks)]
    return "\n".join(lines).replace(f"{Path(source.name).parent}/", "") + "\n"


def _line(debug, op):
    return debug.quote(op).line if debug.origin(op) or debug.source.name.endswith(".mlir") else 0


if __name__ == "__main__":
    for each in SOURCES:
        with TemporaryDirectory() as name:
            module, whole = module_of(each, Path(name))
            each.with_suffix(".txt").write_text(described(files.load(module), whole))
