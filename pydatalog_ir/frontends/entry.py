"""The function that the user names in compiled source, with one parameter for each of its own."""

from __future__ import annotations

from itertools import groupby

from pydatalog_ir.frontends.request import Request
from pydatalog_ir.llvm.debug import Debug
from pydatalog_ir.llvm.describing import describe
from pydatalog_ir.llvm.library import Linkage, counted
from pydatalog_ir.llvm.listing import Listing, spelled
from pydatalog_ir.llvm.native import Native
from pydatalog_ir.llvm.parameters import Parameters
from pydatalog_ir.llvm.types import VOID
from pydatalog_ir.spelling import choose


class Entry:
    def __init__(self, native: Native, request: Request) -> None:
        """The module is not optimized yet. From now on, that cannot change the parameters."""
        assert request.function is not None
        self._native, api = native, native.api
        functions = {native.name(function): function for function in native.functions()}
        if request.line:
            scopes = {name: api.GetSubprogram(function) for name, function in functions.items()}
            lines = {name: api.DISubprogramGetLine(at) for name, at in scopes.items() if at}
            functions = {name: functions[name] for name in lines if lines[name] == request.line}
        bodies = {name: not api.IsDeclaration(function) for name, function in functions.items()}
        self.symbol = choose(request.function, bodies, request.error)
        if not bodies[self.symbol]:
            message = f"{request.function} has no body in the files that were given"
            raise request.error(message, "add the file that defines it")
        self.function = functions[self.symbol]
        linkage = Linkage(api.GetLinkage(self.function))
        if linkage not in (Linkage.weak, Linkage.linkonce, Linkage.weak_odr):
            odr = linkage == Linkage.linkonce_odr
            api.SetLinkage(self.function, Linkage.weak_odr if odr else Linkage.external)
        given = spelled([*map(native.name, native.parameters(self.function))])
        sret = bool(api.GetEnumAttributeAtIndex(self.function, 1, native.attribute_kind("sret")))
        self._sources = Parameters(Debug(Listing(native.text()))).sources(self.symbol, given, sret)

    def with_source_arguments(self) -> int:
        """What to analyze. A slice or a small struct comes in pieces, so it is wrapped."""
        native, api = self._native, self._native.api
        pairs = zip(self._sources, map(api.TypeOf, native.parameters(self.function)), strict=True)
        # A parameter that is not known to be one of the source's stands by itself.
        runs = groupby(pairs, lambda pair: pair[0] if pair[0][0] else (object(), ""))
        groups = [(name, [type for _, type in members]) for (_, name), members in runs]
        if len(groups) == len(self._sources):
            return self.function
        wholes = [
            api.StructTypeInContext(native.context, *counted(types), False)
            if types[1:]
            else types[0]
            for _, types in groups
        ]
        own = api.GlobalGetValueType(self.function)
        type = api.FunctionType(result := api.GetReturnType(own), *counted(wholes), False)
        wrapper: int = api.AddFunction(native.handle, f"{self.symbol}~".encode(), type)
        builder = api.CreateBuilderInContext(native.context)
        api.PositionBuilderAtEnd(
            builder, api.AppendBasicBlockInContext(native.context, wrapper, b"")
        )
        if scope := describe(native, wrapper, self.function, [name for name, _ in groups]):
            line = api.DISubprogramGetLine(scope)
            place = api.DIBuilderCreateDebugLocation(native.context, line, 0, scope, None)
            api.SetCurrentDebugLocation2(builder, place)
        pieces = [
            api.BuildExtractValue(builder, whole, index, b"") if types[1:] else whole
            for whole, (_, types) in zip(native.parameters(wrapper), groups, strict=True)
            for index in range(len(types))
        ]
        call = api.BuildCall2(builder, own, self.function, *counted(pieces), b"")
        api.SetInstructionCallConv(call, api.GetFunctionCallConv(self.function))
        api.BuildRet(builder, None if api.GetTypeKind(result) == VOID else call)
        return wrapper
