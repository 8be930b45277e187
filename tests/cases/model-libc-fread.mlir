// fread overwrites the buffer with data that has no derivative, so the buffer keeps its shadow. The
// buffer that fwrite prints needs none.
// expect: args = dup, const, dup ; rets = dup
// expect-no-warning
llvm.func @fopen(!llvm.ptr, !llvm.ptr) -> !llvm.ptr
llvm.func @fread(!llvm.ptr, i64, i64, !llvm.ptr) -> i64
llvm.func @fwrite(!llvm.ptr, i64, i64, !llvm.ptr) -> i64

func.func private @f(%filled: !llvm.ptr, %printed: !llvm.ptr, %x: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %text = llvm.alloca %one x !llvm.array<8 x i8> : (i64) -> !llvm.ptr
  %file = llvm.call @fopen(%text, %text) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %written = llvm.call @fwrite(%printed, %size, %one, %file) : (!llvm.ptr, i64, i64, !llvm.ptr) -> i64
  %read = llvm.call @fread(%filled, %size, %one, %file) : (!llvm.ptr, i64, i64, !llvm.ptr) -> i64
  return %x : f64
}

func.func @df(%filled: !llvm.ptr, %dfilled: !llvm.ptr, %printed: !llvm.ptr, %dprinted: !llvm.ptr, %x: f64, %dx: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%filled, %dfilled, %printed, %dprinted, %x, %dx) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
