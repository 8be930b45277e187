// From Julia 1.11 on, the elements of an array are also found through its Memory object.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @ijl_alloc_array_1d(!llvm.ptr, i64) -> !llvm.ptr

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %array = llvm.call @ijl_alloc_array_1d(%null, %one) : (!llvm.ptr, i64) -> !llvm.ptr
  %at = llvm.getelementptr %array[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %memory = llvm.load %at : !llvm.ptr -> !llvm.ptr
  %field = llvm.getelementptr %memory[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %first = llvm.load %field : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %first : f64, !llvm.ptr
  %elements = llvm.load %array : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %elements : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
