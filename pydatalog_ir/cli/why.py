"""`analyze why`."""

from __future__ import annotations

import click

from pydatalog_ir.cli.options import takes_module, tune_options
from pydatalog_ir.explain.evidence import VALUES, Evidence
from pydatalog_ir.explain.proof import proof_lines
from pydatalog_ir.explain.subjects import choose_site, choose_subject, contents, nodes_of, part_of
from pydatalog_ir.explain.why import why_part, why_slot, why_value
from pydatalog_ir.ir import Source
from pydatalog_ir.report.wording import Names
from pydatalog_ir.solving import Options, problems
from pydatalog_ir.tuning.report import tuned_modules
from pydatalog_ir.tuning.why import why_tuned


@click.command()
@takes_module
@click.argument("slot")
@click.option("--site", metavar="SITE", help="Which site: its number, its function, or :LINE.")
@click.option("--proof", is_flag=True, help="Also print the derivation, rule by rule.")
@tune_options
def why(
    source: Source,
    options: Options,
    slot: str,
    site: str | None,
    proof: bool,
    tune: bool,
    whole_program: bool,
) -> None:
    """Explain one verdict.

    SLOT is an argument (x, %x, arg0 or 0), a part of one (x[3] or m->gain), a result (ret0) or any
    value (%t). If several values have one name, write @function:%t or %t:LINE. With --tune, a
    number is an item of `tune`.
    """
    if tune:
        module, answer = why_tuned(tuned_modules(source, options, whole_program, proof), slot, site)
        names, solution = module.names, module.tuned.solution
    else:
        names, number = choose_site([*map(Names, problems(source, options))], site)
        problem = names.problem
        if whole := part_of(names, problem.sites[number], slot):
            parts = Evidence(problem).findings.parts
            member = parts.named(number, whole, slot)
            asked = (
                [f"in {cell}" for cell, _ in parts.cells(number, whole, member)] if member else []
            )
            evidence = Evidence(problem, VALUES, asked, every_proof=proof)
            answer = why_part(evidence, number, whole, slot)
        elif isinstance(subject := choose_subject(names, problem.sites[number], slot), str):
            evidence = Evidence(problem, every_proof=proof)
            answer = why_slot(evidence, number, subject)
        else:
            asked = [
                node for _, held in contents(subject) for node in nodes_of(problem.facts, held)
            ]
            evidence = Evidence(problem, VALUES, asked, every_proof=proof)
            answer = why_value(evidence, number, subject)
        names, solution = evidence.names, evidence.solution
    lines = list(answer.lines(names.debug))
    if proof:
        derivation = list(proof_lines(names.problem, solution, answer.proves))
        lines += ["", *(derivation or ["No rule derives anything of it in the module as given."])]
    click.echo("\n".join(lines))
