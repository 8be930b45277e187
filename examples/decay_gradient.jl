# A gradient of decay!, which comes out as zero since its work array is Const.
# Enzyme's names come from EnzymeCore here, and `using Enzyme` does as well.
using EnzymeCore
include("decay.jl")

u, rates = [1.0, 2.0], [0.1, 0.2]
seed, gradient = [1.0, 0.0], zeros(2)
autodiff(Reverse, decay!, Const, Duplicated(zeros(2), seed), Duplicated(u, gradient), Const(rates), Const(zeros(2)))
