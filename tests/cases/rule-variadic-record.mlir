// A record that is passed by value lies among the extra arguments itself, not as a pointer.
llvm.func @first_field(%n: i64, ...) -> f64 {
  %c4 = arith.constant 4 : i64
  %list = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %at1 = llvm.getelementptr %list[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %area = llvm.load %at1 : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %area : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @by_value(%x: f64) -> f64 {
  %c4 = arith.constant 4 : i64
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  %r = llvm.call @first_field(%c1, %a) vararg(!llvm.func<f64 (i64, ...)>) : (i64, !llvm.ptr {llvm.byval = !llvm.array<4 x f64>}) -> f64
  func.return %r : f64
}
func.func @d_by_value(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @by_value(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
