"Asks pydatalog-ir about a call of Enzyme, from a running Julia. `analyze` must be on PATH."
module PydatalogIR

export @activity

include("../../../pydatalog_ir/frontends/julia/Lowering.jl")

"""
    @activity autodiff(Reverse, f, Duplicated(x, dx), Const(p))
    @activity gradient(Reverse, f, x) "x"

Prints the report for a call, which is not made. With a name after it, explains that verdict.
"""
macro activity(call, subject=nothing)
    entry = Lowering.entry_of(call)
    entry === nothing && error("@activity takes a call of one of $(join(Lowering.ENTRIES, ", "))")
    place = string(__source__.file), __source__.line
    esc(Lowering.redirected(call, report, subject, QuoteNode(entry), place...))
end

function report(subject, entry, file, line, given...; keywords...)
    text = Lowering.written_or_fault() do
        Lowering.module_for([Lowering.asked(entry, file, line, given...)])
    end
    mktempdir() do folder
        write(joinpath(folder, "call.jlir"), text)
        path = joinpath(folder, "call.jlir")
        command = subject === nothing ? `analyze $path` : `analyze why $path $subject`
        run(pipeline(ignorestatus(command); stdout, stderr))
    end
    nothing
end

end
