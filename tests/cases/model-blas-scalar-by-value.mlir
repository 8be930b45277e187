// Under a name with no suffix, a C library may take alpha by value. It still scales the vector.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @dscal(i32, f64, !llvm.ptr, i32)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %n = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2.0 : f64) : f64
  %v = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  llvm.store %two, %v : f64, !llvm.ptr
  llvm.call @dscal(%n, %x, %v, %n) : (i32, f64, !llvm.ptr, i32) -> ()
  %r = llvm.load %v : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
