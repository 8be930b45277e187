"""The rule set, and the engines that run it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from pydatalog_ir import datalog
from pydatalog_ir.datalog import Rules, Solution
from pydatalog_ir.errors import InputError
from pydatalog_ir.solving.options import Options

ENGINES = (*datalog.ENGINES, "imperative")


def builtin_rules() -> Path:
    """The main rule file. A wheel has `rules/` inside the package; a checkout, beside it."""
    package = Path(__file__).parents[1]
    return (package if (package / "rules").is_dir() else package.parent) / "rules" / "analysis.dl"


@cache
def _builtin() -> Rules:
    return Rules([builtin_rules()])


def load_rules(extra: Sequence[str | Path] = ()) -> Rules:
    """The built-in rules, and those in `extra`: files, or folders of `.dl` files."""
    if not extra:
        return _builtin()
    paths = [builtin_rules()]
    for path in map(Path, extra):
        found = sorted(path.rglob("*.dl")) if path.is_dir() else [path]
        if not found:
            raise InputError("this folder has no .dl file", str(path))
        paths += found
    return Rules(paths)


def run(
    facts: datalog.Facts,
    wanted: Collection[str],
    options: Options,
    *,
    proofs: bool = False,
    profile: bool = False,
) -> Solution:
    rules = load_rules(options.rules)
    if options.rules:
        _check_places(rules, facts)
    if options.engine == "imperative" and not (proofs or profile):
        from pydatalog_ir import imperative

        return imperative.solve(rules, facts, wanted)
    engine = "embedded" if options.engine == "imperative" else options.engine
    return datalog.solve(
        rules, facts, wanted, engine=engine, jobs=options.jobs, proofs=proofs, profile=profile
    )


def _check_places(rules: Rules, facts: datalog.Facts) -> None:
    """A misspelt place would make a model say less than its author meant, which is unsound."""
    if datalog.solve(rules, facts, ["bad_place"])["bad_place"]:
        solution = datalog.solve(rules, facts, ["bad_place"], proofs=True)
        row = min(solution["bad_place"])
        found = solution.derivation("bad_place", row)
        model = found and solution.derivation(*found.premises[0])
        raise InputError(
            f'the model of {row[0]} cannot use the place "{row[1]}" there',
            *(model.clause[:3] if model else (str(rules.paths[-1]), 1, 1)),
            help='a place is like "arg0", "args", "ret0", "*arg1" or, as a source, "const"',
        )
