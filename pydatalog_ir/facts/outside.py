"""What the code that no site reaches may do to the globals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from pydatalog_ir.facts.tables import Facts
from pydatalog_ir.ir import Module, Op
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.symbols import is_visible

_ADDRESSES = ("llvm.mlir.addressof", "func.constant")


def outside_uses(facts: Facts) -> Iterator[tuple[Op, str]]:
    """Symbols that are "used elsewhere", and those that are "used by callbacks".

    Unknown code may call a public function, or one whose address was taken outside the sites.
    So it can reach every symbol that such a function does.
    """
    module = facts.module
    extracted = set(facts.ops)
    uses: defaultdict[int, list[Op]] = defaultdict(list)
    entries = [op for op in module.symbols.values() if is_function(op.name) and is_visible(op)]
    for owner, op, target in symbol_uses(module):
        uses[id(owner)].append(target)
        if op not in extracted:
            yield target, "used elsewhere"
            if op.name in _ADDRESSES and is_function(target.name):
                entries.append(target)
    # A call of `__enzyme_autodiff` takes the address of its function, and hands it to no one.
    reached = {id(site.callee) for site in facts.sites}
    while entries:
        if id(symbol := entries.pop()) not in reached:
            reached.add(id(symbol))
            entries += uses[id(symbol)]
            yield symbol, "used by callbacks"


def symbol_uses(module: Module) -> Iterator[tuple[Op, Op, Op]]:
    """Each function or global, an op in it, and a symbol that the op names."""
    for op in module.references:
        owner = op
        while (owner.form.defines is None or "module" in owner.name) and owner is not module.top:
            owner = cast(Op, owner.parent_op())
        targets = (module.lookup(op, path) for path in op.form.mentions)
        yield from ((owner, op, target) for target in targets if target)
