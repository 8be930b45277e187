// Called through a pointer, an inactive function still returns an address of memory.
// expect: args = dup ; rets = dup
llvm.func @scratch() -> !llvm.ptr attributes {passthrough = ["enzyme_inactive"]}

llvm.func internal @f(%x: f64) -> f64 {
  %scratch = llvm.mlir.addressof @scratch : !llvm.ptr
  %p = llvm.call %scratch() : !llvm.ptr, () -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> f64
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx) <{
    activity = [#enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64) -> (f64, f64)
  return %r, %dr : f64, f64
}
