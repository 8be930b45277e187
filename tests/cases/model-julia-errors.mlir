// Julia's allocators give fresh objects, and the errors that y is handed to reach no result.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @ijl_gc_pool_alloc_instrumented(!llvm.ptr, i32, i32, !llvm.ptr) -> !llvm.ptr
llvm.func @ijl_gc_queue_multiroot(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @ijl_box_float64(f64) -> !llvm.ptr
llvm.func @ijl_box_int16(i16) -> !llvm.ptr
llvm.func @j_sin_domain_error_12(f64)
llvm.func @j_throwdm_13(!llvm.ptr, !llvm.ptr)
llvm.func @j__throw_argerror_14(!llvm.ptr)
llvm.func @ijl_type_error_rt(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %n = llvm.mlir.constant(16 : i32) : i32
  %a = llvm.call @ijl_gc_pool_alloc_instrumented(%null, %n, %n, %null) : (!llvm.ptr, i32, i32, !llvm.ptr) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.call @ijl_gc_queue_multiroot(%a, %null, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  %box = llvm.call @ijl_box_float64(%y) : (f64) -> !llvm.ptr
  %low = llvm.load %box : !llvm.ptr -> i16
  %small = llvm.call @ijl_box_int16(%low) : (i16) -> !llvm.ptr
  %kind = llvm.fptosi %y : f64 to i32
  llvm.switch %kind : i32, ^read [1: ^domain, 2: ^shape, 3: ^argument, 4: ^type]
^domain:
  llvm.call @j_sin_domain_error_12(%y) : (f64) -> ()
  llvm.unreachable
^shape:
  llvm.call @j_throwdm_13(%box, %box) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.unreachable
^argument:
  llvm.call @j__throw_argerror_14(%box) : (!llvm.ptr) -> ()
  llvm.unreachable
^type:
  llvm.call @ijl_type_error_rt(%null, %null, %null, %small) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.unreachable
^read:
  %r = llvm.load %a : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
