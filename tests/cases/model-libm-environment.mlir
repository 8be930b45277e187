// The floating-point environment holds no derivative, and fmaximum computes from its arguments
// alone.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @feholdexcept(!llvm.ptr) -> i32
llvm.func @fesetround(i32) -> i32
llvm.func @fminimum_num(f64, f64) -> f64
llvm.func @fmaximum(f64, f64) -> f64
llvm.func @feupdateenv(!llvm.ptr) -> i32

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %saved = llvm.alloca %one x !llvm.array<32 x i8> : (i64) -> !llvm.ptr
  %mode = llvm.fptosi %y : f64 to i32
  %s0 = llvm.call @feholdexcept(%saved) : (!llvm.ptr) -> i32
  %s1 = llvm.call @fesetround(%mode) : (i32) -> i32
  %unused = llvm.call @fminimum_num(%y, %y) : (f64, f64) -> f64
  %r = llvm.call @fmaximum(%x, %x) : (f64, f64) -> f64
  %s2 = llvm.call @feupdateenv(%saved) : (!llvm.ptr) -> i32
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
