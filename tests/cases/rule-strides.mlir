// The fields of records stay apart, whether an index or a moving pointer picks the record.
// expect-no-warning
// expect: args = active, const, const, const ; rets = active
func.func @indexed(%x: f64, %y: f64, %i: i64, %j: i64) -> f64 {
  %c64 = arith.constant 64 : i64
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<5 x f64>
  llvm.store %x, %p : f64, !llvm.ptr
  %at1 = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %at1 : f64, !llvm.ptr
  %q = llvm.getelementptr %a[%j] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<5 x f64>
  %r = llvm.load %q : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_indexed(%x: f64, %y: f64, %i: i64, %j: i64, %seed0: f64) {
  %r:3 = enzyme.autodiff @indexed(%x, %y, %i, %j, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, i64, i64, f64) -> (f64, f64, f64)
  return
}
// expect: args = active, const, const ; rets = active
func.func @walked(%x: f64, %y: f64, %n: index) -> f64 {
  %c64 = arith.constant 64 : i64
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %end = scf.for %i = %i0 to %n step %i1 iter_args(%p = %a) -> !llvm.ptr {
    llvm.store %x, %p : f64, !llvm.ptr
    %at1 = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.store %y, %at1 : f64, !llvm.ptr
    %next = llvm.getelementptr %p[56] : (!llvm.ptr) -> !llvm.ptr, i8
    scf.yield %next : !llvm.ptr
  }
  %at2 = llvm.getelementptr %a[112] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at2 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_walked(%x: f64, %y: f64, %n: index, %seed0: f64) {
  %r:3 = enzyme.autodiff @walked(%x, %y, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, index, f64) -> (f64, f64, f64)
  return
}
