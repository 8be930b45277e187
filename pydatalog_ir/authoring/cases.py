"""Holds modules to their expectation lines, and notes which rules they make fire."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydatalog_ir import files
from pydatalog_ir.authoring.expectations import LINE, Expectation, read_expectations
from pydatalog_ir.datalog import Origin
from pydatalog_ir.datalog.syntax import Program
from pydatalog_ir.errors import InputError
from pydatalog_ir.ir import Source
from pydatalog_ir.ir.source import Text
from pydatalog_ir.optimizing import optimized
from pydatalog_ir.report.build import WANTED, build_report
from pydatalog_ir.solving import Options, Problem, problems, settle

_Report = dict[str, Any]
_Failure = tuple[int, str]


def find_cases(paths: Sequence[Path]) -> list[Path]:
    """The files at `paths`, and the `.mlir` and `.ll` files in the folders there."""
    cases = []
    for path in paths:
        if not path.exists():
            raise InputError("there is no such file or folder", str(path))
        inside = sorted(file for file in path.rglob("*") if file.suffix in (".mlir", ".ll"))
        if path.is_dir() and not inside:
            raise InputError("this folder has no .mlir or .ll file", str(path))
        cases += inside or [path]
    return list(dict.fromkeys(cases))


def run_case(path: Path, options: Options) -> list[str]:
    """A message for each way in which the module fails its test."""
    try:
        written = Text(path.read_bytes().decode(errors="replace"), str(path))
        failures = sorted(_failures(path, read_expectations(written), options))
    except OSError as error:
        return [str(InputError(f"cannot read this: {error.strerror}", str(path)))]
    except InputError as error:
        return [str(error) if error.file == str(path) else f"{path}: {error}"]
    return [f"{path}:{line}: {message}" for line, message in failures]


def unfired_rules(program: Program, cases: Sequence[Path], options: Options) -> list[Origin]:
    """The rules of `program` whose body matched in none of the cases."""
    rules = [clause for clause in program.clauses if not clause.is_fact]
    wanted = {head.relation for rule in rules for head in rule.heads}
    unfired = {Origin(*rule.place, rule.text) for rule in rules}
    for path in cases:
        if not unfired:
            break
        try:
            problem = Problem.of(files.load(path), options._replace(engine="embedded"))
            profile = problem.solve(wanted, profile=True).profile
        except InputError:
            continue  # `run_case` has judged it.
        unfired -= {entry.clause for entry in profile if entry.fired}
    return sorted(unfired)


def _failures(path: Path, lines: list[Expectation], options: Options) -> Iterator[_Failure]:
    def expected(kind: str) -> list[Expectation]:
        return [line for line in lines if line.kind == kind]

    refusals = expected("expect-error")
    try:
        source = files.load(path)
        report = _report(source, options)
    except InputError as error:
        if not refusals:
            raise
        for line in lines:
            if line not in refusals:
                yield line.line, f"this cannot be checked in a module that is refused: {error}"
            elif line.text not in error.message:
                yield line.line, f"expected an error with `{line.text}`, got: {error}"
        return

    for line in refusals:
        yield line.line, f"expected an error with `{line.text}`, but the module is accepted"
    if not report["sites"]:
        yield 1, "the module has no site"
        return
    yield from _check_verdicts(expected("expect"), report)
    codes = sorted({warning["code"] for warning in report["warnings"]})
    for line in expected("expect-warning"):
        if line.text not in codes:
            yield line.line, f"expected the warning {line.text}, got {', '.join(codes) or 'none'}"
    for line in expected("expect-no-warning") if codes else ():
        yield line.line, f"expected no warning, got {', '.join(codes)}"
    yield from _check_rewrite(expected("expect-output"), source, report, options)


def _report(source: Source, options: Options) -> _Report:
    outcomes = (settle(problem, WANTED) for problem in problems(source, options))
    return build_report(source.name, outcomes).to_json()


def _activities(report: _Report, when: str) -> list[list[list[str]]]:
    return [
        [[slot[when] for slot in site[side]] for side in ("args", "rets")]
        for site in report["sites"]
    ]


def _check_verdicts(lines: list[Expectation], report: _Report) -> Iterator[_Failure]:
    found = _activities(report, "after")
    if lines and len(lines) != len(found):
        yield lines[0].line, f"there are {len(lines)} `expect:` lines for {len(found)} sites"
        return
    for line, (args, rets) in zip(lines, found, strict=False):
        if line.activities != [args, rets]:
            got = f"args = {', '.join(args)} ; rets = {', '.join(rets)}"
            yield line.line, f"expected `{line.text}`, got `{got}`"


def _check_rewrite(
    lines: list[Expectation], source: Source, report: _Report, options: Options
) -> Iterator[_Failure]:
    rewritten = optimized(source, options)
    code = LINE.sub("", rewritten)
    for line in lines:
        if line.text not in code:
            yield line.line, f"the rewritten module lacks `{line.text}`"
    if rewritten == source.text:
        again = report
    else:
        again = _report(files.read(rewritten.encode(), f"{source.name} (rewritten)"), options)
    if _activities(again, "before") != _activities(report, "after"):
        yield 1, "the rewritten module does not have the activities that were reported"
    elif _activities(again, "after") != _activities(again, "before"):
        yield 1, "the rewritten module is not a fixed point: more is demoted in it"
