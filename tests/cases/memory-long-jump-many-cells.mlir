// After the long jump, the load sees what was stored through %work, which %in may point into.
// That holds even though so many cells are written that they are pooled.
// expect: args = dup, const, const ; rets = dup
llvm.func @setjmp(!llvm.ptr) -> i32
llvm.func @longjmp(!llvm.ptr, i32)

llvm.func internal @f(%x: f64, %in: !llvm.ptr, %work: !llvm.ptr) -> f64 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %state = llvm.alloca %one x !llvm.array<32 x i64> : (i32) -> !llvm.ptr
  %code = llvm.call @setjmp(%state) : (!llvm.ptr) -> i32
  %first = llvm.icmp "eq" %code, %zero : i32
  llvm.cond_br %first, ^fill, ^done
^fill:
  %at1 = llvm.getelementptr %work[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at1 : f64, !llvm.ptr
  %at2 = llvm.getelementptr %work[2] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at2 : f64, !llvm.ptr
  %at3 = llvm.getelementptr %work[3] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at3 : f64, !llvm.ptr
  %at4 = llvm.getelementptr %work[4] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at4 : f64, !llvm.ptr
  %at5 = llvm.getelementptr %work[5] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at5 : f64, !llvm.ptr
  %at6 = llvm.getelementptr %work[6] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at6 : f64, !llvm.ptr
  %at7 = llvm.getelementptr %work[7] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at7 : f64, !llvm.ptr
  %at8 = llvm.getelementptr %work[8] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at8 : f64, !llvm.ptr
  %at9 = llvm.getelementptr %work[9] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at9 : f64, !llvm.ptr
  %at10 = llvm.getelementptr %work[10] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at10 : f64, !llvm.ptr
  %at11 = llvm.getelementptr %work[11] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at11 : f64, !llvm.ptr
  %at12 = llvm.getelementptr %work[12] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at12 : f64, !llvm.ptr
  %at13 = llvm.getelementptr %work[13] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at13 : f64, !llvm.ptr
  %at14 = llvm.getelementptr %work[14] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at14 : f64, !llvm.ptr
  %at15 = llvm.getelementptr %work[15] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at15 : f64, !llvm.ptr
  %at16 = llvm.getelementptr %work[16] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at16 : f64, !llvm.ptr
  %at17 = llvm.getelementptr %work[17] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %at17 : f64, !llvm.ptr
  llvm.call @longjmp(%state, %one) : (!llvm.ptr, i32) -> ()
  llvm.unreachable
^done:
  %r = llvm.load %in : !llvm.ptr -> f64
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64, %in: !llvm.ptr, %work: !llvm.ptr) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx, %in, %work) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_const>, #enzyme.activity<enzyme_const>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %r, %dr : f64, f64
}
