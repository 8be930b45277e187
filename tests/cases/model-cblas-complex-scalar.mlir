// Complex CBLAS takes its scalar by address, and its dot product writes through the last argument.
// expect: args = dup, dup, const ; rets = dup
// expect-no-warning
llvm.func @cblas_zaxpy(i32, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr, i32)
llvm.func @cblas_zdotc_sub(i32, !llvm.ptr, i32, !llvm.ptr, i32, !llvm.ptr)

func.func private @f(%alpha: !llvm.ptr, %x: !llvm.ptr, %unused: !llvm.ptr) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %n = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.zero : !llvm.struct<(f64, f64)>
  %y = llvm.alloca %one x !llvm.struct<(f64, f64)> : (i64) -> !llvm.ptr
  %dot = llvm.alloca %one x !llvm.struct<(f64, f64)> : (i64) -> !llvm.ptr
  llvm.store %zero, %y : !llvm.struct<(f64, f64)>, !llvm.ptr
  llvm.call @cblas_zaxpy(%n, %alpha, %x, %n, %y, %n) : (i32, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr, i32) -> ()
  llvm.call @cblas_zdotc_sub(%n, %y, %n, %y, %n, %dot) : (i32, !llvm.ptr, i32, !llvm.ptr, i32, !llvm.ptr) -> ()
  %r = llvm.load %dot : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%alpha: !llvm.ptr, %dalpha: !llvm.ptr, %x: !llvm.ptr, %dx: !llvm.ptr, %unused: !llvm.ptr, %dunused: !llvm.ptr) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%alpha, %dalpha, %x, %dx, %unused, %dunused) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %dr0 : f64
}
