"""Builds the region of one function. A phi becomes an argument of its block."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

from xdsl.ir import Region

from pydatalog_ir.graphs import reverse_postorder
from pydatalog_ir.ir import Op, OpBlock, Value
from pydatalog_ir.ir.forms import type_of
from pydatalog_ir.llvm.forms import NativeForm, intrinsic_op
from pydatalog_ir.llvm.library import OPCODES, Kind
from pydatalog_ir.llvm.listing import spelled
from pydatalog_ir.llvm.values import Shared, Values

Parts = tuple[NativeForm, list[Value]]
"""The form and the operands of an op."""
Placed = Callable[[int, list[int], int], Sequence[int]]
"""Gives the positions of a block's instructions, from its function's and the count before them."""

_ONE = "load trunc sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast"
_TWO = "store add fadd sub fsub mul fmul fdiv urem srem frem shl and or xor fcmp extractelement"
_ARITIES = {**dict.fromkeys([*_ONE.split(), "fneg", "freeze"], 1), **dict.fromkeys(_TWO.split(), 2)}
_PLAIN = {opcode: _ARITIES[name] for opcode, name in OPCODES.items() if name in _ARITIES}
"""The number of operands of the common instructions whose form follows from their type."""
_PHI, _GETELEMENTPTR, _ALLOCA, _LOAD = map(
    [*OPCODES.values()].index, ("phi", "getelementptr", "alloca", "load")
)


class Bodies:
    def __init__(self, shared: Shared, placed: Placed) -> None:
        self._shared, self._placed = shared, placed
        self._native, self._api, self._forms = shared.native, shared.native.api, shared.forms
        self._plain: dict[tuple[int, int], NativeForm] = {}
        self._calls: dict[tuple[int, ...], tuple[NativeForm, Sequence[int] | None]] = {}
        self._has_nneg = self._api.has("GetNNeg")
        self.phis: dict[OpBlock, Sequence[int]] = {}
        """The positions of a block's arguments."""

    def region(self, function: int, position: int) -> Region:
        """Blocks that cannot run are left out."""
        native = self._native
        self._values = values = Values(self._shared, position)
        contents, positions, index = {}, {}, 0
        for handle in native.blocks(function):
            contents[handle] = instructions = native.in_block(handle)
            positions[handle] = self._placed(position, instructions, index)
            index += len(instructions)
        self._successors = {handle: self._targets(own[-1]) for handle, own in contents.items()}
        # In this order each value is defined before it is used.
        order = reverse_postorder(next(iter(contents)), self._successors.__getitem__)
        self._blocks = blocks = {handle: OpBlock() for handle in order}
        self._passed: dict[tuple[int, int], list[int]] = {}
        self._detours: list[OpBlock] = []
        for handle, block in blocks.items():
            block.start = positions[handle][0]
            self._take_phis(handle, contents[handle], positions[handle])
        entry, parameters = blocks[order[0]], native.parameters(function)
        self._bind(entry, parameters)
        entry.start, entry.arg_names = position, spelled([*map(native.name, parameters)])
        for handle, block in blocks.items():
            skipped = 0 if block is entry else len(block.args)
            self._fill(handle, contents[handle][skipped:], positions[handle][skipped:])
        entry.put_first(values.constants)
        return Region(
            [*(blocks[handle] for handle in contents if handle in blocks), *self._detours]
        )

    def _targets(self, terminator: int) -> list[int]:
        count = self._api.GetNumSuccessors(terminator)
        return [self._api.GetSuccessor(terminator, n) for n in range(count)]

    def _bind(self, block: OpBlock, handles: Sequence[int]) -> None:
        layouts = map(self._shared.types.layout, map(self._api.TypeOf, handles))
        block.set_arguments([*map(type_of, layouts)])
        self._values.update(zip(handles, block.args, strict=True))

    def _take_phis(self, handle: int, instructions: list[int], positions: Sequence[int]) -> None:
        api, count = self._api, 0
        while api.GetInstructionOpcode(phi := instructions[count]) == _PHI:
            count += 1
            edges = range(api.CountIncoming(phi))
            given = {api.GetIncomingBlock(phi, n): api.GetIncomingValue(phi, n) for n in edges}
            for source, value in given.items():
                self._passed.setdefault((source, handle), []).append(value)
        if count:
            self._bind(self._blocks[handle], instructions[:count])
            self.phis[self._blocks[handle]] = positions[:count]

    def _fill(self, handle: int, instructions: list[int], positions: Sequence[int]) -> None:
        api, values, block, plain = self._api, self._values, self._blocks[handle], self._plain
        opcode_of, type_of_value, operand = api.GetInstructionOpcode, api.TypeOf, api.GetOperand
        last = instructions.pop()
        for instruction, position in zip(instructions, positions, strict=False):
            opcode, type = opcode_of(instruction), type_of_value(instruction)
            if arity := _PLAIN.get(opcode):
                if (form := plain.get((opcode, type))) is None:
                    form = plain[opcode, type] = self._forms.get(OPCODES[opcode], type)
                if opcode == _LOAD and self._forms.loads_vector_data(instruction):
                    form = self._forms.get("load", type, flags=("vector data",))
                operands = [values[operand(instruction, 0)]]
                if arity == 2:
                    operands.append(values[operand(instruction, 1)])
                op = block.append(form.kind, form, operands, position)
            elif opcode == _GETELEMENTPTR:
                form, operands = values.element_pointer(instruction, type)
                op = block.append(form.kind, form, operands, position)
            elif opcode == _ALLOCA:
                held = self._shared.types.layout(api.GetAllocatedType(instruction))
                form = self._forms.get("alloca", type, held=held)
                op = block.append(form.kind, form, [values[operand(instruction, 0)]], position)
            else:
                op = values.add(block, *self._parts(instruction, OPCODES[opcode], type), position)
            if op.results:
                values[instruction] = op.results[0]
        self._terminate(handle, last, positions[-1])

    def _parts(self, instruction: int, name: str, type: int) -> Parts:
        if name in ("call", "invoke", "callbr"):
            return self._call(instruction, name, type)
        forms, operands = self._forms, self._native.operands(instruction)
        if name == "icmp":
            form = forms.get(name, type, predicate=forms.predicate(instruction))
        elif name in ("udiv", "sdiv", "lshr", "ashr"):
            form = forms.get(name, type, flags=("exact",) * forms.is_exact(instruction))
        elif name == "zext":
            nneg = self._has_nneg and self._api.GetNNeg(instruction)
            form = forms.get(name, type, flags=("nneg",) * nneg)
        elif name in ("extractvalue", "insertvalue"):
            form = forms.get(name, type, position=forms.position(instruction))
        elif name == "shufflevector":
            form = forms.get(name, type, position=forms.mask(instruction))
        else:
            form = forms.get(name, type)
        return form, [self._values[each] for each in operands if each not in self._successors]

    def _call(self, call: int, name: str, type: int) -> Parts:
        api = self._api
        callee = api.GetCalledValue(call)
        key = (callee, api.GetCalledFunctionType(call), name == "call")
        if key not in self._calls:
            self._calls[key] = self._call_form(call, name, type, self._native.uncast(callee))
        form, kept = self._calls[key]
        positions = range(api.GetNumArgOperands(call)) if kept is None else kept
        operands = [self._values[api.GetOperand(call, n)] for n in positions]
        if is_indirect := not form.symbol and form.name[5:] == name:
            operands.insert(0, self._values[callee])
        if form.name.startswith(
            ("llvm.intr.memcpy", "llvm.intr.memmove")
        ) and not self._forms.has_type(call):
            form = self._forms.get(form.name[5:], type, flags=("untyped",))
        may_be_site = form.for_enzyme or is_indirect
        if may_be_site and api.GetCallSiteEnumAttribute(
            call, 1, self._native.attribute_kind("sret")
        ):
            form = self._forms.get(form.name[5:], type, symbol=form.symbol, flags=("sret",))
        return form, operands

    def _call_form(
        self, call: int, name: str, type: int, callee: int
    ) -> tuple[NativeForm, Sequence[int] | None]:
        """Also gives the arguments that are operands, if some are not."""
        api, forms, kind = self._api, self._forms, self._api.GetValueKind(callee)
        if kind == Kind.INLINE_ASM:
            return forms.get("inline_asm", type), None
        if kind != Kind.FUNCTION or api.GlobalGetValueType(callee) != api.GetCalledFunctionType(
            call
        ):
            return forms.get(name, type), None
        symbol = self._shared.names[callee]
        if not symbol.startswith("llvm.") or name != "call":
            return forms.get(name, type, symbol=(symbol,)), None
        arguments = self._native.operands(call)[: api.GetNumArgOperands(call)]
        kept = [n for n, each in enumerate(arguments) if api.GetValueKind(each) != Kind.METADATA]
        if not (op := intrinsic_op(symbol)):
            return forms.get("call_intrinsic", type, symbol=(symbol,)), kept
        # What must be a constant is an attribute of MLIR's op, and no operand.
        immediate = self._native.attribute_kind("immarg")
        kept = [n for n in kept if not api.GetEnumAttributeAtIndex(callee, n + 1, immediate)]
        return forms.get(op.removeprefix("llvm."), type), kept

    def _terminate(self, handle: int, instruction: int, position: int) -> None:
        """The values that a branch passes to its successors follow its own operands."""
        api, values, forms = self._api, self._values, self._forms
        name, targets = self._native.opcode(instruction), self._successors[handle]
        if name == "br":
            form = forms.get("cond_br" if targets[1:] else "br")
            operands = [values[api.GetOperand(instruction, 0)]] if targets[1:] else []
        elif name == "switch":
            form = forms.get(name, cases=self._cases(instruction, len(targets)))
            operands = [values[api.GetOperand(instruction, 0)]]
        else:
            form, operands = self._parts(instruction, name, api.TypeOf(instruction))
        successors, detours = [], []
        for target in targets:
            passed = self._passed.get((handle, target), ())
            # An invoke cannot pass its own result, so a block on that edge does.
            if instruction in passed:
                successors.append(detour := OpBlock())
                detours.append((detour, target))
            else:
                successors.append(self._blocks[target])
                operands += map(values.__getitem__, passed)
        op: Op = values.add(self._blocks[handle], form, operands, position)
        values.update(zip([instruction], op.results, strict=False))
        if successors:
            op.successors = successors
        for detour, target in detours:
            operands = [values[each] for each in self._passed[handle, target]]
            values.add(detour, forms.get("br"), operands, position).successors = [
                self._blocks[target]
            ]
            detour.start = position
            self._detours.append(detour)

    def _cases(self, switch: int, successors: int) -> tuple[int, ...]:
        api = self._api
        if api.has("GetSwitchCaseValue"):  # From LLVM 22 on, they are not operands.
            cases = [api.GetSwitchCaseValue(switch, n) for n in range(1, successors)]
        else:
            cases = self._native.operands(switch)[2::2]
        return tuple(cast(int, self._forms.integer(case)) for case in cases)
