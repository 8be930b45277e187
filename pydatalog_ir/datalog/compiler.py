"""Turns a checked program into a plan for the embedded engine."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from types import CodeType
from typing import Any

from pydatalog_ir.datalog.codegen import StratumWriter
from pydatalog_ir.datalog.core import Rule
from pydatalog_ir.datalog.embedded import Plan, RuleInfo, Seed, Stage
from pydatalog_ir.datalog.store import Spec, needs
from pydatalog_ir.datalog.strata import stratify
from pydatalog_ir.datalog.syntax import Constant, Program, Relation


def compile_plan(program: Program, wanted: Sequence[str], *, proofs: bool, profile: bool) -> Plan:
    strata = stratify(program, wanted)
    serial = count()
    numbered = [{next(serial): rule for rule in stratum.rules} for stratum in strata]
    later: set[Spec] = set(wanted)
    stages: list[Stage] = []
    # Backwards, so that the first use seen of each structure is its last.
    for stratum, rules in zip(reversed(strata), reversed(numbered), strict=True):
        seeds = [_seed(relation, rules) for relation in stratum.relations.values()]
        joins = {number: rule for number, rule in rules.items() if rule.body}
        code = None
        used: list[Spec] = list(stratum.relations)
        if joins:
            seeded = any(is_input or facts for _, _, is_input, facts in seeds)
            writer = StratumWriter(
                stratum, joins, later, seeded=seeded, proofs=proofs, profile=profile
            )
            code = _function_code(writer.write())
            used += [spec for stored in writer.tables.stored for spec in needs(stored)]
        stages.append((seeds, code, [spec for spec in dict.fromkeys(used) if spec not in later]))
        later.update(used)
    inputs = set(program.inputs)
    return inputs, stages[::-1], [_describe(rule) for rules in numbered for rule in rules.values()]


def _seed(relation: Relation, rules: dict[int, Rule]) -> Seed:
    facts: dict[Any, int] = {}
    for number, rule in rules.items():
        if not rule.body and rule.head.relation == relation.name:
            row = tuple(term.value for term in rule.head.terms if isinstance(term, Constant))
            facts.setdefault(row[0] if len(row) == 1 else row, number)
    return relation.name, len(relation.columns), relation.is_input, facts


def _function_code(source: str) -> CodeType:
    module = compile(source, "<datalog>", "exec")
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def _describe(rule: Rule) -> RuleInfo:
    clause = rule.clause
    premises = [(atom.relation, len(atom.terms)) for atom in rule.premises]
    return (*clause.place, clause.text), rule.head.relation, premises, clause.is_fact
