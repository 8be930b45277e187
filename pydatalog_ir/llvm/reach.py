"""Finds the functions and globals that cannot matter to a site, so that none of them is read."""

from __future__ import annotations

from collections.abc import Mapping

from pydatalog_ir.graphs import Graph, closure
from pydatalog_ir.ir.source import Cut, Focus
from pydatalog_ir.llvm.library import Kind, Linkage
from pydatalog_ir.llvm.marks import ANNOTATIONS, Marks
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.outwards import Outwards
from pydatalog_ir.spelling import matching

_START_UP = ("llvm.global_ctors", "llvm.global_dtors", "main")


class Reach:
    """Which symbols use which."""

    def __init__(self, native: Native, symbols: Mapping[str, int], focus: Focus) -> None:
        self.native, self.symbols, self.focus = native, symbols, focus
        api, marks = native.api, Marks(native)
        self.kinds = {symbol: api.GetValueKind(symbol) for symbol in symbols.values()}
        self.uses: Graph[int] = Graph()
        self.addresses: Graph[int] = Graph()
        """The uses that are not calls."""
        for symbol in self.kinds:
            for user in native.users(symbol):
                owner = user if user in self.kinds else native.function_of(user)
                self.uses.add(owner, symbol)
                if not native.calls(user, symbol):
                    self.addresses.add(owner, symbol)
        self.marked = {symbol for symbol in self.kinds if marks.of(symbol)}
        for symbol in self.marked:
            for member in filter(None, native.attachments(symbol).get("enzyme_shadow", ())):
                self.uses.add(symbol, native.uncast(member))
        self.enzymes = {s for n, s in symbols.items() if "enzyme" in n.lower() or n == ANNOTATIONS}
        """The entry points, markers and registrations."""
        self.holders = {user for own in self.enzymes for user in self.uses.before[own]}
        self.followed: set[int] | None = None
        """If the sites' surroundings are too large, the part of the module that is followed."""
        self.cut: Cut | None = None
        defined = [name for name, symbol in symbols.items() if not api.IsDeclaration(symbol)]
        self.named = {symbols[n] for wanted in focus.functions for n in matching(wanted, defined)}

    def kept(self) -> set[int]:
        """Enzyme's own, what a site can reach, and all that may touch the globals of that."""
        uses, kinds = self.uses, self.kinds
        if not (self.named if self.focus.functions else self.holders):
            return {*kinds}
        # A function that holds a site is needed for what it hands to that, not for what it calls.
        holders = {h for h in self.holders if not self.focus.alone or kinds[h] != Kind.FUNCTION}
        roots = {target for holder in holders for target in self.addresses.after[holder]}
        roots |= self.enzymes | self.marked | self.named
        roots |= {symbol for symbol, kind in kinds.items() if kind in (Kind.ALIAS, Kind.IFUNC)}
        run = uses.forward(roots) & kinds.keys()
        kept = run | holders | self._sharing(run, callers=False)
        if self.focus.callers:
            kept |= self._surroundings(run)
        used = (target for symbol in kept for target in uses.after[symbol])
        variables = (each for each in used if kinds.get(each) == Kind.VARIABLE)
        return kept | closure(variables, uses.after.__getitem__)

    def _surroundings(self, run: set[int]) -> set[int]:
        """All that leads to a site or may run beside one, or else as much of that as fits."""
        uses, outwards = self.uses, Outwards(self.native, self.uses, run)
        start_up = {self.symbols[name] for name in _START_UP if name in self.symbols}
        whole = uses.forward(run | uses.backward(self.holders) | start_up) & self.kinds.keys()
        if outwards.fits(whole):
            return whole | self._sharing(whole, callers=True)
        self.followed = outwards.nearest(self.holders) | run
        return self.followed & self.kinds.keys()

    def _sharing(self, symbols: set[int], callers: bool) -> set[int]:
        return self.uses.backward(each for each in symbols if self._is_shared(each, callers))

    def _is_shared(self, symbol: int, callers: bool) -> bool:
        """What other functions do with this variable matters. A visible one is taken to be used."""
        api = self.native.api
        if self.kinds[symbol] != Kind.VARIABLE or api.IsGlobalConstant(symbol):
            return False
        return callers or api.GetLinkage(symbol) in (Linkage.internal, Linkage.private)

    def prune(self) -> None:
        """What is not `kept` is deleted or, if something still uses it, only declared."""
        api, kept = self.native.api, self.kept()
        gone = [symbol for symbol in self.kinds if symbol not in kept]
        if self.followed is not None:
            others = self.kinds.keys() - self.followed
            used = {target for each in others for target in self.uses.after[each]}
            self.cut = Cut(*({*map(self.native.name, each & kept)} for each in (others, used)))
        # The C API cannot delete a body, but a pass does so for one linkage.
        for symbol in self.kinds if gone else ():
            if symbol not in kept and not api.IsDeclaration(symbol):
                api.SetLinkage(symbol, Linkage.available_externally)
                api.SetComdat(symbol, None)
            elif api.GetLinkage(symbol) == Linkage.available_externally:
                api.SetLinkage(symbol, Linkage.linkonce_odr)
        if gone:
            self.native.run("elim-avail-extern")
        for symbol in gone:
            if not api.GetFirstUse(symbol):
                is_function = self.kinds[symbol] == Kind.FUNCTION
                (api.DeleteFunction if is_function else api.DeleteGlobal)(symbol)
