// sincos writes a derivative through its pointers. The whole part that modf writes has none.
// expect: args = dup, const ; rets = dup, const
// expect-no-warning
llvm.func @sincos(f64, !llvm.ptr, !llvm.ptr)
llvm.func @modf(f64, !llvm.ptr) -> f64

func.func private @f(%x: f64, %y: f64) -> (f64, f64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %sin = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %cos = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %whole = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  llvm.call @sincos(%x, %sin, %cos) : (f64, !llvm.ptr, !llvm.ptr) -> ()
  %fraction = llvm.call @modf(%y, %whole) : (f64, !llvm.ptr) -> f64
  %a = llvm.load %cos : !llvm.ptr -> f64
  %b = llvm.load %whole : !llvm.ptr -> f64
  return %a, %b : f64, f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> (f64, f64) {
  %r0, %dr0, %r1, %dr1 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return %dr0, %r1 : f64, f64
}
