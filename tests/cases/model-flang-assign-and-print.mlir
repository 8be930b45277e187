// An assignment to an allocatable copies the elements. The other array is only printed.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_FortranAAssign(!llvm.ptr, !llvm.ptr, !llvm.ptr, i32)
llvm.func @_FortranAioBeginExternalListOutput(i32, !llvm.ptr, i32) -> !llvm.ptr
llvm.func @_FortranAioOutputDescriptor(!llvm.ptr, !llvm.ptr) -> i1
llvm.func @_FortranAioEndIoStatement(!llvm.ptr) -> i32

func.func private @f(%from: !llvm.ptr, %printed: !llvm.ptr) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %line = llvm.mlir.constant(0 : i32) : i32
  %unit = llvm.mlir.constant(6 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %to = llvm.alloca %one x !llvm.array<9 x i64> : (i64) -> !llvm.ptr
  llvm.store %null, %to : !llvm.ptr, !llvm.ptr
  llvm.call @_FortranAAssign(%to, %from, %null, %line) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32) -> ()
  %cookie = llvm.call @_FortranAioBeginExternalListOutput(%unit, %null, %line) : (i32, !llvm.ptr, i32) -> !llvm.ptr
  %ok = llvm.call @_FortranAioOutputDescriptor(%cookie, %printed) : (!llvm.ptr, !llvm.ptr) -> i1
  %status = llvm.call @_FortranAioEndIoStatement(%cookie) : (!llvm.ptr) -> i32
  %elements = llvm.load %to : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %elements : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%from: !llvm.ptr, %dfrom: !llvm.ptr, %printed: !llvm.ptr, %dprinted: !llvm.ptr) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%from, %dfrom, %printed, %dprinted) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %dr0 : f64
}
