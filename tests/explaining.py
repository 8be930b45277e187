"""What the tests of reports and explanations share."""

from pathlib import Path

from click.testing import CliRunner

from pydatalog_ir.cli.commands import analyze
from tests.tools import need_library

TESTS = Path(__file__).parent
CASES = TESTS / "cases"
COMPILED = TESTS / "programs" / "compiled"
MODULES = [
    path
    for folder in (CASES, COMPILED)
    for path in sorted(folder.iterdir())
    if path.suffix in (".mlir", ".ll") and "expect-error" not in path.read_text()
]


def run(*arguments):
    """What `analyze` prints. An InputError is raised, not printed."""
    result = CliRunner().invoke(analyze, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def need_importer(path):
    if path.suffix == ".ll":
        need_library()


def forward_site(callee, *arguments, returns="f64"):
    """A function with a forward site on `callee`. Each argument is like "dup f64"."""
    pairs = [argument.split(" ", 1) for argument in arguments]
    types = [type_ for activity, type_ in pairs for _ in range(1 + (activity == "dup"))]
    names = [f"%p{n}" for n in range(len(types))]
    marks = ", ".join(f"#enzyme<activity enzyme_{activity}>" for activity, _ in pairs)
    return f"""
func.func @main({", ".join(map(": ".join, zip(names, types, strict=True)))}) {{
  %r:2 = enzyme.fwddiff {callee}({", ".join(names)}) {{activity = [{marks}],
    ret_activity = [#enzyme<activity enzyme_dup>]}} : ({", ".join(types)}) -> ({returns}, {returns})
  return
}}
"""


def chain(length):
    """A module whose argument reaches its result through `length` ops."""
    body = "".join(f"  %v{n + 1} = math.sin %v{n} : f64\n" for n in range(length))
    head = "func.func @f(%v0: f64) -> f64 {\n"
    return f"{head}{body}  return %v{length} : f64\n}}{forward_site('@f', 'dup f64')}"


def saved(folder, text, name="model.mlir"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name
