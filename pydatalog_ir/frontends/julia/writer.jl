# Writes ops, and moves values between types and to and from memory.

"The module so far."
struct Output
    text::IOBuffer
    methods::IdDict{Any,Any}  # What a call needs of each method instance.
    pending::Vector{Any}
    symbols::Dict{Any,String}
    constants::IdDict{Any,String}
    ruled::Vector{Any}  # The types of the functions that have a custom rule.
    reverse::Bool  # Some site may be in reverse mode.
end

"One function so far."
mutable struct Writer
    output::Output
    text::IOBuffer
    count::Int
    location::String
end

struct Value
    type::Any
    leaves::Vector{String}
end

quoted(text) = '"' * join(
    c < 0x20 || c in (0x22, 0x5c) || c > 0x7e ? "\\" * string(c; base=16, pad=2) : Char(c)
    for c in codeunits(string(text))) * '"'

listed(items) = join(items, ", ")
fresh(w) = "%$(w.count += 1)"

"Writes an op that has `results` results, and gives their names."
function emit(w, text, results=1)
    names = String[fresh(w) for _ in 1:results]
    println(w.text, "  ", results > 0 ? listed(names) * " = " : "", text, " ", w.location)
    names
end

leaves(values) = String[leaf for value in values for leaf in value.leaves]
signature(values, T) =
    "($(listed(k for value in values for k in kinds(value.type)))) -> ($(listed(kinds(T))))"

"One of the ops of rules/models/ops/julia.dl. One that has only literals to work on is left out."
function op(w, name, values, T)
    name == "new" || any(!in(Base.values(LITERALS)), leaves(values)) || return nothing_of(T)
    text = "\"julia.$name\"($(listed(leaves(values)))) : $(signature(values, T))"
    Value(T, emit(w, text, length(shape(T))))
end

call(w, symbol, values, T) = Value(T, emit(
    w, "func.call $symbol($(listed(leaves(values)))) : $(signature(values, T))", length(shape(T))))

"A symbol that is new to the module. What follows `~` is not shown."
function symbol(output, name)
    taken = haskey(output.symbols, name)
    output.symbols[taken ? length(output.symbols) : name] =
        "@" * quoted(taken ? "$name~$(length(output.symbols))" : name)
end

"Calls a function that has no body. It is unknown code, unless a model has its name."
function external(w, name, values, T)
    key = (name, signature(values, T))
    if !haskey(w.output.symbols, key)
        w.output.symbols[key] = symbol(w.output, name)
        println(w.output.text, "func.func private ", w.output.symbols[key], key[2])
    end
    call(w, w.output.symbols[key], values, T)
end

"One leaf of each kind stands for all that have no derivative, and lead to no memory."
const LITERALS = Dict("f64" => "%float", "i64" => "%int", "i1" => "%bool", PTR => "%null")

nothing_of(T) = Value(T, String[LITERALS[k] for k in kinds(T)])

function writer(output, location)
    w = Writer(output, IOBuffer(), 0, location)
    for (k, name) in LITERALS
        println(w.text, "  $name = ", k == PTR ? "llvm.mlir.zero : $PTR" : "\"julia.literal\"() : () -> $k")
    end
    w
end

allocate(w) = only(op(w, "new", (), Any).leaves)

"`pointer`, moved by `index` elements of `size` bytes. The index is a number or a leaf."
moved(w, pointer, index, size) = index == 0 ? pointer : only(emit(w,
    "llvm.getelementptr $pointer[$index] : ($PTR$(index isa String ? ", i64" : "")) -> $PTR, " *
    "!llvm.array<$size x i8>"))

anywhere(w, pointer, size=1) = moved(w, pointer, only(nothing_of(Int).leaves), size)

load(w, pointer, T, first=1) = Value(T, String[
    only(emit(w, "llvm.load $(moved(w, pointer, first + i - 2, 8)) : $PTR -> $k"))
    for (i, k) in enumerate(kinds(T))
])

function store(w, pointer, value, first=1)
    for (i, k) in enumerate(kinds(value.type))
        emit(w, "llvm.store $(value.leaves[i]), $(moved(w, pointer, first + i - 2, 8)) : $k, $PTR", 0)
    end
end

"`value` as a `T`. If it cannot be one, the code never runs."
function as(w, value, T)
    S = value.type
    (isempty(value.leaves) || isempty(shape(T))) && return nothing_of(T)
    boxed(S) == boxed(T) && return kinds(S) == kinds(T) ? Value(T, value.leaves) : nothing_of(T)
    boxed(S) && return exact(S) ? nothing_of(T) : load(w, only(value.leaves), T)
    box = allocate(w)
    store(w, box, value)
    Value(T, [box])
end

"As `as`, but a value keeps its own type if that is concrete and `T` is not."
narrowest(w, value, T) =
    !exact(T) && isconcretetype(value.type) && value.type <: T ? value : as(w, value, T)

"Any one of `values`, as a `T`."
function choose(w, values, T, test=nothing)
    isempty(values) && return nothing_of(T)
    length(values) == 1 && return narrowest(w, only(values), T)
    foldl(Value[as(w, value, T) for value in values]) do a, b
        by = only((test === nothing ? nothing_of(Bool) : as(w, test, Bool)).leaves)
        Value(T, String[
            only(emit(w, "llvm.select $by, $x, $y : i1, $k"))
            for (x, y, k) in zip(a.leaves, b.leaves, kinds(T))
        ])
    end
end

"The address of memory that exists before the call: a constant object, or a global variable."
function address(w, key, name)
    symbol_of = get!(w.output.constants, key) do
        own = symbol(w.output, name)
        println(w.output.text, "llvm.mlir.global external $own() : !llvm.array<0 x f64>")
        own
    end
    only(emit(w, "llvm.mlir.addressof $symbol_of : $PTR"))
end

"The Julia object `x` as a value."
function constant(w, x, name=nothing)
    T = Core.Typeof(x)
    PTR in kinds(T) || return nothing_of(T)
    x isa GenericMemoryRef && return Value(T, [anywhere(w, only(constant(w, x.mem, name).leaves))])
    # Every empty array starts on one empty Memory, which is never read or written.
    x isa GenericMemory && isempty(x) && return Value(T, [allocate(w)])
    x isa Ptr && return x == C_NULL ? nothing_of(T) : external(w, "a fixed address", (), T)
    if ismutable(x)
        named = (n for n in names(Main) if isconst(Main, n) && getglobal(Main, n) === x)
        return Value(T, [address(w, x, string(something(name, named..., "a constant $T")))])
    end
    Value(T, leaves(
        isdefined(x, i) ? as(w, constant(w, getfield(x, i), name), F) : nothing_of(F)
        for (i, F) in enumerate(stored(T))))
end
