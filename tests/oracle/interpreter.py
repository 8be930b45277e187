"""Runs a generated module, with Enzyme's semantics for its sites.

An integer is an `int`, a float a `Dual`, a pointer or memref a `Pointer`, a function its name, and
a struct or vector a list. A float or pointer cast to `i64` stays what it was.
"""

import operator
import re

from .library import Library, Thrown
from .memory import Allocation, Dual, Memory, Pointer, UndefinedBehaviour, chain, holding, real
from .parser import activities, members, size_of, values

COMPARISONS = {"lt": operator.lt, "gt": operator.gt}
TERMINATORS = {"func.return", "llvm.return", "scf.yield", "scf.condition"}
TYPE_INFO = "_ZT"  # A global with this prefix is only a name, as a function is.
SELECTOR = 1  # Of the one type that is thrown.


def fadd(a, b):
    if isinstance(a, Dual):
        return chain(a.value + b.value, (1, a), (1, b))
    return list(map(fadd, a, b))


# By the name that follows the dialect. Every value is whole, so rounding only drops the tangent.
# A cubic stands in for the sine: any smooth function moves derivatives the same way.
PURE = {
    **dict.fromkeys(["addf", "fadd"], fadd),
    **dict.fromkeys(
        ["mulf", "fmul"], lambda a, b: chain(a.value * b.value, (b.value, a), (a.value, b))
    ),
    **dict.fromkeys(["bitcast", "ptrtoint", "inttoptr", "extui", "index_cast"], lambda a: a),
    **dict.fromkeys(["add", "addi"], operator.add),
    "subi": operator.sub,
    "muli": operator.mul,
    "subf": lambda a, b: chain(a.value - b.value, (1, a), (-1, b)),
    "negf": lambda a: chain(-a.value, (-1, a)),
    "absf": lambda a: chain(abs(a.value), (-1 if a.value < 0 else 1, a)),
    "maximumf": lambda a, b: a if a.value > b.value else b,
    "sin": lambda a: chain(a.value**3 + a.value, (3 * a.value**2 + 1, a)),
    "floor": lambda a: real(a.value),
    "fptosi": lambda a: a.value,
    "sitofp": real,
    "select": lambda condition, a, b: a if condition else b,
    "extractelement": lambda vector, lane: vector[lane],
    "insertelement": lambda part, vector, lane: replaced(vector, lane, part),
}


def replaced(parts, place, part):
    return [*parts[:place], part, *parts[place + 1 :]]


def bracketed(op):
    return re.search(r"\[(.*?)\]", op.text)[1].split(", ")


def initial_floats(op):
    return [real(int(float(number))) for number in bracketed(op)]


class Interpreter:
    def __init__(self, symbols):
        self.symbols = symbols
        self.memory = Memory()
        self.in_site = False
        self.stack = []  # The allocas of each running function.
        self.library = Library(self)
        self.landed = None  # The exception that the last `invoke` met.
        self.globals = {}
        definitions = {
            name: op
            for name, op in symbols.items()
            if op.name.endswith(".global") and not name.startswith(TYPE_INFO)
        }
        for name, op in definitions.items():
            self.globals[name] = holding([None] if op.regions else initial_floats(op))
        for name, op in definitions.items():
            if op.regions:
                self.globals[name].set(*self.run(op.regions[0], {}))

    def call(self, name, arguments):
        function = self.symbols[name]
        if not function.regions:
            return getattr(self.library, name.lstrip("_"))(*arguments)
        named = len(function.operands) if "..." in function.text else len(arguments)
        frame = dict(zip(function.operands, arguments[:named], strict=True))
        self.stack.append([])
        try:
            return self.run(function.regions[0], frame | {"...": arguments[named:]})
        finally:
            for pointer in self.stack.pop():
                pointer.allocation.live = False

    def run(self, region, frame, arguments=()):
        block = region[""]
        while True:
            frame.update(zip(block.params, arguments, strict=True))
            *ops, last = block.ops
            for op in ops:
                frame.update(zip(op.results, self.execute(op, frame), strict=True))
            if last.name in TERMINATORS:
                return [frame[name] for name in last.operands]
            targets = re.findall(r"(\^\w+)(\(.*?\))?", last.text)
            label, passed = targets[self.successor(last, frame)]
            block, arguments = region[label], [frame[name] for name in values(passed)]

    def successor(self, op, frame):
        """Runs a terminator that does not return, and says which of its targets comes next."""
        operands = [frame[name] for name in op.operands]
        if op.name == "llvm.unreachable":
            raise UndefinedBehaviour("unreachable code was reached")
        if op.name == "llvm.resume":
            raise Thrown(operands[0][0])
        if op.name == "llvm.invoke":
            try:
                frame.update(zip(op.results, self.run_call(op, *operands), strict=True))
            except Thrown as thrown:
                (self.landed,) = thrown.args
                return 1
        return op.name.endswith("cond_br") and not operands[0]

    def execute(self, op, frame):
        name = op.name.replace("typeid.for", "typeid").rpartition(".")[2]
        if op.regions or name in ("getelementptr", "vastart"):
            return getattr(self, f"run_{name}")(op, frame)
        operands = [frame[operand] for operand in op.operands]
        if name in PURE:
            return [PURE[name](*operands)]
        return getattr(self, f"run_{name}")(op, *operands)

    # Control

    def run_if(self, op, frame):
        taken = op.regions[:1] if frame[op.operands[0]] else op.regions[1:]
        return self.run(taken[0], frame) if taken else []

    def run_for(self, op, frame):
        index, *bounds = op.operands[:4]
        carried = [frame[name] for name in op.operands[5::2]]
        for value in range(*(frame[bound] for bound in bounds)):
            frame.update(zip([index, *op.operands[4::2]], [value, *carried], strict=True))
            carried = self.run(op.regions[0], frame)
        return carried

    def run_while(self, op, frame):
        carried = [frame[name] for name in op.operands[1::2]]
        while True:
            frame.update(zip(op.operands[::2], carried, strict=True))
            again, *carried = self.run(op.regions[0], frame)
            if not again:
                return carried
            carried = self.run(op.regions[1], frame, carried)

    def run_call(self, op, *operands):
        if op.text.startswith("@"):
            return self.call(op.symbol, operands)
        return self.call(operands[0], operands[1:])

    run_call_indirect = run_call

    def run_landingpad(self, op, *type_info):
        return [[self.landed, SELECTOR]]

    def run_typeid(self, op, type_info):
        return [SELECTOR]

    # Values

    def run_constant(self, op):
        if op.name == "func.constant":
            return [op.symbol]
        literal = op.text.lstrip("(").split()[0]
        return [real(int(float(literal))) if op.text.endswith("f64") else int(literal)]

    def run_zero(self, op):
        return [[real(0)] * len(members(op.text.removeprefix(": ")))]

    run_undef = run_zero

    def run_cmpi(self, op, a, b):
        return [COMPARISONS[op.text[1:3]](a, b)]

    def run_cmpf(self, op, a, b):
        return self.run_cmpi(op, a.value, b.value)

    def run_icmp(self, op, a, b):
        return [a.primal != b.primal if isinstance(a, Pointer) else a != b]

    def run_extractvalue(self, op, record):
        return [record[int(*bracketed(op))]]

    def run_insertvalue(self, op, part, record):
        return [replaced(record, int(*bracketed(op)), part)]

    def run_shufflevector(self, op, a, b):
        return [[[*a, *b][int(lane)] for lane in bracketed(op)]]

    # Memory

    def allocate(self, size):
        shadow = holding([real(0)] * (size // 8)) if self.in_site else None
        return Pointer(Allocation(size), 0, shadow)

    def run_alloca(self, op, count):
        self.stack[-1].append(self.allocate(count * size_of(re.search(" x (.*) :", op.text)[1])))
        return self.stack[-1][-1:]

    def run_alloc(self, op):
        return [self.allocate(size_of(op.text.rpartition(": ")[2]))]

    def run_addressof(self, op):
        if op.symbol not in self.globals:
            return [op.symbol]
        shadow = re.search(r"enzyme_shadow = @(\w+)", self.symbols[op.symbol].text)
        shadow = self.globals[shadow[1]] if shadow and self.in_site else None
        return [self.globals[op.symbol]._replace(shadow=shadow)]

    run_get_global = run_addressof

    def run_getelementptr(self, op, frame):
        first, *path = (frame[index] if "%" in index else int(index) for index in bracketed(op))
        type_ = op.text.partition("-> !llvm.ptr, ")[2]
        distance = first * size_of(type_)
        for index in path:
            parts = members(type_)
            if not 0 <= index <= len(parts):
                raise UndefinedBehaviour("an index that leaves its array")
            distance += sum(map(size_of, parts[:index]))
            type_ = parts[index % len(parts)]
        return [frame[op.operands[0]] + distance]

    def read(self, pointer, size):
        return [self.memory.load(pointer + offset) for offset in range(0, size, 8)]

    def write(self, parts, pointer):
        for place, part in enumerate(parts):
            self.memory.store(part, pointer + 8 * place)
        return []

    def run_load(self, op, pointer, index=0):
        type_ = op.text.partition("-> ")[2]
        parts = self.read(pointer + 8 * index, size_of(type_))
        return [parts] if members(type_) else parts

    def run_store(self, op, value, pointer, index=0):
        return self.write(value if isinstance(value, list) else [value], pointer + 8 * index)

    def run_atomicrmw(self, op, pointer, value):
        old = self.memory.load(pointer)
        self.memory.store(fadd(old, value) if op.text.startswith("fadd") else value, pointer)
        return [old]

    def run_memmove(self, op, target, source, size):
        return self.write(self.read(source, size), target)

    def run_memcpy(self, op, target, source, size):
        if target.allocation is source.allocation and 0 < abs(target.offset - source.offset) < size:
            raise UndefinedBehaviour("memcpy between ranges that overlap")
        return self.run_memmove(op, target, source, size)

    def run_copy(self, op, source, target):
        return self.run_memcpy(op, target, source, size_of(op.text.rpartition(" to ")[2]))

    def run_memset(self, op, target, zero, size):
        return self.write([real(zero)] * (size // 8), target)

    # A `va_list` is one cell that holds the arguments yet to be read.

    def run_vastart(self, op, frame):
        frame[op.operands[0]].set(frame["..."])
        return []

    def run_vacopy(self, op, source, target):
        target.set(source.get())
        return []

    def run_va_arg(self, op, pointer):
        first, *rest = pointer.get()
        pointer.set(rest)
        return [first]

    def run_vaend(self, op, pointer):
        pointer.set([])
        return []

    # Sites

    def differentiate(self, op, operands):
        """Runs the callee. Gives its results, the cells of active arguments, and the seeds."""
        operands, arguments, gradients = iter(operands), [], []
        for activity in activities(op)[0]:
            value = next(operands)
            if activity == "active":
                gradients.append(holding([real(0)]))
                value = Dual(value.value, {gradients[-1]: 1})
            elif activity != "const" and isinstance(value, Dual):
                value = Dual(value.value, {holding([next(operands)]): 1})
            elif activity != "const":
                value = value._replace(shadow=next(operands))
            arguments.append(value)
        self.in_site = True
        results = self.call(op.symbol, arguments)
        self.in_site = False
        return list(zip(activities(op)[1], results, strict=True)), gradients, list(operands)

    def run_fwddiff(self, op, *operands):
        returned, gradients, seeds = self.differentiate(op, operands)
        if gradients or seeds:
            raise UndefinedBehaviour("a forward site with a gradient or a seed")
        floats = [value.tangent for _, value in returned if isinstance(value, Dual)]
        tangents, results = iter(self.memory.push_forward(floats)), []
        for activity, value in returned:
            tangent = next(tangents) if isinstance(value, Dual) else value.shadow
            results += [primal(value)] * (activity in ("dup", "const"))
            results += [tangent] * activity.startswith("dup")
        return results

    def run_autodiff(self, op, *operands):
        returned, gradients, seeds = self.differentiate(op, operands)
        active = [value.tangent for activity, value in returned if activity.startswith("active")]
        self.memory.pull_back(list(zip(active, seeds, strict=True)))
        primals = [primal(value) for activity, value in returned if not activity.endswith("noneed")]
        return primals + [cell.get() for cell in gradients]


def primal(value):
    return real(value.value) if isinstance(value, Dual) else value.primal
