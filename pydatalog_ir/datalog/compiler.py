"""Turns a checked program into a plan for the embedded engine."""

from __future__ import annotations

from itertools import count

from pydatalog_ir.datalog.core import Rule
from pydatalog_ir.datalog.joins import StratumWriter
from pydatalog_ir.datalog.plan import Plan, RuleInfo, Seed, Stage
from pydatalog_ir.datalog.solution import Row
from pydatalog_ir.datalog.store import needs
from pydatalog_ir.datalog.strata import Stratum, stratify
from pydatalog_ir.datalog.syntax import Constant, Program, Relation


def compile_plan(program: Program) -> Plan:
    strata = stratify(program, program.relations)
    serial = count()
    numbered = [{next(serial): rule for rule in stratum.rules} for stratum in strata]
    inputs = {name: relation.is_input for name, relation in program.relations.items()}
    rules = [_describe(rule) for own in numbered for rule in own.values()]
    return inputs, list(map(_stage, strata, numbered)), rules


def _stage(stratum: Stratum, rules: dict[int, Rule]) -> Stage:
    relations = stratum.relations
    seeds = [_seed(relation, rules) for relation in relations.values()]
    if not (joins := {number: rule for number, rule in rules.items() if rule.body}):
        return seeds, None, set(relations)
    seeded = any(relations[name].is_input or facts for name, _, facts in seeds)
    code = StratumWriter(relations, joins, seeded=seeded).write()
    return seeds, code, {spec for operand in code[-1] for spec in needs(operand)}


def _seed(relation: Relation, rules: dict[int, Rule]) -> Seed:
    facts: dict[Row, int] = {}
    for number, rule in rules.items():
        if not rule.body and rule.head.relation == relation.name:
            row = tuple(term.value for term in rule.head.terms if isinstance(term, Constant))
            facts.setdefault(row, number)
    return relation.name, len(relation.columns), facts


def _describe(rule: Rule) -> RuleInfo:
    clause = rule.clause
    premises = [(atom.relation, len(atom.terms)) for atom in rule.premises]
    origin = *clause.place, clause.text
    return origin, rule.head.relation, premises, bool(rule.body), clause.is_fact
