# The functions that are differentiated. Each has one parameter for each of its Julia arguments.

"The types of the functions for which a loaded package, other than Enzyme, has a rule."
function ruled_functions()
    found = Any[]
    for owner in (Main, values(Base.loaded_modules)...), name in (:forward, :augmented_primal)
        isdefined(owner, :EnzymeRules) && isdefined(owner.EnzymeRules, name) || continue
        for rule in methods(getglobal(owner.EnzymeRules, name))
            nameof(Base.moduleroot(rule.module)) in (:Enzyme, :EnzymeCore) && continue
            annotated = Base.unwrap_unionall(rule.sig).parameters[3]
            for A in Base.uniontypes(annotated isa TypeVar ? annotated.ub : annotated)
                F = first(Base.unwrap_unionall(A).parameters)
                push!(found, Base.rewrap_unionall(F isa TypeVar ? F.ub : F, rule.sig))
            end
        end
    end
    unique(found)
end

"A method with a rule that `instance` depends on, and that the compiler may have inlined."
function inlined_rule(ruled, instance, seen=Base.IdSet{Any}())
    (isempty(ruled) || instance in seen || !(instance.def isa Method)) && return nothing
    F = Base.unwrap_unionall(instance.specTypes).parameters[1]
    if any(R -> F <: R, ruled)
        return isempty(seen) || !CC.is_declared_noinline(instance.def) ? instance.def : nothing
    end
    push!(seen, instance)
    compiled = CC.typeinf_ext(CC.NativeInterpreter(), instance, CC.SOURCE_MODE_NOT_REQUIRED)
    for edge in (compiled isa Core.CodeInstance ? compiled.edges : ())
        edge isa Union{Core.CodeInstance,Core.MethodInstance} || continue
        found = inlined_rule(ruled, instance_of(edge), seen)
        found === nothing || return found
    end
end

"The method that `f` runs for arguments of the types `T`. A type may stand for its instances."
function instance_for(f, name, T, file)
    vague = findfirst(!exact, T.parameters)
    if vague !== nothing
        help = "give the type of a value, such as Vector{Float64}"
        throw(Fault(file, 1, help, "in --types: $(T.parameters[vague]) is not a concrete type"))
    end
    for F in (f isa DataType ? (f, Type{f}) : (Core.Typeof(f),))
        match, _ = CC.findsup(Tuple{F,T.parameters...}, CC.method_table(CC.NativeInterpreter()))
        match === nothing || return CC.specialize_method(match), F
    end
    listing = join((first(split(string(m), " @ ")) for m in first(collect(methods(f)), 4)), "; ")
    help = isempty(listing) ? "" : "give --types for one of: $listing"
    throw(Fault(file, 1, help, "$name has no method for ($(listed(T.parameters)))"))
end

packed(T) = length(shape(T)) == 1 ? only(kinds(T)) :
    isempty(shape(T)) ? "i1" : "!llvm.struct<($(listed(kinds(T))))>"

unpack(w, name, T) = Value(T, length(shape(T)) == 1 ? [name] : String[
    only(emit(w, "llvm.extractvalue $name[$(i - 1)] : $(packed(T))")) for i in eachindex(shape(T))
])

function pack(w, value)
    length(value.leaves) == 1 && return only(value.leaves)
    type = packed(value.type)
    foldl(enumerate(value.leaves); init=only(emit(w, "llvm.mlir.undef : $type"))) do whole, (i, leaf)
        only(emit(w, "llvm.insertvalue $leaf, $whole[$(i - 1)] : $type"))
    end
end

function slot_names(definition, name, count)
    given = string.(Base.method_argnames(definition))
    rest = definition.isva ? ["$(given[end])[$n]" for n in 1:count-length(given)+1] : String[]
    names = [name; given[2:end-definition.isva]; rest]
    [isempty(own) || startswith(own, '#') ? "_" : own for own in names]
end

new_output(reverse) = Output(IOBuffer(), IdDict(), [], Dict(), IdDict(), ruled_functions(), reverse)

"A line that frontends/julia/__init__.py reads. Its fields are apart by tabs."
note(output, fields...) = println(output.text, "// ", join(replace.(string.(fields), r"\s" => " "), "\t"))

function module_for(f, name, T, file)
    output = new_output(true)
    write_root(output; f, name, T, file)
    take!(output.text)
end

function module_for(sites)
    output = new_output(any(site -> site.mode == "reverse", sites))
    for site in sites
        name = site.f isa Function && !startswith(string(nameof(site.f)), '#') ? string(nameof(site.f)) : "f"
        first = write_root(output; site.f, name, T=site.types, site.file, active=site.result == "Active")
        note(output, "site", site.mode, site.runtime_activity, site.file, site.line, site.result,
            join(site.annotations[first:end], ","), join(site.shadows[first:end], ","))
    end
    take!(output.text)
end

"Gives 1 if the function itself is a slot, and else 2. `active` says that the result is `Active`."
function write_root(output; f, name, T, file, active=false)
    instance, F = instance_for(f, name, T, file)
    definition = instance.def
    root = symbol(output, name)
    known = pop!(output.methods, instance, nothing)  # An earlier function may have called it.
    method = callee(output, instance)
    if method === nothing || isempty(method.blocks)
        message = "$name always throws for ($(listed(T.parameters)))"
        throw(Fault(String(definition.file), definition.line, "call it to see the error", message))
    end
    delete!(output.methods, instance)  # A recursive call goes to a copy.
    known === nothing || (output.methods[instance] = known)
    w = writer(output, location(definition))
    types, declared, values = Any[F, T.parameters...], String[], Value[]
    for (n, (S, own)) in enumerate(zip(types, slot_names(definition, name, length(types))))
        push!(values, unpack(w, "%arg$n", S))
        marks = has_floats(S) ? "" : " {enzyme.const, julia.floatless}"
        n == 1 && leafless(S) || push!(declared, "%arg$n: $(packed(S))$marks loc($(quoted(own)))")
    end
    # A result with no floats is const whatever it is, and so stands as a number.
    R = has_floats(method.result) || leafless(method.result) ? method.result : Int
    # An Active result whose type is not inferred is a box. One float stands for all that is in it.
    opened = active && !exact(R)
    R = opened ? Float64 : R
    function finish(value)
        leafless(R) && return write_return(w, (), ())
        value = opened ? load(w, anywhere(w, only(value.leaves)), R) : value
        write_return(w, [pack(w, R === Int ? nothing_of(R) : value)], [packed(R)])
    end
    if (rule = inlined_rule(output.ruled, instance)) !== nothing
        finish(unknown(w, "inlined rule", rule.name, values, method.result))
    elseif recovers(method)
        finish(unknown(w, "catch", name, values, method.result))
    else
        write_blocks(finish, w, method, parameters(w, method, values))
    end
    write_function(w, "$root($(listed(declared))) -> ($(leafless(R) ? "" : packed(R)))", definition)
    while !isempty(output.pending)
        write_method(output, popfirst!(output.pending))
    end
    note(output, "types", method.result, types[1+leafless(F):end]...)
    1 + leafless(F)
end
