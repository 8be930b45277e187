// The site passes a function that reads a private global, by way of a helper that @f also calls.
// x reaches the result through that global, and y reaches nothing.
// expect: args = active, const, const ; rets = active
// expect-warning: unknown-call
llvm.mlir.global internal @state(0.0 : f64) : f64

llvm.func internal @swap(%new: f64) -> f64 {
  %g = llvm.mlir.addressof @state : !llvm.ptr
  %old = llvm.load %g : !llvm.ptr -> f64
  llvm.store %new, %g : f64, !llvm.ptr
  llvm.return %old : f64
}

llvm.func internal @take() -> f64 {
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %v = llvm.call @swap(%zero) : (f64) -> f64
  llvm.return %v : f64
}

func.func private @f(%x: f64, %y: f64, %callback: !llvm.ptr) -> f64 {
  %old = llvm.call @swap(%x) : (f64) -> f64
  %r = llvm.call %callback() : !llvm.ptr, () -> f64
  return %r : f64
}

func.func @df(%x: f64, %y: f64, %seed: f64) -> f64 {
  %take = llvm.mlir.addressof @take : !llvm.ptr
  %r, %dx, %dy = enzyme.autodiff @f(%x, %y, %take, %seed) <{
    activity = [#enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_const>],
    ret_activity = [#enzyme.activity<enzyme_active>]
  }> : (f64, f64, !llvm.ptr, f64) -> (f64, f64, f64)
  return %dx : f64
}
