"""Takes marks back from each site that the optimizer would leave with a new hazard."""

from __future__ import annotations

from pydatalog_ir.rewriter.change import Change
from pydatalog_ir.solving.checking import Hazard, new_hazards
from pydatalog_ir.tuning.marks import root_copies
from pydatalog_ir.tuning.solving import Tuned


def withdraw_hazards(tuned: Tuned) -> None:
    """One kind of mark goes at a time, so that a site keeps those that do no harm."""
    problem, facts = tuned.problem, tuned.problem.facts
    suspects = set(range(len(problem.sites)))
    while True:
        copies = root_copies(tuned)
        changes = {
            number: Change(problem.sites[number], tuned.after[number], copies.get(number))
            for number in sorted(suspects)
            if number in copies or tuned.after[number] != tuned.alone[number]
        }
        if not (hazards := new_hazards(problem, changes)):
            return
        suspects = set()
        for number, found in hazards.items():
            if cause := _likeliest_cause(tuned, number, changes[number], found):
                facts.add("withdrawn", number, cause, found[0].kind)
                suspects.add(number)
            else:
                problem.withhold(number, tuned.alone[number])
        tuned.solve()


def _likeliest_cause(tuned: Tuned, number: int, change: Change, found: list[Hazard]) -> str | None:
    family = change.copy.family() if change.copy else []
    dropped = {slot for (slot,) in tuned.rows("dropped", number)}
    if any(hazard.subject in dropped for hazard in found):
        return "reduction"
    if any(copy.inlined or copy.taped for copy in family):
        return "inlining"
    if any(copy.noalias for copy in family):
        return "noalias"
    if any(copy.scopes for copy in family):
        return "scopes"
    return "reduction" if dropped or any(copy.inactive for copy in family) else None
