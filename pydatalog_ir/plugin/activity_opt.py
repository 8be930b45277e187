"""The passes. Each analyzes the module's generic text, and rewrites the module itself."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from itertools import count

from xdsl.context import Context
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.parser import Parser
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriteWalker
from xdsl.printer import Printer
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import SymbolTable
from xdsl.utils.exceptions import PassFailedException

from pydatalog_ir.errors import InputError
from pydatalog_ir.ir import Source, layout_of
from pydatalog_ir.mlir.source import MlirSource
from pydatalog_ir.mlir.zeros import zero_of
from pydatalog_ir.plugin.dialect import ActivityAttr
from pydatalog_ir.rewriter.pattern import DemoteSite, Demotion
from pydatalog_ir.sites import MODES, Site
from pydatalog_ir.solving import Options, Problem, settle
from pydatalog_ir.tuning.marks import MARKS, root_copies
from pydatalog_ir.tuning.solving import Tuned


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
        with _problem(op, self.name, Options(dataflow=self.dataflow)) as problem:
            after = settle(problem).after
        _demote(ctx, op, problem, after)


@dataclass(frozen=True)
class ActivityTune(ModulePass):
    """Also drops what the sites' callers do not read, and marks what they keep apart."""

    name = "enzyme-activity-tune"

    whole_program: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        with _problem(op, self.name, Options()) as problem:
            tuned = Tuned(problem, self.whole_program, MARKS)
        copies = root_copies(tuned)
        for number, site in _site_ops(op, problem).items():
            if number in copies and copies[number].noalias:
                _give_copy(site, copies[number].noalias)
        _demote(ctx, op, problem, tuned.after)


@contextmanager
def _problem(module: ModuleOp, name: str, options: Options) -> Iterator[Problem]:
    stream = StringIO()
    Printer(stream, print_generic_format=True).print_op(module)
    source = MlirSource(stream.getvalue(), name)
    try:
        yield Problem.of(source, options)
    except InputError as error:
        raise _Refusal(_described(error, source)) from None


def _site_ops(module: ModuleOp, problem: Problem) -> dict[int, Operation]:
    numbers = (number for number, site in enumerate(problem.sites) if site.kind == "op")
    return dict(zip(numbers, (op for op in module.walk() if op.name in MODES), strict=True))


def _demote(context: Context, module: ModuleOp, problem: Problem, after: Sequence[Site]) -> None:
    demotions = {
        op: Demotion(problem.sites[number], after[number])
        for number, op in _site_ops(module, problem).items()
        if problem.sites[number] != after[number]
    }
    pattern = _Demote(demotions, context)
    walker = PatternRewriteWalker(pattern, apply_recursively=False, walk_regions_first=True)
    walker.rewrite_module(module)


def _give_copy(site: Operation, noalias: Collection[int]) -> None:
    """Lets a site on a `func.func` of its own module differentiate a private copy."""
    symbol = site.properties.get("fn")
    if not isinstance(symbol, SymbolRefAttr) or symbol.nested_references:
        return
    if not isinstance(function := SymbolTable.lookup_symbol(site, symbol), FuncOp):
        return
    names = (f"{function.sym_name.data}.tuned.{n}" for n in count())
    name = next(name for name in names if SymbolTable.lookup_symbol(site, name) is None)
    copy, old = function.clone(), function.arg_attrs or [DictionaryAttr({})] * len(function.args)
    copy.sym_name, copy.sym_visibility = StringAttr(name), StringAttr("private")
    copy.arg_attrs = ArrayAttr(
        DictionaryAttr({**each.data, "llvm.noalias": UnitAttr()}) if n in noalias else each
        for n, each in enumerate(old)
    )
    Rewriter.insert_op(copy, InsertPoint.before(function))
    site.properties["fn"] = SymbolRefAttr(name)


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
