// The block that realloc returns holds what the old one held.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @realloc(!llvm.ptr, i64) -> !llvm.ptr

func.func private @f(%x: f64, %y: f64) -> f64 {
  %small = llvm.mlir.constant(8 : i64) : i64
  %large = llvm.mlir.constant(16 : i64) : i64
  %old = llvm.call @malloc(%small) : (i64) -> !llvm.ptr
  %other = llvm.call @malloc(%small) : (i64) -> !llvm.ptr
  llvm.store %x, %old : f64, !llvm.ptr
  llvm.store %y, %other : f64, !llvm.ptr
  %new = llvm.call @realloc(%old, %large) : (!llvm.ptr, i64) -> !llvm.ptr
  %r = llvm.load %new : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
