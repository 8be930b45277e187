# How a Julia value is laid out in the module: as a flat list of leaves, of 8 bytes each.
#
# A number is one leaf, and an immutable struct has those of its fields. A mutable object is a
# pointer to its fields, a `Memory` or a `MemoryRef` a pointer to its elements, and a value of no one
# concrete type a pointer to a box. Types, symbols, strings and singletons have no leaves.

const PTR = "!llvm.ptr"
const MOST_LEAVES = 64  # A larger struct of numbers is one leaf, so its fields are mixed.
const SHAPES = IdDict{Any,Vector{Any}}()

leafless(T) =
    T === Union{} || T <: Union{Type,Symbol,String,Module} || Base.issingletontype(T) ||
    (T isa Union && leafless(T.a) && leafless(T.b))

"The layout of `T` is known."
exact(T) =
    isconcretetype(T) || leafless(T) ||
    (T isa DataType && T <: Tuple && !Base.isvatuple(T) && all(exact, T.parameters))

"A value of `T` is a pointer to a box or to a mutable object, and can be passed as `Any`."
boxed(T) = !leafless(T) && (!exact(T) || ismutabletype(T))

"The exact types that a value of `T` may have, or `nothing` if they are not known."
function alternatives(T)
    exact(T) && return Any[T]
    split(U) = U isa DataType && U <: Tuple && !Base.isvatuple(U) && CC.unionsplitcost(
        CC.fallback_lattice, U.parameters) <= 16 ? CC.switchtupleunion(U) : Any[U]
    found = Any[each for U in Base.uniontypes(T) for each in split(U)]
    all(exact, found) ? found : nothing
end

"As `fieldtypes`, which Julia would compile anew for each type."
field_types(T) = Any[fieldtype(T, i) for i in 1:fieldcount(T)]

"The types of the fields as they are stored. An immutable struct that may hold itself is boxed."
stored(T) = Any[stored_as(F) for F in field_types(T)]
stored_as(F) = isconcretetype(F) && !ismutabletype(F) && !Base.allocatedinline(F) ? Any : F

"The type of each leaf of `T`."
shape(T) = haskey(SHAPES, T) ? SHAPES[T] : SHAPES[T] = leaf_types(T)

function leaf_types(T)
    leafless(T) && return Any[]
    (boxed(T) || isprimitivetype(T) || T <: GenericMemoryRef) && return Any[T]
    leaves = Any[leaf for F in stored(T) for leaf in shape(F)]
    kinds = map(kind, leaves)
    length(leaves) <= MOST_LEAVES || PTR in kinds ? leaves : Any["f64" in kinds ? Float64 : Int]
end

"The type of a leaf in the module."
kind(T) =
    !isprimitivetype(T) || T <: Union{Ptr,Core.LLVMPtr} ? PTR :
    T <: AbstractFloat ? "f64" : T === Bool ? "i1" : "i64"

kinds(T) = String[kind(leaf) for leaf in shape(T)]

"Which of the leaves of a struct are those of its field `i`."
function span(T, i)
    before = sum(F -> length(shape(F)), stored(T)[1:i-1]; init=0)
    before+1:before+length(shape(stored(T)[i]))
end

merged(T) = !boxed(T) && length(shape(T)) < sum(F -> length(shape(F)), stored(T); init=0)

"A value of `T` may hold floats, or lead to some."
function has_floats(T, seen=Base.IdSet{Any}())
    (leafless(T) || T in seen) && return false
    push!(seen, T)
    T isa Union && return has_floats(T.a, seen) || has_floats(T.b, seen)
    (!exact(T) || T <: Union{AbstractFloat,Ptr{Nothing}}) && return true
    T <: Union{Ptr,GenericMemory,GenericMemoryRef} && return has_floats(eltype(T), seen)
    any(F -> has_floats(F, seen), field_types(T))
end
