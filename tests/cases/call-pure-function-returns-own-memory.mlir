// A function that touches no memory can still return the address of some.
// expect: args = dup ; rets = dup
llvm.func @scratch() -> !llvm.ptr attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none>}

llvm.func internal @f(%x: f64) -> f64 {
  %p = llvm.call @scratch() : () -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %q = llvm.call @scratch() : () -> !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx) <{
    activity = [#enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64) -> (f64, f64)
  return %r, %dr : f64, f64
}
