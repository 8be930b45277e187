"Stands in for the part of Enzyme.jl's interface that a script's calls use."
module EnzymeCore

export Const, Active, Duplicated, BatchDuplicated, MixedDuplicated, Forward, Reverse, autodiff

for name in (:Const, :Active)
    @eval struct $name{T}; val::T; end
end
for name in (:Duplicated, :BatchDuplicated, :MixedDuplicated)
    @eval struct $name{T,S}; val::T; dval::S; end
end
struct ForwardMode{RuntimeActivity} end
struct ReverseMode{RuntimeActivity} end
const Forward, Reverse = ForwardMode{false}(), ReverseMode{false}()
runtime_activity(::Union{ForwardMode{R},ReverseMode{R}}) where {R} = R
autodiff(arguments...) = error("Enzyme is not to be run")

end
