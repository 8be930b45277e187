// Printing the address of an internal global does not give it to the caller, so %out is not @scale.
// expect: args = const, const ; rets = const
llvm.mlir.global internal @scale(2.0 : f64) : f64
llvm.func @puts(!llvm.ptr) -> i32

llvm.func internal @f(%x: f64, %out: !llvm.ptr) -> f64 {
  %scale = llvm.mlir.addressof @scale : !llvm.ptr
  %status = llvm.call @puts(%scale) : (!llvm.ptr) -> i32
  llvm.store %x, %out : f64, !llvm.ptr
  %r = llvm.load %scale : !llvm.ptr -> f64
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64, %out: !llvm.ptr) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx, %out) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_const>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, !llvm.ptr) -> (f64, f64)
  return %r, %dr : f64, f64
}
