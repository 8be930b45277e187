// dgesv leaves the factors of a in a. They do not depend on the right-hand side, and the pivots
// depend on nothing.
// expect: args = dup, const ; rets = dup, const
// expect-no-warning
llvm.func @LAPACKE_dgesv(i32, i32, i32, !llvm.ptr, i32, !llvm.ptr, !llvm.ptr, i32) -> i32

func.func private @f(%x: f64, %y: f64) -> (f64, f32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %layout = llvm.mlir.constant(102 : i32) : i32
  %n = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %pivots = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  %info = llvm.call @LAPACKE_dgesv(%layout, %n, %n, %a, %n, %pivots, %b, %n) : (i32, i32, i32, !llvm.ptr, i32, !llvm.ptr, !llvm.ptr, i32) -> i32
  %factor = llvm.load %a : !llvm.ptr -> f64
  %pivot = llvm.load %pivots : !llvm.ptr -> i32
  %bits = llvm.bitcast %pivot : i32 to f32
  return %factor, %bits : f64, f32
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> (f64, f32) {
  %r0, %dr0, %r1, %dr1 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64, f32, f32)
  return %dr0, %r1 : f64, f32
}
