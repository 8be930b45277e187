"""`@main` of a generated module: it supplies the arguments, holds the site, and returns results."""

from itertools import count

from .edits import SPELLINGS, site_text
from .layouts import PTR, type_of


class Caller:
    def __init__(self, world, callee):
        self.world, self.rng, self.callee = world, world.rng, callee
        self.reverse = self.rng.random() < 0.5
        self.numbers = count()
        self.inputs, self.params, self.lines = [], [], []
        self.operands, self.returned = [], []  # Pairs of a name and a type.
        self.shared = []  # The kind and operands of each pointer that may be passed again.
        self.unaliased = set()
        self.activity = [self.argument(*param) for param in enumerate(callee.params)]

    def input(self, description, type_, how_many=1):
        values = [f"%in{next(self.numbers)}" for _ in range(how_many)]
        self.inputs.append(description)
        self.params += [f"{value}: {type_}" for value in values]
        return values

    def op(self, text):
        name = f"%m{next(self.numbers)}"
        self.lines.append(f"{name} = {text}")
        return name

    def argument(self, place, kind):
        rng, type_ = self.rng, type_of(kind)
        if kind == "code":
            text = f"llvm.mlir.addressof @{rng.choice(self.world.callbacks).name} : {PTR}"
            activity, values = "const", [self.op(text)]
        elif kind in ("bool", "index"):
            fixed = rng.random() < 0.15
            text = f"arith.constant {rng.randrange(2)} : {type_}"
            activity, values = "const", [self.op(text)] if fixed else self.input("bit", type_)
        elif kind == "float":
            activity = "const" if rng.random() < 0.15 else "active" if self.reverse else "dup"
            values = self.input("float", type_)
            if activity == "dup":
                values += self.input("tangent", type_)
        else:
            activity = rng.choices(["dup", "dupnoneed", "const"], [15, 1, 4])[0]
            values = self.pointer(place, kind, 1 + (activity != "const"))
        self.operands += [(value, type_) for value in values]
        return activity

    def pointer(self, place, kind, how_many):
        """The primal, then the shadow if `how_many` is 2."""
        rng = self.rng
        earlier = [v for k, v in self.shared if k.startswith(kind) and len(v) >= how_many]
        if earlier and rng.random() < 0.3:
            return rng.choice(earlier)[:how_many]
        fitting = [
            g for g in self.world.globals if g.name == "@shadowed" and g.kind.startswith(kind)
        ]
        if fitting and rng.random() < 0.2:
            symbols = ["@shadowed", "@shadowed_shadow"][:how_many]
            return [self.op(f"llvm.mlir.addressof {symbol} : {PTR}") for symbol in symbols]
        if kind == "*f" and rng.random() < 0.3:
            values = [self.cell(content) for content in ["float", "tangent"][:how_many]]
            if rng.random() < 0.5:
                self.unaliased.add(place)
                return values
        else:
            layout = "mm" if kind == "memref" else kind[1:]
            description = f"{'dup' if how_many == 2 else 'const'}:{layout}"
            values = self.input(description, type_of(kind), how_many)
        self.shared.append((kind, values))
        return values

    def cell(self, content):
        """An allocation of the caller's own, which the IR shows to be apart from the others."""
        cell = self.op(f"llvm.call @malloc({self.op('arith.constant 8 : i64')}) : (i64) -> {PTR}")
        self.lines.append(f"llvm.store {self.input(content, 'f64')[0]}, {cell} : f64, {PTR}")
        self.returned.append((cell, PTR))
        return cell

    def text(self):
        rng, results, ret_activity = self.rng, [], []  # A result is a type and whether it is used.
        for kind in self.callee.results:
            base = "active" if self.reverse and kind == "float" else "dup"
            activity = rng.choices([base, f"{base}noneed", "const"], [7, 2, 1])[0]
            ret_activity.append(activity)
            if not activity.endswith("noneed"):
                results.append((type_of(kind), rng.random() < 0.8))
            if activity.startswith("active"):
                self.operands.append((*self.input("tangent", "f64"), "f64"))
            elif activity != "const" and not self.reverse:
                results.append((type_of(kind), kind == "float" or rng.random() < 0.8))
        results += [("f64", True)] * self.activity.count("active")
        if results and rng.random() < 0.3:
            defined, uses = [f"%out:{len(results)}"], [f"%out#{k}" for k in range(len(results))]
        else:
            defined = uses = [f"%out{k}" for k in range(len(results))]
        self.returned += [(use, t) for use, (t, used) in zip(uses, results, strict=True) if used]
        site = site_text(
            defined,
            f"enzyme.{'autodiff' if self.reverse else 'fwddiff'} @{self.callee.name}",
            self.operands,
            self.activity,
            ret_activity,
            [type_ for type_, _ in results],
            rng.choice(SPELLINGS),
        )
        values = ", ".join(name for name, _ in self.returned)
        types = ", ".join(type_ for _, type_ in self.returned)
        lines = [*self.lines, site, f"func.return {values} : {types}" if values else "func.return"]
        header = f"func.func @main({', '.join(self.params)}) -> ({types}) {{"
        return "\n".join([header, *(f"  {line}" for line in lines), "}"])
