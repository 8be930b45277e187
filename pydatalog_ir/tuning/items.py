"""What `tune` finds at one site, as items that each have their explanation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pydatalog_ir.datalog import Row
from pydatalog_ir.explain.answer import Answer, Found
from pydatalog_ir.explain.goals import Goal
from pydatalog_ir.explain.paths import Step
from pydatalog_ir.explain.subjects import function_of
from pydatalog_ir.ir import Op, layout_of
from pydatalog_ir.report.wording import Names, listing
from pydatalog_ir.rewriter.change import Copy
from pydatalog_ir.tuning.loops import Nest, call_nests
from pydatalog_ir.tuning.marks import LEVELS, MARKS, copies_for
from pydatalog_ir.tuning.phrases import accessed, trips
from pydatalog_ir.tuning.solving import Tuned
from pydatalog_ir.words import excerpt, plural

LISTED = (
    *MARKS,
    *("made_const", "needed_load", "recorded", "perhaps_aliased", "restrict_advice"),
    *("comes_from", "reader", "obstacle", "shadowed", "jump", "call_graph", "accesses"),
    *("dead", "unreliable", "records_recurrence"),
)
MOST_LISTED = 10
"""The text shows so many loads of each kind."""
_CURE = (
    "if the outer loop only adds up terms, differentiate one term at a time;"
    ' if it steps in time, a recent Enzyme takes [[enzyme_checkpointing_enable("binomial", 10)]]'
)


class Items:
    def __init__(
        self,
        tuned: Tuned,
        number: int,
        names: Names,
        nests: dict[int, Nest],
        last_ops: dict[int, int],
    ) -> None:
        """`nests` has the loops around each op within its function. `last_ops` is by block."""
        self.tuned, self.number, self.names = tuned, number, names
        self.site, self.ops = tuned.problem.sites[number], tuned.problem.facts.ops
        calls = defaultdict(list)
        for function, op, callee in tuned.solution["call_graph"]:
            calls[function].append((nests[op], callee))
        self._own_nests, self._call_nests = nests, call_nests(tuned.functions[number], calls)
        self._last_ops = last_ops
        self._scopes = self._grouped("accesses")
        self._sources = self._grouped("comes_from")
        self.reasons = {
            slot: listing([first, *(other.removeprefix("only ") for (other,) in others)])
            for slot, ((first,), *others) in self._grouped("made_const").items()
        }

    def _grouped(self, relation: str) -> dict[Any, list[Row]]:
        found = defaultdict(list)
        for key, *rest in self.tuned.rows(relation, self.number):
            found[key].append(tuple(rest))
        return found

    def _depth(self, op: int) -> int:
        return len(self._nest(op))

    def _nest(self, op: int) -> Nest:
        return self._call_nests[self.tuned.homes[op]] + self._own_nests[op]

    def _in_source(self, read: Callable[[str, int], str], op: int) -> str:
        """What `read` makes of the op's own line."""
        debug = self.names.debug
        if (place := debug.origin(self.ops[op])) and place.line <= len(debug.lines(place.file)):
            return excerpt(read(debug.lines(place.file)[place.line - 1], place.column))
        return ""

    def _bytes(self, op: int) -> str:
        """The most that a load puts on the tape."""
        latches = [self._last_ops[block] for block in self._nest(op) if block in self._last_ops]
        factors = [
            self._in_source(trips, latch) or f"(the trips of {self.names.line(self.ops[latch])})"
            for latch in latches
        ]
        size = sum(layout_of(value).size for value in self.ops[op].results)
        return " * ".join([str(size), *factors]) + " bytes"

    def _origins(self, objects: Iterable[object], wanted: str) -> list[Step]:
        ops = {op for o in objects for what, op in self._sources.get(o, ()) if what == wanted}
        return [Step(wanted, self.ops[op]) for op in sorted(ops)]

    def _shadow_of(self, slot: str) -> list[Step]:
        rows = self.tuned.rows("shadowed", self.number)
        return self._origins((each for owner, each in rows if owner == slot), "shadow")

    def _goal(self, relation: str, *row: object) -> list[Goal]:
        return [Goal(relation, (self.number, *row))]

    def found(self) -> list[Found]:
        """One for each slot that changes, and one for each kind on each line, deepest first.

        The loads that put most on the tape lead.
        """
        marked = (
            item for item in (*self._inactive(), *self._reloaded()) if self._has_line(item.op)
        )
        loads = sorted((*marked, *self._recorded()), key=lambda item: -item.depth)
        by_line: dict[tuple[str, str], Found] = {}
        for item in loads:
            by_line.setdefault((item.kind, self.names.line(item.op)), item)
        recorded, inactive, reloaded = (
            [item for item in by_line.values() if item.kind == kind]
            for kind in ("recorded", "inactive", "reloaded")
        )
        copies = copies_for(self.tuned, self.number)
        gains = [*self._slots(), *self._copies(copies), *inactive, *reloaded, *self._taped(copies)]
        return [*recorded[:MOST_LISTED], *gains, *recorded[MOST_LISTED:]]

    def _has_line(self, op: Op) -> bool:
        """Among lines of the user's program, a load that the compiler moved has none to show."""
        return bool(self.names.debug.origin(op)) or not self.names.debug.origin(function_of(op))

    def _slots(self) -> Iterator[Found]:
        after = dict(self.tuned.after[self.number].slots())
        for slot, before in self.site.slots():
            if before == after[slot]:
                continue
            reason = self.reason(slot)
            name = self.names.subject(self.site, slot)
            headline = f"{name} can be {after[slot].activity}, not {before.activity}: {reason}"
            goals = [
                goal for r in ("dropped", "demoted", "unneeded") for goal in self._goal(r, slot)
            ]
            steps = [*self._shadow_of(slot), Step("site", self.site.op)]
            kind = "const" if slot in self.reasons else "noneed"
            yield Found(kind, self.site.op, Answer(headline, steps, proves=goals), slot=slot)

    def reason(self, slot: str) -> str:
        return self.reasons.get(slot, "its primal is never read")

    def why_kept(self, slot: str) -> Answer:
        """Of a slot that stays as it is."""
        name, activity = self.names.subject(self.site, slot), dict(self.site.slots())[slot].activity
        readers = [op for owner, op in self.tuned.rows("reader", self.number) if owner == slot]
        steps = [*self._shadow_of(slot), Step("site", self.site.op)]
        steps += [Step("read", self.ops[op]) for op in readers if op >= 0]
        remarks = [f"note: {words}" for (words,) in self.tuned.rows("obstacle", self.number)]
        if -1 in readers:
            remarks.insert(0, "note: code that is not in the module can reach the shadow")
        cause = "its derivative may be read" if readers else "the function itself needs that"
        goals = [goal for op in readers for goal in self._goal("reader", slot, op)]
        return Answer(f"{name} stays {activity}: {cause}", steps, remarks, proves=goals)

    def _copies(self, copies: dict[str, Copy]) -> Iterator[Found]:
        for function, copy in copies.items():
            if any(callee.inlined for callee in copy.calls.values()):
                name = self.names.debug.symbol(function)
                headline = f"{name} is inlined into itself, so {LEVELS} levels share one tape"
                goals = self._goal("unrolled", function)
                answer = Answer(headline, [Step("site", self.site.op)], proves=goals)
                yield Found("unrolled", copy.function, answer)
            block = next(copy.function.blocks())
            named = [self.names.debug.name(block.args[n]) for n in sorted(copy.noalias)]
            parts = [f"nothing aliases {listing(named, 'or')}"] * bool(named)
            if count := len({n for each in copy.scopes.values() for n in each.own}):
                parts.append(f"its accesses fall into {plural(count, 'alias scope')}")
            if parts:
                inside = (op for op in self._scopes if self.tuned.homes[op] == function)
                objects = {scope for op in inside for (scope,) in self._scopes[op]}
                steps = [*self._origins(objects, "primal"), *self._origins(objects, "shadow")]
                headline = f"in {self.names.debug.symbol(function)}, {', and '.join(parts)}"
                goals = [g for n in copy.noalias for g in self._goal("sole_pointer", function, n)]
                answer = Answer(headline, [*steps, Step("site", self.site.op)], proves=goals)
                yield Found("apart", copy.function, answer)

    def _load(self, op: int, what: str) -> list[Step]:
        scopes = (scope for (scope,) in self._scopes.get(op, ()))
        return [
            *self._origins(scopes, what),
            Step("site", self.site.op),
            Step("load", self.ops[op]),
        ]

    def _inactive(self) -> Iterator[Found]:
        for op, slot in self.tuned.rows("inactive_load", self.number):
            name = self.names.subject(self.site, slot)
            headline = f"this load feeds only a part of the gradient of {name} that is never read"
            goals = self._goal("inactive_load", op, slot)
            answer = Answer(headline, self._load(op, "shadow"), proves=goals)
            yield Found("inactive", self.ops[op], answer, self._depth(op))

    def _reloaded(self) -> Iterator[Found]:
        needed = set(self.tuned.rows("needed_load", self.number))
        for (op,) in sorted(needed.intersection(self.tuned.rows("reloadable", self.number))):
            if not self._depth(op):  # One value on the tape costs nothing.
                continue
            headline = "nothing overwrites what this load reads, so it need not be recorded"
            answer = Answer(headline, self._load(op, "primal"), proves=self._goal("reloadable", op))
            yield Found("reloaded", self.ops[op], answer, self._depth(op))

    def _taped(self, copies: dict[str, Copy]) -> Iterator[Found]:
        marked = {op for copy in copies.values() for op in copy.taped}
        for (op,) in self.tuned.rows("taped_result", self.number):
            if self.ops[op] in marked:
                headline = "the result of this exp is recorded, so it is not computed twice"
                steps = [Step("site", self.site.op), Step("call", self.ops[op])]
                answer = Answer(headline, steps, proves=self._goal("taped_result", op))
                yield Found("taped", self.ops[op], answer, self._depth(op))

    def _recorded(self) -> Iterator[Found]:
        perhaps, advice = self._grouped("perhaps_aliased"), self._grouped("restrict_advice")
        for op, rows in self._grouped("recorded").items():
            rows.sort(key=lambda row: (row[0] != row[2], -self._depth(row[1]), row[1]))
            stores = [*dict.fromkeys(store for _, store, _ in rows)]
            blamed, depth = self.names.line(self.ops[stores[0]]), self._depth(op)
            verb = "overwrites" if rows[0][0] == rows[0][2] else "may overwrite"
            where = f"up to {self._bytes(op)}" if depth else "outside any loop"
            load = self._in_source(accessed, op) or "this load"
            headline = f"{load} stays on the tape, {where}: {blamed} {verb} it"
            help = _CURE * (depth > 1 and rows[0][0] == rows[0][2])
            if self.site.julia:
                help = ""
            elif op in perhaps:
                named = [self.names.subject(self.site, f"arg{n}") for (n,) in advice.get(op, ())]
                help = f"restrict on {listing(named)} would free it; or " * bool(named)
                help += "put the callers in this module, and pass --whole-program"
            objects = {scope for a, _, b in rows if a != b for scope in (a, b)}
            steps = [*self._origins(objects, "primal"), Step("load", self.ops[op])]
            steps += [Step("store", self.ops[store]) for store in stores]
            goals = self._goal("recorded", op, *rows[0])
            answer = Answer(headline, steps, [f"help: {help}"] * bool(help), proves=goals)
            yield Found("recorded", self.ops[op], answer, depth, help)
