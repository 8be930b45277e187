# Each call of Enzyme ends with its mode, its verdicts and the codes of its warnings.
include("double.jl")
using .EnzymeCore

gated(x, gate) = gate[1] > 0 ? x[1] * x[2] : x[1]
square!(y, x) = (y[1] = x[1]^2; nothing)
norm2(x) = x[1]^2 + x[2]^2
pick(x, c) = (x[1] > 0 ? x : c)[1] * x[1]
struct Model; gain::Float64; weights::Vector{Float64}; end
loss(m) = m.gain * m.weights[1]
weighed(m) = m.weights[1]^2
function total(x, cutoff)
    parts = zeros(length(x))
    Threads.@threads for i in eachindex(x)
        parts[i] = x[i] < cutoff ? x[i]^2 : 0.0
    end
    sum(parts)
end
function in_tasks(x, gate)
    first = Threads.@spawn gate[1] > 0 ? x[1]^2 : 0.0
    second = Threads.@spawn x[2]
    fetch(first)::Float64 + fetch(second)::Float64
end
function synced!(y, x, limit)
    @sync for i in eachindex(x)
        Threads.@spawn y[i] = x[i]^2
    end
    limit > 0 || (y[1] = 0.0)
    nothing
end
function later(x, late)
    cell, out = Ref(0.0), Ref(0.0)
    task = @task out[] = cell[] * x[1]
    cell[] = late
    wait(schedule(task))
    out[]
end
by_value(x) = fetch(Threads.@spawn x^2)::Float64
unstable(x, gate) = gate > 0 ? x : nothing
product(pair) = pair[1][1] * pair[2][1]
hidden_pair(x, c) = product((Base.inferencebarrier(c), x))::Float64
@noinline opened(box) = box[][1]
mixed(x) = Base.inferencebarrier(first)((x, [x]))::Float64
wrapped(x) = Base.inferencebarrier(opened)(Ref((x, [x])))::Float64
x, m = [1.0, 2.0], Model(2, [1.0])

for step in 1:10^9
    (g,) = gradient(Reverse, gated, x, [1.0])  # reverse dup const
    x .-= g
end
autodiff(Forward, gated, BatchDuplicated(x, ([1.0, 0], [0.0, 1])), Const(x)).oops  # forward dup const
autodiff(Reverse, square!, Const, Duplicated([0.0], [0.0]), Duplicated(x, zeros(2)))  # reverse dup dup zero-derivative
autodiff(Reverse, norm2, Active, Duplicated(x, ones(2)))  # reverse dup shadow-not-zeroed
autodiff(Reverse, loss, MixedDuplicated(m, Ref(Model(0, [0.0]))))  # reverse dup
autodiff(Reverse, loss, Duplicated(m, Model(0, [0.0])))  # reverse dup zero-derivative
autodiff(Reverse, weighed, Duplicated(m, Model(0, m.weights)))  # reverse dup bad-shadow
autodiff(Reverse, pick, Duplicated(x, zeros(2)), Const(ones(2)))  # reverse dup const mixed-activity
autodiff(EnzymeCore.ReverseMode{true}(), pick, Duplicated(x, zeros(2)), Const(ones(2)))  # reverse dup const
jacobian(Forward, total, x, 3.0; chunk=Val(1))  # forward dup const
gradient(Reverse, in_tasks, x, [1.0])  # reverse dup dup
autodiff(Reverse, synced!, Const, Duplicated(zeros(2), ones(2)), Duplicated(x, zeros(2)), Active(1.0))  # reverse dup dup const
gradient(Reverse, later, x, 2.0)  # reverse dup active
gradient(Reverse, by_value, 2.0)  # reverse active unknown-call
gradient(Reverse, unstable, 2.0, 1.0)  # reverse active const
autodiff(Reverse, hidden_pair, Active, Duplicated(x, zeros(2)), Const(ones(2)))  # reverse dup const mixed-activity
gradient(Reverse, mixed, 2.0)  # reverse active unknown-call
gradient(Reverse, wrapped, 2.0)  # reverse active
