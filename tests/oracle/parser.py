"""Reads the subset of MLIR that the generator writes: one op, label or closing brace a line."""

import re
from dataclasses import dataclass, field
from functools import cache

VALUE = re.compile(r"%[\w$.-]+(?:#\d+)?")
SYMBOL = re.compile(r"@(\w+)")
OP = re.compile(r'(?:(%[^=]*?) = )?"?([a-z_]+\.[\w.]+)"?(.*)')


@dataclass
class Block:
    params: list[str] = field(default_factory=list)
    ops: list["Op"] = field(default_factory=list)


@dataclass
class Op:
    name: str
    results: list[str]
    operands: list[str]  # Every value named after the op's name, those that it binds included.
    text: str  # All that follows the op's name.
    regions: list[dict[str, Block]] = field(default_factory=list)  # The entry's label is "".

    @property
    def symbol(self):
        return SYMBOL.search(self.text)[1]


def values(text):
    """The values named in `text`, where `%x#0` is `%x`."""
    return [name.removesuffix("#0") for name in VALUE.findall(text)]


def parse_op(line):
    defined, name, text = OP.fullmatch(line).groups()
    results = []
    for group in defined.split(",") if defined else []:
        base, _, size = group.strip().partition(":")
        results += [base] + [f"{base}#{k}" for k in range(1, int(size or 1))]
    return Op(name, results, values(text), text.strip())


def parse(text):
    """The top-level ops of a module, by symbol."""
    top = Block()
    blocks, owners = [top], []

    def open_region():
        blocks.append(Block())
        owners[-1].regions.append({"": blocks[-1]})

    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith("//"):
            continue
        if line.startswith("}"):
            blocks.pop()
            if line.endswith("{"):
                open_region()
            else:
                owners.pop()
        elif line.startswith("^"):
            if blocks[-1].ops:
                blocks[-1] = Block()
            blocks[-1].params = values(line)
            owners[-1].regions[-1][re.match(r"\^\w+", line)[0]] = blocks[-1]
        else:
            blocks[-1].ops.append(parse_op(line))
            if line.endswith("{"):
                owners.append(blocks[-1].ops[-1])
                open_region()
    return {op.symbol: op for op in top.ops}


def activities(site):
    """The activities of a site's arguments, and of its results."""
    return [re.findall(r"enzyme_([a-z]+)", half) for half in site.text.split("ret_activity")]


@cache
def members(type_):
    """The types in a struct, array, vector or memref; none for a scalar."""
    type_ = type_.removeprefix("!llvm.")
    if match := re.fullmatch(r"(?:array|vector|memref)<(\d+) ?x ?(.*)>", type_):
        return [match[2]] * int(match[1])
    found = []
    if match := re.fullmatch(r'struct<(?:"\w+", )?\((.*)\)>', type_):
        for piece in match[1].split(", "):
            if found and found[-1].count("<") > found[-1].count(">"):
                found[-1] += f", {piece}"
            else:
                found.append(piece)
    return found


@cache
def size_of(type_):
    return 1 if type_ == "i8" else sum(map(size_of, members(type_))) or 8
