# Tasks and `@threads`. Enzyme differentiates these itself, so Julia's scheduler is never looked into.

const COUNTING_THREADS = (:threadpoolsize, :_nthreads_in_pool, :nthreads, :maxthreadid)
const SCHEDULING = (
    (:_spawn_set_thrpool, [Task, Symbol]), (:enq_work, [Task]), (:schedule, [Task]), (:_wait, [Task]),
)

"Stands for a call of one of the scheduler's methods. Gives `nothing` for any other method."
function scheduler(w, definition, values, T)
    from_julia(definition.module) || return nothing
    name, given = definition.name, Any[value.type for value in values[2:end]]
    definition.module === Base.Threads && name in COUNTING_THREADS && return nothing_of(T)
    name === :threading_run && return threads(w, values[2])
    name === :sync_end && return nothing_of(T)
    (name, given) in SCHEDULING && return T === Task ? values[2] : nothing_of(T)
    # `@sync` keeps its tasks in a channel.
    if name in (:put!, :put_buffered, :put_unbuffered) && length(given) == 2 && given[2] === Task
        store(w, anywhere(w, only(values[2].leaves)), values[3])
        return values[3]
    end
end

"The body of a `@threads` loop. The second call stands for all the other threads."
function threads(w, body)
    given = Value[body, nothing_of(Int)]
    for _ in 1:2
        invoke_method(w, resolved(given), given, Nothing)
    end
    nothing_of(Nothing)
end

"A new task. Its `body` is called at once, and `julia.spawn` says that it may really run any time."
function new_task(w, body)
    instance = resolved([body])
    instance === nothing && return unknown(w, "dispatch", "a task's function", (body,), Task)
    # Enzyme.jl makes the closure Duplicated, which loses the gradient of its immutable floats.
    floats = [leaf for (leaf, k) in zip(body.leaves, kinds(body.type)) if k == "f64"]
    if w.output.reverse && !isempty(floats)
        unknown(w, "captured", "a task", (Value(Float64, [leaf]) for leaf in floats), Nothing)
    end
    emit(w, "\"julia.spawn\"() : () -> ()", 0)
    task = Value(Task, [allocate(w)])
    set_field(w, task, Base.fieldindex(Task, :result), invoke_method(w, instance, [body], Any))
    task
end
