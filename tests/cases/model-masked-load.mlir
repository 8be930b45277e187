// A masked load takes each lane from memory or from its pass-through value. y only makes the mask.
// expect: args = dup, dup, const ; rets = dup
// expect-no-warning
func.func private @f(%p: !llvm.ptr, %other: vector<2xf64>, %y: vector<2xf64>) -> f64 {
  %mask = llvm.fcmp "ord" %y, %y : vector<2xf64>
  %v = "llvm.intr.masked.expandload"(%p, %mask, %other) : (!llvm.ptr, vector<2xi1>, vector<2xf64>) -> vector<2xf64>
  %r = llvm.intr.vector.reduce.fmax(%v) : (vector<2xf64>) -> f64
  return %r : f64
}

func.func @df(%p: !llvm.ptr, %dp: !llvm.ptr, %other: vector<2xf64>, %dother: vector<2xf64>, %y: vector<2xf64>, %dy: vector<2xf64>) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%p, %dp, %other, %dother, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, vector<2xf64>, vector<2xf64>, vector<2xf64>, vector<2xf64>) -> (f64, f64)
  return %dr0 : f64
}
