"""The commands and the Python of docs/rules.md do what the page shows."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
ANALYZE = [sys.executable, "-c", "from pydatalog_ir.cli import main; main()"]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


def run(command):
    folder = ROOT / "examples" / "tutorial"
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


STEPS = [
    step.split("\n", 1) for block in blocks("console") for step in re.split(r"(?m)^\$ ", block)[1:]
]


@pytest.mark.parametrize(("command", "shown"), STEPS, ids=[command for command, _ in STEPS])
def test_command(command, shown):
    program, *arguments = shlex.split(command)
    done = run([*(ANALYZE if program == "analyze" else [program]), *arguments])

    assert done.returncode == ("1 failed" in shown), done.stderr
    pattern = ".*".join(re.escape(" ".join(piece.split())) for piece in shown.split("..."))
    assert re.fullmatch(pattern, " ".join((done.stdout + done.stderr).split()))


def test_python():
    (script,) = blocks("python")
    done = run([sys.executable, "-c", script])
    assert done.returncode == 0, done.stderr
