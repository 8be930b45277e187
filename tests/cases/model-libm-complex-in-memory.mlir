// An ABI may pass a complex number behind a pointer, and return one through a hidden first
// argument.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @cexp(!llvm.ptr, !llvm.ptr)

func.func private @f(%z: !llvm.ptr, %unused: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %result = llvm.alloca %one x !llvm.struct<(f64, f64)> : (i64) -> !llvm.ptr
  llvm.call @cexp(%result, %z) : (!llvm.ptr, !llvm.ptr) -> ()
  %r = llvm.load %result : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%z: !llvm.ptr, %dz: !llvm.ptr, %unused: f64, %dunused: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%z, %dz, %unused, %dunused) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
