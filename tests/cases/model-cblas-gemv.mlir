// CBLAS takes a layout first, and real scalars by value. idamax returns only an index.
// expect: args = dup, dup, dup, const ; rets = dup
// expect-no-warning
llvm.func @cblas_dgemv(i32, i32, i32, i32, f64, !llvm.ptr, i32, !llvm.ptr, i32, f64, !llvm.ptr, i32)
llvm.func @cblas_idamax(i32, !llvm.ptr, i32) -> i64

func.func private @f(%alpha: f64, %a: !llvm.ptr, %x: !llvm.ptr, %searched: !llvm.ptr) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %layout = llvm.mlir.constant(101 : i32) : i32
  %plain = llvm.mlir.constant(111 : i32) : i32
  %n = llvm.mlir.constant(1 : i32) : i32
  %beta = llvm.mlir.constant(0.0 : f64) : f64
  %y = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  llvm.call @cblas_dgemv(%layout, %plain, %n, %n, %alpha, %a, %n, %x, %n, %beta, %y, %n) : (i32, i32, i32, i32, f64, !llvm.ptr, i32, !llvm.ptr, i32, f64, !llvm.ptr, i32) -> ()
  %index = llvm.call @cblas_idamax(%n, %searched, %n) : (i32, !llvm.ptr, i32) -> i64
  %element = llvm.getelementptr %y[%index] : (!llvm.ptr, i64) -> !llvm.ptr, f64
  %r = llvm.load %element : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%alpha: f64, %dalpha: f64, %a: !llvm.ptr, %da: !llvm.ptr, %x: !llvm.ptr, %dx: !llvm.ptr, %searched: !llvm.ptr, %dsearched: !llvm.ptr) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%alpha, %dalpha, %a, %da, %x, %dx, %searched, %dsearched) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %dr0 : f64
}
