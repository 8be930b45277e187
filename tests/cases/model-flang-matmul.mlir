// MATMUL allocates the elements of its result, and fills them from both factors. SIZE reads no
// element.
// expect: args = dup, dup, const ; rets = dup
// expect-no-warning
llvm.func @_FortranAMatmulReal8Real8(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32)
llvm.func @_FortranASize(!llvm.ptr, !llvm.ptr, i32) -> i64

func.func private @f(%a: !llvm.ptr, %b: !llvm.ptr, %measured: !llvm.ptr) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %line = llvm.mlir.constant(0 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %result = llvm.alloca %one x !llvm.array<9 x i64> : (i64) -> !llvm.ptr
  llvm.store %null, %result : !llvm.ptr, !llvm.ptr
  llvm.call @_FortranAMatmulReal8Real8(%result, %a, %b, %null, %line) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32) -> ()
  %size = llvm.call @_FortranASize(%measured, %null, %line) : (!llvm.ptr, !llvm.ptr, i32) -> i64
  %elements = llvm.load %result : !llvm.ptr -> !llvm.ptr
  %element = llvm.getelementptr %elements[%size] : (!llvm.ptr, i64) -> !llvm.ptr, f64
  %r = llvm.load %element : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%a: !llvm.ptr, %da: !llvm.ptr, %b: !llvm.ptr, %db: !llvm.ptr, %measured: !llvm.ptr, %dmeasured: !llvm.ptr) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%a, %da, %b, %db, %measured, %dmeasured) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %dr0 : f64
}
