import subprocess
import sys

import pytest

from pydatalog_ir.datalog import Rules, cache, compiler, solve
from pydatalog_ir.errors import InputError


@pytest.fixture
def main(tmp_path, cache_directory):
    (tmp_path / "part.dl").write_text("r(1).")
    (tmp_path / "main.dl").write_text('.decl r(x: number)\n.include "part.dl"')
    return tmp_path / "main.dl"


def run(main, text="", **options):
    """A solve that sees only the disk."""
    cache._recent.clear()
    return solve(Rules([main], text), {}, ["r"], **options)


def test_a_warm_run_imports_no_parser(main):
    script = f"""
import sys, pathlib
from pydatalog_ir.datalog import Rules, solve
print(solve(Rules([pathlib.Path({str(main)!r})]), {{}}, ["r"])["r"])
print("lark" in sys.modules, "pydatalog_ir.datalog.syntax" in sys.modules)
"""
    cold, warm = (subprocess.check_output([sys.executable, "-c", script], text=True) for _ in "12")
    assert cold.splitlines() == ["[(1,)]", "True True"]
    assert warm.splitlines() == ["[(1,)]", "False False"]


def test_a_change_to_an_include_is_seen(main):
    assert run(main)["r"] == [(1,)]
    main.with_name("part.dl").write_text("r(2).")
    assert solve(Rules([main]), {}, ["r"])["r"] == [(2,)]
    main.with_name("part.dl").unlink()
    with pytest.raises(InputError, match="cannot read"):
        run(main)


def test_the_text_and_the_engine_are_in_the_key(main, cache_directory, monkeypatch):
    run(main)
    assert run(main, "r(2).")["r"] == [(1,), (2,)]
    assert run(main, proofs=True).derivation("r", (1,)).clause.text == "r(1)."
    monkeypatch.setattr(cache, "_engine_digest", lambda: b"another")
    run(main)
    assert len(list(cache_directory.iterdir())) == 3


def test_a_corrupt_entry_is_replaced(main, cache_directory):
    run(main)
    (entry,) = cache_directory.iterdir()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:40], whole.replace(b"\x01\x00\x00\x00", b"\x02\x00\x00\x00")):
        entry.write_bytes(damaged)
        assert run(main)["r"] == [(1,)]
        assert entry.read_bytes() != damaged


def test_without_a_usable_directory_memory_still_serves(main, cache_directory, monkeypatch):
    cache_directory.parent.write_text("not a directory")
    assert run(main)["r"] == [(1,)]
    monkeypatch.delattr(compiler, "compile_plan")
    assert solve(Rules([main]), {}, ["r"])["r"] == [(1,)]


@pytest.mark.parametrize(("bound", "value", "kept"), [("MAX_ENTRIES", 3, 3), ("MAX_BYTES", 10, 0)])
def test_the_cache_is_bounded(main, cache_directory, monkeypatch, bound, value, kept):
    monkeypatch.setattr(cache, bound, value)
    for number in range(6):
        run(main, f"r({number}).")
    assert len(list(cache_directory.iterdir())) == kept
