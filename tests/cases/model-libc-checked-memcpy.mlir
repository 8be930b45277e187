// The fortified memcpy copies like the plain one, and returns its destination. memcmp only
// compares.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @__memcpy_chk(!llvm.ptr, !llvm.ptr, i64, i64) -> !llvm.ptr
llvm.func @memcmp(!llvm.ptr, !llvm.ptr, i64) -> i32

func.func private @f(%from: !llvm.ptr, %compared: !llvm.ptr) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %to = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %same = llvm.call @__memcpy_chk(%to, %from, %size, %size) : (!llvm.ptr, !llvm.ptr, i64, i64) -> !llvm.ptr
  %order = llvm.call @memcmp(%same, %compared, %size) : (!llvm.ptr, !llvm.ptr, i64) -> i32
  %r = llvm.load %same : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%from: !llvm.ptr, %dfrom: !llvm.ptr, %compared: !llvm.ptr, %dcompared: !llvm.ptr) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%from, %dfrom, %compared, %dcompared) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %dr0 : f64
}
