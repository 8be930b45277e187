# Julia keeps the code that runs while it compiles a package. So this translates a sample, which has
# loops, broadcasts, structs, a dictionary, a closure and calls of C.

module Sample

module EnzymeCore
struct ReverseMode end
struct Active end
struct Duplicated{T}
    val::T
    dval::T
end
end

mutable struct Model
    scale::Float64
    weights::Vector{Float64}
end

function loss(x, model, table)
    y = map(v -> exp(v) * model.scale, x) .+ model.weights
    push!(y, table[:bias])
    pair = (sum(abs2, y), x[2:end])
    for v in pair[2]
        model.scale += v > 0 ? v : pair[1]
    end
    model.scale
end

end

if Base.generating_output()
    let core = Sample.EnzymeCore
        values = ([1.0], Sample.Model(1, [1.0]), Dict(:bias => 1.0))
        given = [core.Duplicated(value, deepcopy(value)) for value in values]
        intercepted(:(f(x) = autodiff(Reverse, f, x; y)), Ref(LineNumberNode(1, :sample)))
        intercept(() -> core.Active, :autodiff, "sample", 1, core.ReverseMode(), Sample.loss, core.Active, given...)
        written_or_fault(() -> module_for(FOUND))
    end
    foreach(empty!, (FOUND, REPEATS, SHAPES))
    precompile(main, (String, String))
    precompile(run_script, (Module, String, String))
end
