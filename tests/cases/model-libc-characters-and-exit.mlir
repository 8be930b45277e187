// Classifying a character and registering an exit handler move nothing into the cell that is
// returned.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @isdigit(i32) -> i32
llvm.func @__ctype_b_loc() -> !llvm.ptr
llvm.func @__cxa_atexit(!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @atexit(!llvm.ptr) -> i32

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %a = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  %c = llvm.load %b : !llvm.ptr -> i32
  %digit = llvm.call @isdigit(%c) : (i32) -> i32
  %table = llvm.call @__ctype_b_loc() : () -> !llvm.ptr
  %s0 = llvm.call @__cxa_atexit(%null, %a, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %s1 = llvm.call @atexit(%null) : (!llvm.ptr) -> i32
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
