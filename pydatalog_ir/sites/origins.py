"""What a call's operand is known to be: a marker, a function or a number."""

from __future__ import annotations

from xdsl.ir import BlockArgument

from pydatalog_ir.reader import Module, TextOp, Value, name_of, syntax
from pydatalog_ir.reader.binders import is_function
from pydatalog_ir.reader.symbols import global_of, initial_values
from pydatalog_ir.reader.syntax import Malformed

_CASTS = {
    f"llvm.{name}"
    for name in ("addrspacecast", "bitcast", "freeze", "inttoptr", "ptrtoint", "sext", "zext")
}
_ADDRESSES = ("llvm.mlir.addressof", "func.constant")
_UNDEFINED = ("llvm.mlir.undef", "llvm.mlir.poison")


def marker(value: Value, module: Module) -> str | None:
    """The name of the `enzyme_*` variable whose value or address this is."""
    names = {_marker_name(origin, module) for origin in _origins(value, module)}
    if len(names) > 1:
        help = "Enzyme needs each marker at compile time: write one call for each choice"
        raise Malformed("a marker of this call is chosen at run time", help)
    return next(iter(names), None)


def function(value: Value, module: Module) -> TextOp | None:
    found = {_addressed(origin, module) for origin in _origins(value, module)}
    only = found.pop() if len(found) == 1 else None
    return only if only and is_function(only.name) else None


def integer(value: Value, module: Module) -> int | None:
    found = _origins(value, module)
    op = _made_by(found[0], "llvm.mlir.constant", "arith.constant") if len(found) == 1 else None
    written = op.form.attribute("value", str).partition(":")[0] if op else ""
    return None if "." in written else next(iter(syntax.integers(written)), None)


def _made_by(value: Value, *names: str) -> TextOp | None:
    owner = value.owner
    return owner if isinstance(owner, TextOp) and owner.name in names else None


def _marker_name(value: Value, module: Module) -> str | None:
    if _made_by(value, "llvm.alloca"):  # Fortran passes a local variable by reference.
        local = name_of(value, module.source)[1:]
        return local if local.startswith("enzyme_") else None
    if (load := _made_by(value, "llvm.load")) and load.operands:
        value = load.operands[0]
    if (conversion := _made_by(value, *_CASTS)) and conversion.operands:
        value = conversion.operands[0]
    address = _made_by(value, *_ADDRESSES)
    name = "".join(address.form.symbol) if address else ""
    return name if name.startswith("enzyme_") else None


def _origins(value: Value, module: Module) -> list[Value]:
    """The values that `value` may be a copy of, through casts, branches and variables."""
    found, seen, stack = [], {value}, [value]
    while stack:
        current = stack.pop()
        sources = None if _marker_name(current, module) else _copied_from(current, module)
        if sources is None:
            found.append(current)
        for source in sources or ():
            if source not in seen:
                seen.add(source)
                stack.append(source)
    return found


def _copied_from(value: Value, module: Module) -> list[Value] | None:
    owner = value.owner
    if not isinstance(owner, TextOp):
        return _incoming(value)
    if owner.name in _CASTS or owner.name in _UNDEFINED:
        return list(owner.operands)
    if owner.name == "llvm.select":
        return list(owner.operands[1:])
    if owner.name != "llvm.load" or not owner.operands:
        return _initial(_addressed(value, module), "llvm.mlir.alias")
    if _made_by(owner.operands[0], "llvm.alloca"):
        return _stored(owner.operands[0])
    held = _addressed(owner.operands[0], module)
    values = _initial(held, "llvm.mlir.global")
    return values if held and values and global_of(held, module).constant else None


def _addressed(value: Value, module: Module) -> TextOp | None:
    address = _made_by(value, *_ADDRESSES)
    return address and module.lookup(address, address.form.symbol)


def _initial(symbol: TextOp | None, kind: str) -> list[Value] | None:
    return initial_values(symbol) if symbol and symbol.name == kind and symbol.regions else None


def _incoming(argument: Value) -> list[Value] | None:
    """What the branches to a block pass for one of its arguments."""
    assert isinstance(argument, BlockArgument)
    passed = []
    for use in argument.block.uses:
        branch = use.operation
        after = sum(len(target.args) for target in branch.successors[use.index :])
        if after > len(branch.operands):
            return None
        passed.append(branch.operands[argument.index - after])
    return passed or None


def _stored(variable: Value) -> list[Value] | None:
    """All that is stored in a local variable, if nothing else can write it."""
    stored = []
    for use in variable.uses:
        name = use.operation.name
        if name == "llvm.store" and use.index == 1:
            stored.append(use.operation.operands[0])
        elif name != "llvm.load" and not name.startswith(("llvm.intr.lifetime", "llvm.intr.dbg")):
            return None
    return stored or None
