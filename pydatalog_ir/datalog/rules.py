"""A rule set, read and compiled only as far as a request needs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from pydatalog_ir.datalog import cache, embedded
from pydatalog_ir.datalog.solution import Facts, Proofs, Solution, check_inputs
from pydatalog_ir.errors import InputError

if TYPE_CHECKING:
    from pydatalog_ir.datalog.plan import Plan
    from pydatalog_ir.datalog.syntax import Clause, Program

ENGINES = ("embedded", "souffle", "pydatalog")
BASE_TUPLES = 10_000_000
TUPLES_PER_FACT = 40
T = TypeVar("T")


class Rules:
    """The rule files at `paths`, with what they include, and then the rules in `text`."""

    def __init__(self, paths: Sequence[Path], text: str = "") -> None:
        self.paths = tuple(paths)
        self.text = text
        self._made: dict[str, object] = {}
        self._edited = False

    @property
    def program(self) -> Program:
        """The checked syntax tree. Raises InputError at the first fault."""
        return self._loaded[0]

    def without(self, clause: Clause) -> Rules:
        """These rules less one written clause, in every instance of its component."""
        from pydatalog_ir.datalog.loader import remove

        return self._with_program(remove(self.program, clause))

    def _with_program(self, program: Program) -> Rules:
        rules = Rules(self.paths, self.text)
        rules._loaded = program, {}
        rules._edited = True
        return rules

    @cached_property
    def _loaded(self) -> tuple[Program, dict[str, str]]:
        from pydatalog_ir.datalog.checker import check
        from pydatalog_ir.datalog.loader import load

        program, texts = load(self.paths, self.text)
        check(program)
        return program, texts

    @property
    def _name(self) -> str:
        return str(self.paths[0]) if self.paths else "<rules>"

    def _cached(self, what: str, make: Callable[[], T]) -> T:
        """What `make` returns for these rules, which must be something that `marshal` can keep."""
        if what not in self._made:
            request = [str(path) for path in self.paths], self.text, what
            made = None if self._edited else cache.load(request)
            if made is None:
                made = make()
                if not self._edited:
                    cache.save(request, self._loaded[1], made)
            self._made[what] = made
        return cast("T", self._made[what])

    @property
    def _plan(self) -> Plan:
        def make() -> Plan:
            from pydatalog_ir.datalog.compiler import compile_plan

            return compile_plan(self.program)

        return self._cached("plan", make)

    def _check(self, facts: Facts, wanted: Sequence[str], inputs: Mapping[str, bool]) -> None:
        """`inputs` has every relation, and says whether it is an input."""
        for name in wanted:
            if name not in inputs:
                from pydatalog_ir.datalog.syntax import Place

                raise Place(self._name, 1, 1).unknown("relation", name, inputs)
        check_inputs(facts, [name for name in facts if inputs.get(name)], self._name)


def solve(
    rules: Rules,
    facts: Facts,
    wanted: Collection[str],
    *,
    engine: str = "embedded",
    jobs: int = 1,
    proofs: Proofs = False,
    profile: bool = False,
    max_tuples: int | None = None,
    budgets: Mapping[str, int] | None = None,
) -> Solution:
    """Derives the `wanted` relations from `facts`, which has no row twice.

    `jobs` is for Soufflé; `proofs` and `profile` need the embedded engine, and only it keeps to
    `budgets`. By default, `max_tuples` is ten million, and forty more for each fact.
    """
    if engine not in ENGINES:
        raise InputError(f"unknown engine `{engine}`", rules._name, help=" or ".join(ENGINES))
    names = tuple(sorted(set(wanted)))
    if max_tuples is None:
        max_tuples = BASE_TUPLES + TUPLES_PER_FACT * sum(map(len, facts.values()))
    if engine == "embedded":
        plan = rules._plan
        rules._check(facts, names, plan[0])
        return embedded.run(
            plan, facts, names, max_tuples, budgets or {}, proofs=proofs, profile=profile
        )
    if proofs or profile:
        raise InputError("only the embedded engine records proofs and profiles", rules._name)
    program = rules.program
    rules._check(facts, names, {name: each.is_input for name, each in program.relations.items()})
    if engine == "souffle":
        from pydatalog_ir.datalog import souffle

        return souffle.run(program, facts, names, jobs, rules._name)
    from pydatalog_ir.datalog import pydatalog

    return pydatalog.run(program, facts, names, max_tuples)
