# julia oracle.jl FOLDER
#
# For each case of functions.jl, writes its module and a line: its name, and for each slot whether a
# small change to that argument moves an output, or the function writes to it.

include("../../pydatalog_ir/frontends/julia/Lowering.jl")

floats(x::AbstractFloat) = Float64[x]
floats(x::Union{Integer,Symbol,String,Nothing,Type}) = Float64[]
floats(x::Union{AbstractArray,Tuple}) = reduce(vcat, [floats(each) for each in x]; init=Float64[])
floats(x::AbstractDict) = floats(collect(values(x)))
floats(x) = floats([getfield(x, i) for i in 1:nfields(x)])

nudged(x::AbstractFloat) = x + oftype(x, 1e-4 * (1 + rand()))
nudged(x::Union{Integer,Symbol,String,Nothing,Type}) = x
nudged(x::Union{AbstractArray,Tuple,NamedTuple}) = map(nudged, x)
nudged(x::AbstractDict) = Dict(key => nudged(value) for (key, value) in x)
function nudged(x)
    fields = Any[nudged(getfield(x, i)) for i in 1:nfields(x)]
    ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), typeof(x), fields, length(fields))
end

function outputs(given, skipped)
    given = deepcopy(given)
    result = redirect_stdout(() -> given[1](given[2:end]...), devnull)
    [floats(result); floats(given[eachindex(given).!=skipped])], floats(given[skipped])
end

function matters(given, n)
    plain, after = outputs(given, n)
    moved, _ = outputs([i == n ? nudged(x) : x for (i, x) in enumerate(given)], n)
    !isempty(floats(given[n])) && (plain != moved || after != floats(given[n]))
end

function case(name, f, arguments...)
    given = Any[f, arguments...]
    module_text = Lowering.module_for(f, name, typeof(arguments), @__FILE__)
    write(joinpath(ARGS[1], "$name.mlir"), module_text)
    slots = (1+Base.issingletontype(typeof(f))):length(given)
    println(name, " ", join(Int[matters(given, n) for n in slots], " "))
end

include("functions.jl")
