// Each allocation is its own object, and the calls that the collector needs move no data.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @julia.get_pgcstack() -> !llvm.ptr
llvm.func @julia.gc_alloc_obj(!llvm.ptr, i64, !llvm.ptr) -> !llvm.ptr
llvm.func @julia.pointer_from_objref(!llvm.ptr) -> !llvm.ptr
llvm.func @julia.write_barrier(!llvm.ptr, !llvm.ptr)
llvm.func @ijl_box_float64(f64) -> !llvm.ptr

func.func private @f(%x: f64, %y: f64) -> f64 {
  %size = llvm.mlir.constant(8 : i64) : i64
  %type = llvm.mlir.zero : !llvm.ptr
  %task = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
  %holder = llvm.call @julia.gc_alloc_obj(%task, %size, %type) : (!llvm.ptr, i64, !llvm.ptr) -> !llvm.ptr
  %kept = llvm.call @ijl_box_float64(%x) : (f64) -> !llvm.ptr
  %dropped = llvm.call @ijl_box_float64(%y) : (f64) -> !llvm.ptr
  llvm.store %kept, %holder : !llvm.ptr, !llvm.ptr
  llvm.call @julia.write_barrier(%holder, %kept) : (!llvm.ptr, !llvm.ptr) -> ()
  %field = llvm.call @julia.pointer_from_objref(%holder) : (!llvm.ptr) -> !llvm.ptr
  %box = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %box : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
