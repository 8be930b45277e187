# Writes, as MLIR, the functions that a script differentiates and all that they call.
# This is a package, so that Julia compiles it once and keeps the result.

module Lowering

Base.Experimental.@compiler_options optimize=0 infer=no
@nospecialize  # Nothing is compiled anew for the types of the user's program.

const CC = Core.Compiler

include("shapes.jl")
include("writer.jl")
include("builtins.jl")
include("methods.jl")
include("tasks.jl")
include("calls.jl")
include("root.jl")
include("script.jl")

struct Fault <: Exception
    file::String
    line::Int
    help::String
    message::String
end

"Julia's own words for an error, at the innermost line of the user's code."
function fault_of(error, trace, file, line=1)
    error isa LoadError && return fault_of(error.error, trace, error.file, error.line)
    if error isa Meta.ParseError && (found = match(r"# Error @ .*:(\d+):\d+", error.msg)) !== nothing
        line = parse(Int, found[1])
    end
    own = findfirst(frame -> String(frame.file) == file, trace)
    Fault(file, own === nothing ? line : trace[own].line, "", sprint(showerror, error))
end

function evaluate(text, option, file)
    try
        Core.eval(Main, Meta.parse(text))
    catch error
        throw(Fault(file, 1, "", "in $option: " * @invokelatest(sprint(showerror, error))))
    end
end

"What `translate` gives, or else the text of its fault."
function written_or_fault(translate)
    try
        translate()
    catch fault
        fault isa Fault || rethrow()
        Vector{UInt8}(join(("error", fault.file, fault.line, fault.help, fault.message), "\n"))
    end
end

function of_script(file)
    run_script(Main, "", file)
    help = "or name a function, as in --function loss --types 'Vector{Float64}, Float64'"
    isempty(FOUND) && throw(Fault(file, 1, "add a call of autodiff, $help", "this makes no call of Enzyme"))
    @invokelatest module_for(FOUND)
end

function of_function(file, name, types)
    try
        Base.include(Main, file)
    catch error
        throw(@invokelatest fault_of(error, stacktrace(catch_backtrace()), file))
    end
    f, T = evaluate(name, "--function", file), evaluate("Tuple{$types}", "--types", file)
    @invokelatest module_for(f, name, T, file)
end

"""
Runs `file`, and writes its module to `out`. `named` may give a function and its types, to stand for the
script's own calls. A fault is written as the lines `error`, file, line, help and message.
"""
function main(file, out, named...)
    empty!(ARGS)
    write(out, written_or_fault(() -> isempty(named) ? of_script(file) : of_function(file, named...)))
end

include("workload.jl")

end
