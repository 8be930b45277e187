// SUM reads the elements that its descriptor points to. Its mask only selects.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_FortranASumReal8(!llvm.ptr, !llvm.ptr, i32, i32, !llvm.ptr) -> f64

func.func private @f(%array: !llvm.ptr, %mask: !llvm.ptr) -> f64 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %r = llvm.call @_FortranASumReal8(%array, %null, %zero, %zero, %mask) : (!llvm.ptr, !llvm.ptr, i32, i32, !llvm.ptr) -> f64
  return %r : f64
}

func.func @df(%array: !llvm.ptr, %darray: !llvm.ptr, %mask: !llvm.ptr, %dmask: !llvm.ptr) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%array, %darray, %mask, %dmask) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %dr0 : f64
}
