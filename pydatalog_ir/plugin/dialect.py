"""The ops of Enzyme's dialect that sites need. Every spelling is read, and one is printed."""

from __future__ import annotations

from typing import Self

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Attribute, Data, Dialect
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, Pure

from pydatalog_ir.sites.model import DEMOTED


@irdl_attr_definition
class ActivityAttr(Data[str]):
    """`#enzyme.activity<enzyme_dup>` or `#enzyme<activity enzyme_dup>`. Its data is `dup`."""

    name = "enzyme.activity"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        bracketed = parser.parse_optional_punctuation("<")
        word = parser.parse_optional_keyword_in({f"enzyme_{activity}" for activity in DEMOTED})
        if word is None:
            parser.raise_error("expected an activity, such as enzyme_dup")
        if bracketed:
            parser.parse_punctuation(">")
        return word.removeprefix("enzyme_")

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<enzyme_{self.data}>")


class _CallLike(IRDLOperation):
    """`@f(operands)` or `(operands) {region}`, then properties, attributes and a function type."""

    inputs = var_operand_def()
    outputs = var_result_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        definition = cls.get_irdl_definition()
        given = {} if definition.regions else {"fn": parser.parse_attribute()}
        operands = parser.parse_op_args_list()
        regions = [parser.parse_region() for _ in definition.regions]
        given |= _properties(parser)
        parser.parse_optional_keyword("attributes")
        given |= parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        position, types = parser.pos, parser.parse_function_type()
        return cls.create(
            operands=parser.resolve_operands(operands, types.inputs.data, position),
            result_types=types.outputs.data,
            properties={key: given[key] for key in given if key in definition.properties},
            attributes={key: given[key] for key in given if key not in definition.properties},
            regions=regions,
        )

    def print(self, printer: Printer) -> None:
        properties = dict(self.properties)
        if not self.regions:
            printer.print_string(" ")
            printer.print_attribute(properties.pop("fn"))
        printer.print_operands(self.operands)
        for region in self.regions:
            printer.print_string(" ")
            printer.print_region(region)
        printer.print_string(" ")
        with printer.in_angle_brackets():
            printer.print_attr_dict(properties)
        printer.print_op_attributes(self.attributes, print_keyword=bool(self.regions))
        printer.print_string(" : ")
        printer.print_operation_type(self)


def _properties(parser: Parser) -> dict[str, Attribute]:
    """`<{key = value}>`, `<key = value>` or nothing."""

    def entry() -> tuple[str, Attribute]:
        key = parser.parse_identifier()
        return key, parser.parse_attribute() if parser.parse_optional_punctuation(
            "="
        ) else UnitAttr()

    if not parser.parse_optional_punctuation("<"):
        return {}
    found = parser.parse_optional_attr_dict() or dict(
        parser.parse_comma_separated_list(parser.Delimiter.NONE, entry)
    )
    parser.parse_punctuation(">")
    return found


class _Site(_CallLike):
    activity = prop_def(ArrayAttr[ActivityAttr])
    ret_activity = prop_def(ArrayAttr[ActivityAttr])
    width = opt_prop_def(IntegerAttr)
    strong_zero = opt_prop_def()
    atomic_add = opt_prop_def()


@irdl_op_definition
class ForwardDiffOp(_Site):
    name = "enzyme.fwddiff"
    fn = prop_def(SymbolRefAttr)


@irdl_op_definition
class AutoDiffOp(_Site):
    name = "enzyme.autodiff"
    fn = prop_def(SymbolRefAttr)


@irdl_op_definition
class AutoDiffRegionOp(_Site):
    name = "enzyme.autodiff_region"
    fn = opt_prop_def()
    body = region_def()


@irdl_op_definition
class BatchOp(_CallLike):
    name = "enzyme.batch"
    fn = prop_def(SymbolRefAttr)
    batch_shape = prop_def(DenseArrayBase)


@irdl_op_definition
class YieldOp(IRDLOperation):
    name = "enzyme.yield"
    values = var_operand_def()
    traits = traits_def(IsTerminator())
    assembly_format = "attr-dict ($values^ `:` type($values))?"


@irdl_op_definition
class IgnoreDerivativesOp(IRDLOperation):
    name = "enzyme.ignore_derivatives"
    input = operand_def()
    output = result_def()
    traits = traits_def(Pure())
    assembly_format = "$input attr-dict `:` type($input) `->` type($output)"


Enzyme = Dialect(
    "enzyme",
    [ForwardDiffOp, AutoDiffOp, AutoDiffRegionOp, BatchOp, YieldOp, IgnoreDerivativesOp],
    [ActivityAttr],
)
