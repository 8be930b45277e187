"""Changes to the text of a generated module: demote a slot, rename values, reorder functions."""

import re
from random import Random
from typing import NamedTuple

from .parser import VALUE, activities, parse_op

SITE = re.compile(r"^ *(.*enzyme\.(?:fwd|auto)diff .*)$", re.MULTILINE)
# The brackets round a site's attributes, and the form of one activity.
SPELLINGS = [
    ("{{{}}}", "#enzyme<activity enzyme_{}>"),
    ("<{{{}}}>", "#enzyme.activity<enzyme_{}>"),
    ("<{}>", "#enzyme.activity<enzyme_{}>"),
]


class Slot(NamedTuple):
    side: str  # "args" or "rets", as in the report.
    place: int


def site_text(results, head, operands, activity, ret_activity, result_types, spelling):
    """One line. `operands` are pairs of a name and a type."""
    brackets, form = spelling
    args, rets = (", ".join(map(form.format, side)) for side in (activity, ret_activity))
    attributes = brackets.format(f"activity = [{args}], ret_activity = [{rets}]")
    names, types = (", ".join(pair[k] for pair in operands) for k in range(2))
    start = f"{', '.join(results)} = " if results else ""
    return f"{start}{head}({names}) {attributes} : ({types}) -> ({', '.join(result_types)})"


def slots(text):
    """The activity of every slot of the site."""
    sides = zip(["args", "rets"], activities(parse_op(SITE.search(text)[1])), strict=True)
    return {Slot(side, k): activity for side, found in sides for k, activity in enumerate(found)}


def owners(text):
    """For each operand of the site, then each result: the slot whose derivative it is, or None."""
    reverse = "enzyme.autodiff" in text
    operands, results, gradients = [], [], []
    for slot, activity in slots(text).items():
        if slot.side == "args":
            operands += [None] + [slot] * activity.startswith("dup")
            gradients += [slot] * (activity == "active")
        else:
            operands += [slot] * activity.startswith("active")
            results += [None] * (not activity.endswith("noneed"))
            results += [slot] * (activity.startswith("dup") and not reverse)
    return operands, results + gradients


def site_types(op):
    lists = re.search(r": \((.*)\) -> \(?(.*?)\)?$", op.text).groups()
    return [found.split(", ") if found else [] for found in lists]


def demotable(text):
    """The slots that are not const, apart from pointer results, which no zero can replace."""
    operand_types, result_types = site_types(parse_op(SITE.search(text)[1]))
    operands, results = owners(text)
    typed = zip(operands + results, operand_types + result_types, strict=True)
    return sorted({s for s, type_ in typed if s and (s.side == "args" or type_ == "f64")})


def demoted(text, slot):
    """The module with one `demotable` slot made const, be that sound or not."""
    line = SITE.search(text)[1]
    op, after = parse_op(line), slots(text)
    after[slot] = "constnoneed" if slot.side == "rets" and "noneed" in after[slot] else "const"
    (operand_owners, result_owners), (operand_types, result_types) = owners(text), site_types(op)
    operands = zip(op.operands, operand_types, operand_owners, strict=True)
    names = [name.replace("#", "_") for name in op.results]
    results = list(zip(names, result_types, result_owners, strict=True))
    zeros = [f"{name} = arith.constant 0.0 : f64" for name, _, owner in results if owner == slot]
    site = site_text(
        [name for name, _, owner in results if owner != slot],
        f"{op.name} @{op.symbol}",
        [(name, type_) for name, type_, owner in operands if owner != slot],
        [activity for s, activity in after.items() if s.side == "args"],
        [activity for s, activity in after.items() if s.side == "rets"],
        [type_ for _, type_, owner in results if owner != slot],
        SPELLINGS[1],
    )
    text = text.replace(line, "\n  ".join([*zeros, site]))
    return VALUE.sub(lambda match: match[0].removesuffix("#0").replace("#", "_"), text)


def renamed(text, seed):
    """The module with its values given other names, in another order."""
    old = sorted({name.partition("#")[0] for name in VALUE.findall(text)})
    new = dict(zip(old, Random(seed).sample(range(len(old)), len(old)), strict=True))
    return re.sub(r"%[\w$.-]+", lambda match: f"%r{new[match[0]]}", text)


def reordered(text, seed):
    """The module with its functions and globals shuffled."""
    header, *parts = text.rstrip().split("\n\n")
    return "\n\n".join([header, *Random(seed).sample(parts, len(parts))]) + "\n"
