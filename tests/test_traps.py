"""Programs whose gradient a true mark once changed, built as their users do and through us."""

import re

import pytest

from tests.judge import batches
from tests.judge.builds import ENZYMES, Opt, PlugIn, RefusedError, require
from tests.tools import TESTS

FOLDER = TESTS / "traps"
PROGRAMS = [path for path in sorted(FOLDER.iterdir()) if "int main(" in path.read_text()]


def stated(path, key):
    return re.findall(rf"^// {key}: (.*)$", path.read_text(), re.MULTILINE)


def numbers(text):
    return [*map(float, re.findall(r"-?(?:nan|inf|\d[\d.e+-]*)", text))]


@pytest.mark.parametrize("kind", [PlugIn, Opt], ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_the_numbers_are_those_of_the_users_build(path, kind, tmp_path):
    require(next(name for name in ENZYMES if ENZYMES[name] is kind))
    for flags in stated(path, "build") or ["-O2"]:
        build = kind(tmp_path, *flags.split())
        build.clang = (
            build.clang.replace("clang", "clang++") if path.suffix == ".cpp" else build.clang
        )
        others = [FOLDER / name for name in stated(path, "with")]
        build.objects = [build.make(".o", f"clang-{kind.version}", "-c", each) for each in others]
        sources = [path]
        if parts := stated(path, "parts"):
            sources = [tmp_path / f"part{n}{path.suffix}" for n in range(int(parts[0]))]
            for number, source in enumerate(sources, 1):
                source.write_text(f"#define PART {number}\n{path.read_text()}")
        try:
            wanted = numbers(build.run(sources, "tune", False))
        except RefusedError:
            assert kind is Opt
            pytest.skip("this Enzyme does not take the program")
        for route in ("tune", "opt", *["cc"] * (kind is PlugIn)):
            assert batches.same(wanted, numbers(build.run(sources, route, True))), (flags, route)
