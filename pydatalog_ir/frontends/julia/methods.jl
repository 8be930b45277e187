# Translates the optimized, typed code of a method, and of each method that it calls.

"A method instance, with its code."
struct Callee
    symbol::String
    instance::Core.MethodInstance
    code::CC.IRCode
    result::Any
    blocks::Vector{Int}  # Those that may lead to a return, each after its dominators.
end

struct Body
    w::Writer
    method::Callee
    arguments::Vector{Value}
    values::Dict{Int,Value}
end

const PRINTING = (
    :print, :println, :printstyled, :show, :display, :flush, :string, :print_to_string, :repr,
    :fixup_stdlib_path,
)

from_julia(m::Module) = Base.moduleroot(m) in (Base, Core)

"`f` only makes text."
prints(f) = f isa Function && (
    parentmodule(f) === Base.CoreLogging || (nameof(f) in PRINTING && from_julia(parentmodule(f))) ||
    (nameof(f) === :format && nameof(parentmodule(f)) === :Printf))

"Enzyme differentiates Base's math by rule, so the tables and bit tricks in it do not matter."
is_math(method, values, T) =
    method.module === Base.Math && !(PTR in kinds(T)) && !any(v -> PTR in kinds(v.type), values)

function source_file(file)
    path = String(file)
    base = normpath(Sys.BINDIR, Base.DATAROOTDIR, "julia", "base")
    isabspath(path) ? Base.fixup_stdlib_path(path) : joinpath(base, path)
end

is_library(path) = occursin(r"/share/julia/|/packages/\w+/\w+/", path)
location(file, line) = "loc($(quoted(file)):$(max(line, 0)):0)"
location(method::Method) = location(source_file(method.file), method.line)

"Of inlined code, the innermost line that is the user's own."
function location(method::Callee, index, otherwise)
    frames = filter(f -> f.line > 0, Base.IRShow.buildLineInfoNode(method.code.debuginfo, nothing, index))
    isempty(frames) && return otherwise
    own = findlast(frame -> !is_library(source_file(frame.file)), frames)
    frame = frames[something(own, 1)]
    location(source_file(frame.file), frame.line)
end

terminator(code, block) = code.stmts.stmt[last(code.cfg.blocks[block].stmts)]

"An exception ends the derivative, so code that can only throw is left out."
function returning_blocks(code)
    blocks = code.cfg.blocks
    returns(b) = terminator(code, b) isa Core.ReturnNode && isdefined(terminator(code, b), :val)
    found, pending = BitSet(), filter(returns, eachindex(blocks))
    while !isempty(pending)
        block = pop!(pending)
        block == 0 || block in found || (push!(found, block); append!(pending, blocks[block].preds))
    end
    tree = CC.construct_domtree(blocks)
    sort!(filter(b -> b == 1 || tree.idoms_bb[b] != 0, collect(found)); by=b -> tree.nodes[b].level)
end

"Some `catch` of the method goes on."
recovers(method) = any(method.code.stmts.stmt) do statement
    statement isa Core.EnterNode && statement.catch_dest in method.blocks
end

callee(output, instance) = get!(output.methods, instance) do
    code, result = CC.typeinf_ircode(CC.NativeInterpreter(), instance, nothing)
    code === nothing && return nothing
    name = symbol(output, string(instance.def.name))
    Callee(name, instance, code, CC.widenconst(result), returning_blocks(code))
end

parameter_types(method) =
    Any[CC.widenconst(T) for T in method.code.argtypes[1:method.instance.def.nargs]]

"`values` as the method's parameters."
function parameters(w, method, values)
    if method.instance.def.isva
        rest = values[method.instance.def.nargs:end]
        packed = construct(w, rest, Tuple{(value.type for value in rest)...})
        values = [values[1:method.instance.def.nargs-1]; packed]
    end
    Value[as(w, value, T) for (value, T) in zip(values, parameter_types(method))]
end

"Julia passes a struct between methods in memory, so the arrays in it share one shadow."
function spill(w, value)
    arrays = [n for (n, T) in enumerate(shape(value.type)) if kind(T) == PTR && has_floats(T)]
    length(arrays) > 1 && store(w, allocate(w), Value(Tuple{fill(Vector{Any}, length(arrays))...},
        value.leaves[arrays]))
end

instance_of(x) = x isa Core.CodeInstance ? CC.get_ci_mi(x) : x

"The method that a call of `values[1]` on the other values runs, if their types tell."
function resolved(values)
    all(value -> isconcretetype(value.type) || Base.isType(value.type), values) || return nothing
    types = Tuple{(value.type for value in values)...}
    match, _ = CC.findsup(types, CC.method_table(CC.NativeInterpreter()))
    match === nothing || !Base.isdispatchtuple(types) ? nothing : CC.specialize_method(match)
end

"A value of `T` has immutable floats, and also leads to mutable ones."
is_mixed(T) = "f64" in kinds(T) && any(S -> kind(S) == PTR && has_floats(S), shape(T))

"A call that Julia dispatches at run time. The values may have narrower types than it inferred."
function dispatched(w, values, T)
    F = values[1].type
    name = F <: Function && Base.issingletontype(F) ? nameof(F.instance) : "a function"
    mixed = findfirst(value -> is_mixed(value.type), values)
    if w.output.reverse && mixed !== nothing
        return unknown(w, "mixed", values[mixed].type, values, T)
    end
    instance = resolved(values)
    (instance === nothing || F <: Core.Builtin) && return unknown(w, "dispatch", name, values, T)
    invoke_method(w, instance, values, T)
end

function invoke_method(w, instance, values, T)
    definition = instance.def
    if any(F -> values[1].type <: F, w.output.ruled)
        return unknown(w, "rule", definition.name, values, T)
    end
    is_math(definition, values, T) && return op(w, "compute", values, T)
    (scheduled = scheduler(w, definition, values, T)) === nothing || return scheduled
    known = haskey(w.output.methods, instance)
    method = callee(w.output, instance)
    method === nothing && return unknown(w, "dispatch", definition.name, values, T)
    recovers(method) && return unknown(w, "catch", definition.name, values, T)
    known || push!(w.output.pending, method)
    given = parameters(w, method, values)
    for value in given
        spill(w, value)
        value.type <: Array && has_floats(value.type) && op(w, "pass", (field(w, value, 1),), Nothing)
    end
    call(w, method.symbol, given, method.result)
end

function value_of(body, x)
    x isa Core.SSAValue && return body.values[x.id]
    x isa Core.Argument && return body.arguments[x.n]
    x isa GlobalRef && return get_global(body.w, x)
    x isa Expr && return nothing_of(CC.widenconst(CC.argextype(x, body.method.code)))
    constant(body.w, x isa QuoteNode ? x.value : x)
end

known(body, x) = CC.singleton_type(CC.argextype(x, body.method.code))

function foreign_name(body, x)
    x isa Expr && x.head === :call && return foreign_name(body, x.args[2])
    name = x isa Expr ? nothing : known(body, x)
    name = name isa Tuple ? name[1] : name
    name isa Union{Symbol,String} ? String(name) : nothing
end

function expression(body, e, T)
    w, of = body.w, xs -> Value[value_of(body, x) for x in xs]
    if e.head in (:call, :invoke)
        given = e.head === :call ? e.args : e.args[2:end]
        f = known(body, given[1])
        if prints(f) || (f === invokelatest && prints(known(body, given[2])))
            op(w, "print", of(given[2:end]), Nothing)
            return nothing_of(T)
        end
        e.head === :invoke && return invoke_method(w, instance_of(e.args[1]), of(given), T)
        f isa Core.IntrinsicFunction && return intrinsic(w, string(nameof(f)), of(given[2:end]), T)
        constants = Any[known(body, x) for x in given[2:end]]
        f isa Core.Builtin && return builtin(w, f, of(given[2:end]), constants, T)
        return dispatched(w, of(given), T)
    end
    e.head === :new && return construct(w, of(e.args[2:end]), T)
    if e.head === :foreigncall
        name, given = foreign_name(body, e.args[1]), of(e.args[6:5+length(e.args[3])])
        name === nothing && return unknown(w, "dispatch", "a C function", given, T)
        name == "jl_new_task" && return new_task(w, given[1])
        passed = Value[S === Any || isempty(v.leaves) ? as(w, v, Any) : v for (v, S) in zip(given, e.args[3])]
        return foreign(w, name, passed, T)
    end
    e.head in SILENT ? nothing_of(T) : unknown(w, "untyped", e.head, of(e.args), T)
end

const SILENT = (
    :boundscheck, :gc_preserve_begin, :gc_preserve_end, :loopinfo, :meta, :code_coverage_effect,
    :throw_undef_if_not, :isdefined, :static_parameter, :leave, :pop_exception, :aliasscope,
    :popaliasscope,
)

phis(code, block) = filter(i -> code.stmts.stmt[i] isa Core.PhiNode, code.cfg.blocks[block].stmts)
type_at(code, index) = CC.widenconst(code.stmts.type[index])
typed(values) = listed("$l: $k" for v in values for (l, k) in zip(v.leaves, kinds(v.type)))
unnamed(w, T) = Value(T, String[fresh(w) for _ in shape(T)])

function jump(body, from, to)
    w, code = body.w, body.method.code
    given = map(phis(code, to)) do index
        phi, T = code.stmts.stmt[index], type_at(code, index)
        edge = findfirst(==(from), phi.edges)
        set = edge !== nothing && isassigned(phi.values, edge)
        set ? as(w, value_of(body, phi.values[edge]), T) : nothing_of(T)
    end
    types = listed(k for value in given for k in kinds(value.type))
    emit(w, "cf.br ^bb$to" * (isempty(types) ? "" : "($(listed(leaves(given))) : $types)"), 0)
end

"Writes the blocks of a method. `finish` writes the return of a value."
function write_blocks(finish, w, method, arguments)
    body, code = Body(w, method, arguments, Dict()), method.code
    isempty(method.blocks) ? finish(nothing_of(method.result)) : jump(body, 0, 1)
    for block in method.blocks
        for index in phis(code, block)
            body.values[index] = unnamed(w, type_at(code, index))
        end
        declared = typed(body.values[index] for index in phis(code, block))
        println(w.text, "^bb$block", isempty(declared) ? "" : "($declared)", ":")
        for index in code.cfg.blocks[block].stmts
            s, T = code.stmts.stmt[index], type_at(code, index)
            s isa Core.PhiNode && continue
            w.location = location(method, index, w.location)
            control = s isa Union{Core.GotoNode,Core.GotoIfNot,Core.ReturnNode,Core.EnterNode}
            (control || s isa Core.UpsilonNode) && continue
            value = s isa Expr ? expression(body, s, T) : value_of(body, s isa Core.PiNode ? s.val : s)
            body.values[index] = narrowest(w, value, T)
        end
        last = terminator(code, block)
        targets = unique(filter(in(method.blocks), code.cfg.blocks[block].succs))
        if last isa Core.ReturnNode
            finish(as(w, value_of(body, last.val), method.result))
        elseif length(targets) == 1
            jump(body, block, only(targets))
        else
            test = only(as(w, value_of(body, last.cond), Bool).leaves)
            emit(w, "cf.cond_br $test, " * listed("^bb$(block)_$to" for to in targets), 0)
            for to in targets
                println(w.text, "^bb$(block)_$to:")
                jump(body, block, to)
            end
        end
    end
end

function write_return(w, names, types)
    emit(w, "func.return" * (isempty(names) ? "" : " $(listed(names)) : $(listed(types))"), 0)
end

function write_function(w, header, definition)
    println(w.output.text, "func.func $header {\n", String(take!(w.text)), "} ", location(definition))
end

function write_method(output, method)
    definition = method.instance.def
    w = writer(output, location(definition))
    arguments = Value[unnamed(w, T) for T in parameter_types(method)]
    declared = listed(
        "$leaf: $k loc($(quoted(name)))"
        for (value, name) in zip(arguments, Base.method_argnames(definition))
        for (leaf, k) in zip(value.leaves, kinds(value.type)))
    write_blocks(w, method, arguments) do value
        spill(w, value)
        write_return(w, value.leaves, kinds(value.type))
    end
    header = "private $(method.symbol)($declared) -> ($(listed(kinds(method.result))))"
    write_function(w, header, definition)
end
