# What a call of autodiff, gradient, gradient! or jacobian asks for, by the values that it is given.
# Enzyme's types are known by their names, so that this works with any version of it.

"One request for a derivative. `annotations` and `shadows` start with those of the function."
struct Asked
    f::Any
    types::Any
    mode::String
    annotations::Vector{String}
    result::String  # Its annotation, or "" if Enzyme is to guess.
    runtime_activity::Bool
    shadows::Vector{String}
    file::String
    line::Int
end

const ENTRIES = (:autodiff, :autodiff_deferred, :gradient, :gradient!, :jacobian)

from_enzyme(m::Module) = nameof(m) in (:Enzyme, :EnzymeCore)
enzyme_name(T::Type) = from_enzyme(parentmodule(T)) ? String(nameof(T)) : ""
is_mode(x) = occursin(r"^(Forward|Reverse)Mode", enzyme_name(typeof(x)))

"A batch is analyzed as one of its lanes."
annotation(T::Type) = something(
    match(r"Const|Active|MixedDuplicated|DuplicatedNoNeed|Duplicated", enzyme_name(T)), (match="",)).match

primal(x) = isempty(annotation(typeof(x))) ? x : x.val

"Calls `visit` on each pair of floats or of mutable objects that `x` and its shadow hold."
function each_pair(visit, x, shadow, seen=Base.IdSet{Any}())
    has_floats(typeof(x)) && typeof(x) == typeof(shadow) || return
    if ismutable(x)
        x in seen && return
        push!(seen, x)
    end
    (x isa AbstractFloat || ismutable(x)) && visit(x, shadow)
    if x isa Union{Array,Memory}
        for i in 1:min(length(x), length(shadow))
            isassigned(x, i) && isassigned(shadow, i) && each_pair(visit, x[i], shadow[i], seen)
        end
    else
        for i in 1:nfields(x)
            isdefined(x, i) && isdefined(shadow, i) || continue
            each_pair(visit, getfield(x, i), getfield(shadow, i), seen)
        end
    end
end

"The words of `shadow_is` in rules/schema/facts.dl that hold for an annotated value."
function shadow_words(x)
    hasproperty(x, :dval) && !isempty(annotation(typeof(x))) || return ""
    lanes = startswith(enzyme_name(typeof(x)), "Batch") ? x.dval : (x.dval,)
    words = Set{String}()
    for lane in lanes
        shadow = annotation(typeof(x)) == "MixedDuplicated" ? lane[] : lane
        each_pair(x.val, shadow) do own, other
            own isa AbstractFloat && !iszero(other) && push!(words, "nonzero")
            own isa Array && length(other) < length(own) && push!(words, "short")
            own isa Array && own === other && x.val !== shadow && !isempty(own) && push!(words, "shared")
        end
    end
    join(sort!(["nonzero" in words ? "nonzero" : "zero"; collect(setdiff(words, ["nonzero"]))]), " ")
end

"What `gradient` and `jacobian` make of an argument."
function guessed(x, forward)
    isempty(annotation(typeof(x))) || return annotation(typeof(x))
    T = typeof(x)
    !has_floats(T) ? "Const" : forward ? "Duplicated" :
        !(PTR in kinds(T)) ? "Active" : "f64" in kinds(T) ? "MixedDuplicated" : "Duplicated"
end

function asked(entry, file, line, mode, given...)
    forward = startswith(enzyme_name(typeof(mode)), "Forward")
    explicit = entry in (:autodiff, :autodiff_deferred)
    f, rest... = entry === :gradient! ? given[2:end] : given
    result = entry === :gradient || entry === :gradient! ? (forward ? "Duplicated" : "Active") : ""
    if explicit && !isempty(rest) && rest[1] isa Type && !isempty(annotation(rest[1]))
        result, rest = annotation(rest[1]), rest[2:end]
    end
    own = annotation(typeof(f))
    annotations = String[isempty(own) ? "Const" : own; String[guessed(x, forward) for x in rest]]
    if explicit && (bare = findfirst(x -> isempty(annotation(typeof(x))), rest)) !== nothing
        help = "wrap it in Const, Active or Duplicated"
        throw(Fault(file, line, help, "argument $bare of this call has no annotation"))
    end
    enzyme = parentmodule(typeof(mode))
    careful = isdefined(enzyme, :runtime_activity) && enzyme.runtime_activity(mode)
    Asked(primal(f), Tuple{(Core.Typeof(primal(x)) for x in rest)...}, forward ? "forward" : "reverse",
        annotations, result, careful, String[shadow_words(x) for x in (f, rest...)], file, line)
end

"Stands for the result of a call that is not run."
function stand_in(entry, site, given)
    zeroed(x) = x isa Union{Number,Array{<:Number}} ? zero(x) : nothing
    entry === :gradient! && return given[1]
    arguments = given[end-length(site.annotations)+2:end]
    entry in (:gradient, :jacobian) && return map(zeroed, arguments)
    site.mode == "forward" ? (0.0,) :
        (map(x -> annotation(typeof(x)) == "Active" ? zeroed(x.val) : nothing, arguments),)
end

"The name in `autodiff(...)` or `Enzyme.autodiff(...)`, if it is that of an entry."
function entry_of(call)
    Meta.isexpr(call, :call) || return nothing
    name = Meta.isexpr(call.args[1], :., 2) ? call.args[1].args[2] : call.args[1]
    name = name isa QuoteNode ? name.value : name
    name isa Symbol && name in ENTRIES ? name : nothing
end

"`call` with `f` for its function, and with `leading` before its arguments."
function redirected(call, f, leading...)
    keywords = filter(x -> Meta.isexpr(x, :parameters), call.args[2:end])
    Expr(:call, f, keywords..., leading..., filter(!in(keywords), call.args[2:end])...)
end
