// axpby and gemmtr write their last array from their other operands, and leave those alone.
// expect: args = dup, const, dup ; rets = dup
// expect-no-warning
llvm.func @cblas_daxpby(i32, f64, !llvm.ptr, i32, f64, !llvm.ptr, i32)
llvm.func @cblas_dgemmtr(i32, i32, i32, i32, i32, i32, f64, !llvm.ptr, i32, !llvm.ptr, i32, f64, !llvm.ptr, i32)

func.func private @f(%x: f64, %y: f64, %z: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %n = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2.0 : f64) : f64
  %a = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %c = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  llvm.store %two, %a : f64, !llvm.ptr
  llvm.store %two, %b : f64, !llvm.ptr
  llvm.store %y, %c : f64, !llvm.ptr
  llvm.call @cblas_daxpby(%n, %x, %a, %n, %z, %b, %n) : (i32, f64, !llvm.ptr, i32, f64, !llvm.ptr, i32) -> ()
  llvm.call @cblas_dgemmtr(%n, %n, %n, %n, %n, %n, %y, %a, %n, %b, %n, %y, %c, %n) : (i32, i32, i32, i32, i32, i32, f64, !llvm.ptr, i32, !llvm.ptr, i32, f64, !llvm.ptr, i32) -> ()
  %r = llvm.load %b : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64, %z: f64, %dz: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy, %z, %dz) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
