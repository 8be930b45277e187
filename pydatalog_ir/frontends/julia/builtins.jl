# What Julia's builtins and intrinsics do. One that is not here is an unknown call.

unknown(w, why, name, values, T) = external(w, "$why: $name", values, T)

element_size(T) = 8 * max(1, length(shape(eltype(T))))

"The fields of `T` that `which`, a number, a name or `nothing`, may be."
fields(T, which) = findall(Bool[which in (nothing, i, fieldname(T, i)) for i in 1:fieldcount(T)])

function field(w, object, i)
    T = object.type
    F, name = stored(T)[i], fieldname(T, i)
    isempty(object.leaves) && return nothing_of(F)
    if T <: Union{Array,GenericMemory} && name in (:size, :length)
        op(w, "dim", (object,), Nothing)
        return nothing_of(F)
    end
    if T <: Union{GenericMemory,GenericMemoryRef}
        start = only(object.leaves)
        return Value(F, [name === :mem ? anywhere(w, start, element_size(T)) : start])
    end
    boxed(T) && return load(w, only(object.leaves), F, first(span(T, i)))
    merged(T) ? op(w, "compute", (object,), F) : Value(F, object.leaves[span(T, i)])
end

function get_field(w, object, which, T)
    types = alternatives(object.type)
    types === nothing && return unknown(w, "untyped", "getfield", (object,), T)
    length(types) == 1 && !leafless(object.type) && merged(only(types)) && return op(w, "compute", (object,), T)
    found = Value[]
    for S in types, i in (S isa DataType && !Base.isType(S) ? fields(S, which) : ())
        push!(found, field(w, as(w, object, S), i))
    end
    choose(w, found, T)
end

function set_field(w, object, i, value)
    T = object.type
    value = T <: Array && i == 2 ? nothing_of(value.type) : value  # A size has no derivative.
    store(w, only(object.leaves), as(w, value, stored(T)[i]), first(span(T, i)))
end

function construct(w, values, T)
    types = alternatives(T)
    types === nothing && return unknown(w, "untyped", "new", values, T)
    length(types) > 1 && return choose(w, Value[construct(w, values, S) for S in types], T)
    isempty(shape(T)) && return nothing_of(T)
    merged(T) && return op(w, "compute", values, T)
    if boxed(T)
        object = Value(T, [allocate(w)])
        foreach(((i, value),) -> set_field(w, object, i, value), enumerate(values))
        return object
    end
    Value(T, leaves(
        i <= length(values) ? as(w, values[i], F) : nothing_of(F)
        for (i, F) in enumerate(stored(T))))
end

variable(w, ref) = address(w, ref, string(ref.name)), Core.get_binding_type(ref.mod, ref.name)

function get_global(w, ref)
    defined = isconst(ref.mod, ref.name) && isdefined(ref.mod, ref.name)
    defined ? constant(w, getglobal(ref.mod, ref.name), ref.name) : load(w, variable(w, ref)...)
end

const QUERIES = Any[
    isa, typeof, isdefined, nfields, fieldtype, <:, applicable, Core.sizeof, Core.apply_type,
    Core.isdefinedglobal, Core.memoryrefoffset, Core.memoryref_isassigned, Core.donotdelete,
    Core.get_binding_type, Core._typevar,
]

"`known` has each argument that is a constant, and `nothing` for the others."
function builtin(w, f, values, known, T)
    if f === tuple
        own = Tuple{(value.type for value in values)...}
        return construct(w, values, !exact(T) && isconcretetype(own) && own <: T ? own : T)
    end
    f === getfield && return get_field(w, values[1], known[2], T)
    f === Core.ifelse && return choose(w, values[2:3], T, values[1])
    f === typeassert && return values[1]
    f === Core.compilerbarrier && return values[2]
    f === (===) && return op(w, "compare", values, T)
    f in QUERIES && return nothing_of(T)
    f === Core.memorynew && return Value(T, [allocate(w)])
    if f in (getglobal, setglobal!) && known[1] isa Module && known[2] isa Symbol
        ref = GlobalRef(known[1], known[2])
        f === getglobal && return get_global(w, ref)
        cell, S = variable(w, ref)
        store(w, cell, as(w, values[3], S))
        return values[3]
    end
    S = isempty(values) ? Any : values[1].type
    if exact(S) && !leafless(S)
        start = first(values[1].leaves)
        if f === setfield! && length(fields(S, known[2])) == 1
            set_field(w, values[1], only(fields(S, known[2])), values[3])
            return values[3]
        elseif f === Core.memoryrefnew
            length(values) == 1 && return Value(T, [start])
            index = known[2] isa Int ? known[2] - 1 : only(as(w, values[2], Int).leaves)
            return Value(T, [moved(w, start, index, element_size(S))])
        elseif f === Core.memoryrefget
            return load(w, start, eltype(S))
        elseif f === Core.memoryrefset!
            store(w, start, as(w, values[2], eltype(S)))
            return values[2]
        end
    end
    unknown(w, "untyped", nameof(f), values, T)
end

function intrinsic(w, name, values, T)
    S = isempty(values) ? Any : values[1].type
    # Raw pointers count in Julia's own layout, and so may be anywhere in their object.
    if S <: Ptr && exact(S)
        start = only(values[1].leaves)
        name in ("add_ptr", "sub_ptr") && return Value(T, [anywhere(w, start)])
        name == "pointerref" && return load(w, anywhere(w, start), eltype(S))
        if name == "pointerset"
            store(w, anywhere(w, start), as(w, values[2], eltype(S)))
            return values[1]
        end
    end
    plain = !any(value -> boxed(value.type), values) && !boxed(T)
    addresses = PTR in kinds(T) || any(value -> PTR in kinds(value.type), values)
    if !plain || occursin(r"pointer|cglobal", name) || (name == "llvmcall" && addresses)
        return unknown(w, "untyped", name, values, T)
    end
    occursin(r"^(eq|ne|[su]?l[te])_|^fpiseq", name) && return op(w, "compare", values, T)
    occursin(r"^(floor|ceil|trunc|rint)_llvm|^fpto[su]i", name) && return op(w, "round", values, T)
    occursin(r"^[su]itofp", name) && return op(w, "float", values, T)
    op(w, "compute", name == "copysign_float" ? values[1:1] : values, T)
end

"A `ccall`. The runtime's functions that know how a `Memory` is laid out are written out here."
function foreign(w, name, values, T)
    name == "jl_in_threaded_region" && return nothing_of(T)
    name == "jl_value_ptr" && return Value(T, values[1].leaves)
    name == "jl_alloc_genericmemory" && return Value(T, [allocate(w)])
    name == "jl_ptr_to_genericmemory" && return Value(T, [anywhere(w, only(values[2].leaves))])
    if name in ("jl_genericmemory_copy", "jl_genericmemory_copy_slice")
        copy = Value(T, [allocate(w)])
        op(w, "copy", (copy, values[name == "jl_genericmemory_copy" ? 1 : 2]), Nothing)
        return copy
    end
    name == "jl_genericmemory_copyto" && return op(w, "copy", values[[2, 4]], Nothing)
    if startswith(name, "jl_ptr_to_array")
        array = allocate(w)
        store(w, array, Value(Any, [anywhere(w, only(values[2].leaves))]))
        return Value(T, [array])
    end
    startswith(name, "llvm.") && return intrinsic(w, "llvmcall", values, T)
    external(w, chopprefix(name, "extern "), values, T)
end
