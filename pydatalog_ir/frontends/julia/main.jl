# julia main.jl FILE OUT [FUNCTION TYPES]

pushfirst!(LOAD_PATH, @__DIR__)
import Lowering
popfirst!(LOAD_PATH)

Lowering.main(copy(ARGS)...)
