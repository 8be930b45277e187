# Runs a script, and notes its calls of Enzyme in place of making them.

const FOUND = Asked[]
const REPEATS = Dict{Any,Int}()
const MOST_REPEATS = 20  # A loop that makes one call more often than this is left.

struct Leave <: Exception end

"`callee` gives the function that the script names, which need not exist if it is Enzyme's."
function intercept(callee, entry, file, line, given...; keywords...)
    if isempty(given) || !is_mode(given[1]) || is_users(callee)
        return callee()(given...; keywords...)
    end
    site = asked(entry, file, line, given...)
    key = (file, line, typeof(given))
    REPEATS[key] = get(REPEATS, key, 0) + 1
    REPEATS[key] == 1 && push!(FOUND, site)
    REPEATS[key] > MOST_REPEATS && throw(Leave())
    stand_in(entry, site, given[2:end])
end

function is_users(callee)
    try
        !from_enzyme(parentmodule(callee()))
    catch error
        error isa UndefVarError ? false : rethrow()
    end
end

"`code` with its calls of the entries and of `include` sent here. `at` has the current line."
function intercepted(code, at)
    code isa LineNumberNode && return at[] = code
    code isa Expr && code.head !== :quote || return code
    # The left side of a definition looks like a call.
    first_own = code.head in (:(=), :function, :macro, :->) ? 2 : 1
    place = at[]
    code = Expr(code.head, (n < first_own ? x : intercepted(x, at) for (n, x) in enumerate(code.args))...)
    if (entry = entry_of(code)) !== nothing
        callee = Expr(:->, Expr(:tuple), code.args[1])
        return redirected(code, intercept, callee, QuoteNode(entry), String(place.file), place.line)
    end
    if Meta.isexpr(code, :call, 2) && code.args[1] === :include
        return redirected(code, run_script, :(@__MODULE__), dirname(String(place.file)))
    end
    code
end

"Once a call has been left out, a statement may fail for want of its result, and is passed over."
function run_script(owner, folder, name)
    file = normpath(folder, name)
    at = Ref(LineNumberNode(1, file))
    for statement in Meta.parseall(read(file, String); filename=file).args
        statement isa LineNumberNode && (at[] = statement; continue)
        start = at[]
        try
            task_local_storage(:SOURCE_PATH, file) do
                Core.eval(owner, Expr(:toplevel, start, intercepted(statement, at)))
            end
        catch error
            error isa Fault && rethrow()
            isempty(FOUND) && throw(@invokelatest fault_of(error, stacktrace(catch_backtrace()), file, start.line))
        end
    end
end
