"""The pass. It analyzes the module's generic text, and rewrites the module itself."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import StringIO

from xdsl.context import Context
from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.parser import Parser
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriteWalker
from xdsl.printer import Printer
from xdsl.utils.exceptions import PassFailedException

from pydatalog_ir.errors import InputError
from pydatalog_ir.plugin.dialect import ActivityAttr
from pydatalog_ir.reader import Source, layout_of
from pydatalog_ir.rewriter.pattern import DemoteSite, Demotion
from pydatalog_ir.sites import MODES
from pydatalog_ir.sites.zeros import zero_of
from pydatalog_ir.solving import Options, Problem, settle


class _Refusal(PassFailedException, SystemExit):
    """xdsl-opt lets a diagnostic escape. As a SystemExit too, this one then prints no traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.code = message


@dataclass(frozen=True)
class ActivityOpt(ModulePass):
    """Demotes the arguments and results of Enzyme's sites that carry no derivative."""

    name = "enzyme-activity-opt"

    dataflow: bool = True
    """If not, only results are demoted."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        stream = StringIO()
        Printer(stream, print_generic_format=True).print_op(op)
        source = Source(stream.getvalue(), self.name)
        try:
            problem = Problem.of(source, Options(dataflow=self.dataflow))
            after = settle(problem).after
        except InputError as error:
            raise _Refusal(_described(error, source)) from None
        verdicts = (Demotion(*pair) for pair in zip(problem.sites, after, strict=True))
        demotions = {
            site: demotion
            for site, demotion in zip(
                (inner for inner in op.walk() if inner.name in MODES),
                (verdict for verdict in verdicts if verdict.before.kind == "op"),
                strict=True,
            )
            if demotion.before != demotion.after
        }
        pattern = _Demote(demotions, ctx)
        PatternRewriteWalker(
            pattern, apply_recursively=False, walk_regions_first=True
        ).rewrite_module(op)


def _described(error: InputError, source: Source) -> str:
    """The user never sees the generic text, so the place is the symbol that the op is in."""
    before = "\n".join(source.text.split("\n")[: error.line])
    place = "".join(f"in @{name}: " for name in re.findall(r'sym_name = "([^"]*)"', before)[-1:])
    help = f"\n  help: {error.help}" if error.help else ""
    return f"{source.name}: {place}error: {error.message}{help}"


class _Demote(DemoteSite):
    def __init__(self, demotions: Mapping[Operation, Demotion], context: Context) -> None:
        super().__init__(demotions)
        self.context = context

    def site(
        self,
        old: Operation,
        operands: Sequence[SSAValue],
        result_types: Sequence[Attribute],
        regions: Sequence[Region],
    ) -> Operation:
        after = self.demotions[old].after
        activities = {
            key: ArrayAttr(ActivityAttr(slot.activity) for slot in slots)
            for key, slots in (("activity", after.args), ("ret_activity", after.rets))
        }
        return old.create(
            operands=operands,
            result_types=result_types,
            properties=old.properties | activities,
            attributes=old.attributes,
            regions=regions,
            location=old.location,
        )

    def zero(self, old: Operation, index: int) -> Operation:
        written = zero_of(layout_of(self.demotions[old].before.op.results[index]))
        assert written, "the rules keep a derivative that has no zero"
        # xdsl has no stablehlo of its own, and its arith takes unsigned tensors too.
        return Parser(self.context, f"%0 = {written.replace('stablehlo.', 'arith.')}").parse_op()
