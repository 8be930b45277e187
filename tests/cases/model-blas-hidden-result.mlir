// Under some ABIs a complex dot product is returned through a hidden first argument.
// expect: args = dup, dup, const ; rets = dup
// expect-no-warning
llvm.func @zdotu_(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr)

func.func private @f(%x: !llvm.ptr, %y: !llvm.ptr, %unused: !llvm.ptr) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %count = llvm.mlir.constant(1 : i32) : i32
  %n = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %dot = llvm.alloca %one x !llvm.struct<(f64, f64)> : (i64) -> !llvm.ptr
  llvm.store %count, %n : i32, !llvm.ptr
  llvm.call @zdotu_(%dot, %n, %x, %n, %y, %n) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  %r = llvm.load %dot : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: !llvm.ptr, %dx: !llvm.ptr, %y: !llvm.ptr, %dy: !llvm.ptr, %unused: !llvm.ptr, %dunused: !llvm.ptr) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy, %unused, %dunused) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %dr0 : f64
}
