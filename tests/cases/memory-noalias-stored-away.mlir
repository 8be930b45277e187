// The noalias %a is stored through %put and, if %get is the same address, comes back as %p.
// expect: args = dup, dup, const, const ; rets = dup
llvm.func internal @f(%x: f64, %a: !llvm.ptr {llvm.noalias}, %put: !llvm.ptr, %get: !llvm.ptr) -> f64 {
  llvm.store %a, %put : !llvm.ptr, !llvm.ptr
  %p = llvm.load %get : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64, %a: !llvm.ptr, %da: !llvm.ptr, %box: !llvm.ptr) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx, %a, %da, %box, %box) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_const>, #enzyme.activity<enzyme_const>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %r, %dr : f64, f64
}
