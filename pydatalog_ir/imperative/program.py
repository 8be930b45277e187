"""The input facts as one structure, and what each name in them stands for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from pydatalog_ir.datalog import Facts, Row
from pydatalog_ir.imperative.ir import Block, Function, Lane, Node, Op, Port, Transfer, lane_by_lane
from pydatalog_ir.imperative.models import EFFECTS, VOCABULARY, Models

SIGNED_CASTS = {"arith.extsi", "arith.index_cast", "arith.trunci", "llvm.sext", "llvm.trunc"}
CASTS = {*SIGNED_CASTS, "arith.extui", "arith.index_castui", "llvm.zext"}
_DETAILS = (
    *("ragged", "comparison", "linalg_inputs", "visits_once", "buffer", "address_of"),
    "address_elements",
    *("indirect_call", "repeats", "mentions", "inner_site", "seed", "derivative", "differentiated"),
    *("successor", "passed", "case", "between", "region", "region_exit", "last_op"),
)


class Program:
    def __init__(self, facts: Facts, models: Models) -> None:
        self._facts = facts
        self.models = models
        self.bounds = models.bounds
        self.past_bounds: set[tuple[str, str]] = set()
        self.functions = {name: Function(name) for name, _ in self.rows("function")}
        self.blocks: dict[int, Block] = {}
        self.ops: dict[int, Op] = {}
        self._read_code()

        self.bits: dict[Node, int] = dict(self.rows("integer"))
        """The width of each integer node."""
        self.pointers: set[Node] = self._column("pointer")
        self.untyped: set[Node] = self._column("untyped")
        self.aggregates: set[Node] = self._column("aggregate")
        self.nulls: set[Node] = self._column("null")
        self.bases: dict[Node, str] = {node: base for node, base, _ in self.rows("offset_of")}
        """What each result of address arithmetic starts from."""
        self.symbols: dict[Node, str] = {node: name for _, node, name in self.rows("address_of")}
        """The global or the function whose address a node is."""

        self.declared = {name for (name,) in self.rows("declared")}
        self.globals = {name for (name,) in self.rows("global")}
        self.shadows: dict[str, str] = dict(self.rows("shadow_global"))
        self.attributes: defaultdict[str, set[str]] = defaultdict(set)
        for name, word in self.rows("attribute"):
            self.attributes[name].add(word)
        if "shallow" in self.attributes[""]:
            self.past_bounds.update((name, "pointers") for name in self.functions)
        self.parameter_attributes: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
        for name, position, word in self.rows("parameter_attribute"):
            self.parameter_attributes[name, position].add(word)
        self.memory_effects: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for name, memory, access in self.rows("memory_effect"):
            self.memory_effects[name][memory] = access
        self.initial_addresses: defaultdict[str, list[Row]] = defaultdict(list)
        for name, *rest in self.rows("initial_address"):
            self.initial_addresses[name].append(tuple(rest))

    def rows(self, relation: str) -> Collection[Row]:
        return self._facts.get(relation, ())

    def _column(self, relation: str) -> set[Node]:
        return {node for (node,) in self.rows(relation)}

    def _read_code(self) -> None:
        functions, blocks, ops = self.functions, self.blocks, self.ops
        for number, name in sorted(self.rows("block")):
            blocks[number] = Block(functions[name])
            functions[name].blocks.append(blocks[number])
        for number, name, block in sorted(self.rows("op")):
            ops[number] = Op(number, name, blocks[block])
            blocks[block].ops.append(ops[number])
        for block, op in self.rows("nested"):
            blocks[block].parent = ops[op]
            ops[op].inner_blocks.append(blocks[block])
        for (block,) in self.rows("cyclic"):
            blocks[block].cyclic = True

        for _, name, _ in self.rows("site"):
            functions[name].root = True
        for name, *lane in self.rows("parameter"):
            functions[name].parameters.append(Lane(*lane))
        for name, position in self.rows("variadic"):
            functions[name].variadic = position
        for name, op in self.rows("exit"):
            functions[name].exits.append(ops[op])
        for name, op in self.rows("falls_off"):
            functions[name].falls_off.append(ops[op])

        for op, *lane in self.rows("operand"):
            ops[op].operands.append(Lane(*lane))
        for op, *lane in self.rows("result"):
            ops[op].results.append(Lane(*lane))
        for op, *lane in self.rows("returned"):
            ops[op].returned.append(Lane(*lane))
        for op, *transfer in self.rows("load"):
            ops[op].loads.append(Transfer(*transfer))
        for op, *transfer in self.rows("store"):
            ops[op].stores.append(Transfer(*transfer))
        for op, *transfer in self.rows("update"):
            ops[op].updates.append(Transfer(*transfer))
        for op, *port in self.rows("port"):
            ops[op].ports.append(Port(*port))
        for block, op, *port in self.rows("yielded"):
            ops[op].yields.append((blocks[block], Port(*port)))
        for relation in _DETAILS:
            for op, *rest in self.rows(relation):
                ops[op].details.setdefault(relation, []).append(tuple(rest))

    def may_address(self, node: Node) -> bool:
        return node in self.pointers or node in self.untyped or self.bits.get(node, 0) > 1

    @cached_property
    def direct_calls(self) -> defaultdict[str, list[Op]]:
        """The ops that call each function by name, if its body is followed."""
        calls = defaultdict(list)
        for op in self.ops.values():
            if self.is_entered(op.name):
                calls[op.name].append(op)
        return calls

    @cached_property
    def _named(self) -> set[str]:
        named = {*self.symbols.values(), *(name for _, name in self.rows("mentions"))}
        return named.union(name for _, _, name, _, _ in self.rows("initial_address"))

    def only_ways_in(self, function: Function) -> list[Op]:
        """The direct calls of `function`, or none if it can be entered otherwise."""
        otherwise = function.root or function.name in self._named
        return [] if otherwise else self.direct_calls[function.name]

    def has_plain_results(self, function: Function) -> bool:
        """Whether a call gives what an exit of the body returns, and nothing else."""
        return not (
            self.is_custom(function.name) or any(map(self.is_unmodelled, function.falls_off))
        )

    @cached_property
    def _has_short_addresses(self) -> bool:
        """Whether a pointer is turned into a narrower integer, at once or by one more cast."""
        ops = self.ops.values()
        whole = {node for op in ops if op.name == "llvm.ptrtoint" for node in op.outputs()}
        casts = (op for op in ops if op.name in CASTS and not op.stated("ragged"))
        cut = {to for op in casts for node, to in lane_by_lane(op, 0, 0) if node in whole}
        return any(self.bits.get(node, 64) < 64 for node in whole | cut)

    def fits_address(self, bits: int) -> bool:
        """Whether arithmetic on so many bits may be on an address."""
        return bits >= 64 or self._has_short_addresses

    def is_plain_data(self, name: str) -> bool:
        """Whether `name` is a type_info, or a constant with no floats and no addresses."""
        words = self.attributes[name]
        interesting = "floats" in words or self.initial_addresses[name] or name in self.shadows
        plain = {"constant", "defined"} <= words and not interesting
        return plain or self.models.lists(name, "type_description")

    def is_recursive(self, op: Op) -> bool:
        """Whether `op` is a direct call between two functions that may call themselves."""
        names = (op.name, op.function.name)
        return self.is_entered(op.name) and all("recursive" in self.attributes[n] for n in names)

    def is_custom(self, name: str) -> bool:
        """Whether `name` has a derivative of its own."""
        return any(self.models.lists(word, "custom_derivative") for word in self.attributes[name])

    def is_inactive(self, name: str) -> bool:
        return any(self.models.lists(word, "inactive_mark") for word in self.attributes[name])

    def is_entered(self, name: str) -> bool:
        """Whether calls of `name` are followed into its body."""
        return name in self.functions and not self.is_inactive(name)

    def follows(self, name: str, *tables: str) -> bool:
        """Whether `name` follows a model in one of `tables`. A body or a mark comes first."""
        return (
            self.models.lists(name, *tables)
            and name not in self.functions
            and not self.is_custom(name)
            and not self.is_inactive(name)
        )

    def is_inert(self, name: str) -> bool:
        return self.follows(name, "inert") and not self.follows(name, *EFFECTS)

    def is_undescribed(self, op: Op) -> bool:
        """Whether no model, body or fact says what `op` does."""
        return not (
            self.follows(op.name, *VOCABULARY)
            or self.models.lists(op.name, "structural")
            or self.is_inactive(op.name)
            or (op.name in self.functions and not self.is_custom(op.name))
            or op.stated("indirect_call")
            or op.stated("linalg_inputs")
        )

    def is_unmodelled(self, op: Op) -> bool:
        return op.block.live and self.is_undescribed(op)
