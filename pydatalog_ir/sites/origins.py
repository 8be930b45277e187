"""What a call's operand is known to be: a marker, a function or a number.

Unoptimized code, and above all Enzyme's C++ header, moves these through local variables and tuples.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple, cast

from pydatalog_ir.errors import Malformed
from pydatalog_ir.ir import Module, Op, Value, details, layout_of
from pydatalog_ir.ir.forms import is_function
from pydatalog_ir.ir.ops import incoming
from pydatalog_ir.ir.symbols import global_of, initial_values

_CASTS = {
    f"llvm.{name}"
    for name in ("addrspacecast", "bitcast", "freeze", "inttoptr", "ptrtoint", "sext", "zext")
}
_ADDRESSES = ("llvm.mlir.addressof", "func.constant")
_UNDEFINED = ("llvm.mlir.undef", "llvm.mlir.poison")
_MOST_WRITES = 256


class _Byte(NamedTuple):
    """A byte of a value or, if `stored`, of the local variable at that address."""

    value: Value
    offset: int = 0
    stored: bool = False

    def plus(self, distance: int) -> _Byte:
        return self._replace(offset=self.offset + distance)


class _Write(NamedTuple):
    start: int
    size: int
    source: _Byte


class Origins:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._scanned: set[int] = set()
        self._writes: defaultdict[Value, list[_Write]] = defaultdict(list)
        self._escaped: set[Value] = set()

    def marker(self, value: Value) -> str | None:
        """The name of the `enzyme_*` variable whose value or address this is."""
        names = {self._marker_name(origin) for origin in self._origins(value)}
        if len(names) > 1:
            help = "Enzyme needs each marker at compile time: write one call for each choice"
            raise Malformed("a marker of this call is chosen at run time", help)
        return next(iter(names), None)

    def functions(self, value: Value) -> list[Op]:
        """Each function that `value` may be, in file order; none if it may be anything else."""
        found = {self._addressed(origin) for origin in self._origins(value)}
        known = [op for op in found if op and is_function(op.name)]
        return sorted(known, key=lambda op: op.start) if len(known) == len(found) else []

    def integer(self, value: Value) -> int | None:
        found = self._origins(value)
        op = _made_by(found[0], "llvm.mlir.constant", "arith.constant") if len(found) == 1 else None
        return op.form.integer if op else None

    def _marker_name(self, value: Value) -> str | None:
        if _made_by(value, "llvm.alloca"):  # Fortran passes a local variable by reference.
            local = self.module.source.name_of(value)[1:]
            return local if local.startswith("enzyme_") else None
        name = self.global_name(value)
        return name if name.startswith("enzyme_") else None

    def global_name(self, value: Value) -> str:
        """That of the global whose value or address this is, if there is one."""
        if (load := _made_by(value, "llvm.load")) and load.operands:
            value = load.operands[0]
        if (conversion := _made_by(value, *_CASTS)) and conversion.operands:
            value = conversion.operands[0]
        address = _made_by(value, *_ADDRESSES)
        return "".join(address.form.symbol) if address else ""

    def _origins(self, value: Value) -> list[Value]:
        """The values that `value` may be a copy of, through casts, branches and variables."""
        found, seen, stack = [], {_Byte(value)}, [_Byte(value)]
        while stack:
            byte = stack.pop()
            if (sources := self._sources(byte)) is None:
                found.append(value if byte.stored or byte.offset else byte.value)
            for source in sources or ():
                if source not in seen:
                    seen.add(source)
                    stack.append(source)
        return found

    def _sources(self, byte: _Byte) -> list[_Byte] | None:
        """What a byte is a copy of, or None if it is no copy."""
        value, offset, stored = byte
        if stored:
            writes = [] if value in self._escaped else self._writes[value]
            held = (w for w in writes if w.start <= offset < w.start + w.size)
            return [write.source.plus(offset - write.start) for write in held] or None
        if self._marker_name(value):
            return None
        op = value.owner
        if isinstance(op, Op) and op.name == "llvm.extractvalue" and op.operands:
            whole = op.operands[0]
            return [_Byte(whole, offset + details.member(layout_of(whole), op.form)[0])]
        if isinstance(op, Op) and op.name == "llvm.load" and op.operands:
            self._scan(op)
            if address := self._local_address(op.operands[0]):
                return [address.plus(offset)]
        copied = self._copied_from(value)
        return None if copied is None else [_Byte(source, offset) for source in copied]

    def _copied_from(self, value: Value) -> list[Value] | None:
        owner = value.owner
        if not isinstance(owner, Op):
            return incoming(value)
        if owner.name in _CASTS or owner.name in _UNDEFINED:
            return list(owner.operands)
        if owner.name == "llvm.select":
            return list(owner.operands[1:])
        if owner.name != "llvm.load" or not owner.operands:
            return _initial(self._addressed(value), "llvm.mlir.alias")
        held = self._addressed(owner.operands[0])
        values = _initial(held, "llvm.mlir.global")
        return values if held and values and global_of(held, self.module).constant else None

    def _addressed(self, value: Value) -> Op | None:
        address = _made_by(value, *_ADDRESSES)
        return address and self.module.lookup(address, address.form.symbol)

    def _local_address(self, pointer: Value) -> _Byte | None:
        """The byte of a local variable that `pointer` always points to."""
        byte, distance, seen = _Byte(pointer), 0, set()
        while byte not in seen:
            seen.add(byte)
            op = None if byte.stored else _made_by(byte.value, "llvm.alloca", "llvm.getelementptr")
            if op and op.name == "llvm.alloca":
                return _Byte(byte.value, distance, stored=True)
            if op and (step := details.constant_offset(op)) is not None:
                byte, distance = _Byte(op.operands[0]), distance + step
            elif len(sources := self._shallow_sources(byte)) == 1:
                byte = sources[0]
        return None

    def _shallow_sources(self, byte: _Byte) -> list[_Byte]:
        """A variable that is assigned many times holds no one address, so it is not searched."""
        crowded = byte.stored and len(self._writes[byte.value]) > _MOST_WRITES
        return [] if crowded else self._sources(byte) or []

    def _scan(self, inner: Op) -> None:
        """Note, in order, all that the function around `inner` puts in its local variables."""
        region = inner.parent_region()
        if region is None or id(region) in self._scanned:
            return
        self._scanned.add(id(region))
        for op in cast("list[Op]", list(region.walk())):
            operands = list(op.operands)
            if op.name == "llvm.store" and len(operands) == 2:
                self._write(operands[1], layout_of(operands[0]).size, _Byte(operands[0]))
            elif op.name == "llvm.intr.memcpy" and len(operands) == 3:
                source = self._local_address(operands[1]) or _Byte(operands[1], stored=True)
                size = details.literal_of(operands[2])
                self._write(operands[0], size, source)
            elif op.name in ("llvm.call", "llvm.invoke") and not op.form.for_enzyme:
                for operand in operands:
                    self._write(operand, None, None)

    def _write(self, pointer: Value, size: int | None, source: _Byte | None) -> None:
        if layout_of(pointer).kind == "pointer" and (target := self._local_address(pointer)):
            if size and source:
                self._writes[target.value].append(_Write(target.offset, size, source))
            else:
                self._escaped.add(target.value)


def _made_by(value: Value, *names: str) -> Op | None:
    owner = value.owner
    return owner if isinstance(owner, Op) and owner.name in names else None


def _initial(symbol: Op | None, kind: str) -> list[Value] | None:
    return initial_values(symbol) if symbol and symbol.name == kind and symbol.regions else None
