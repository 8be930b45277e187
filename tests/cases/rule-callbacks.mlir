// Functions that unknown code calls.
llvm.func @keep(!llvm.ptr)
llvm.func @put(f64)
llvm.func @fail()
llvm.mlir.global internal @cell(0.0 : f64) : f64
llvm.mlir.global internal @other(0.0 : f64) : f64

// The library may catch what a callback throws, or jump out of it.
llvm.func @save_briefly(%v: f64) {
  %zero = arith.constant 0.0 : f64
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %v, %g : f64, !llvm.ptr
  llvm.call @fail() : () -> ()
  llvm.store %zero, %g : f64, !llvm.ptr
  llvm.return
}
// expect: args = active ; rets = active
func.func @left_halfway(%x: f64) -> f64 {
  %f = llvm.mlir.addressof @save_briefly : !llvm.ptr
  llvm.call @keep(%f) : (!llvm.ptr) -> ()
  llvm.call @put(%x) : (f64) -> ()
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_left_halfway(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @left_halfway(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// One callee registers a callback, and another runs it.
llvm.func @save(%v: f64) {
  %g = llvm.mlir.addressof @other : !llvm.ptr
  llvm.store %v, %g : f64, !llvm.ptr
  llvm.return
}
llvm.func @register() {
  %f = llvm.mlir.addressof @save : !llvm.ptr
  llvm.call @keep(%f) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @run_and_read(%v: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %g = llvm.mlir.addressof @other : !llvm.ptr
  llvm.store %zero, %g : f64, !llvm.ptr
  llvm.call @put(%v) : (f64) -> ()
  %r = llvm.load %g : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @siblings(%x: f64) -> f64 {
  llvm.call @register() : () -> ()
  %r = llvm.call @run_and_read(%x) : (f64) -> f64
  func.return %r : f64
}
func.func @d_siblings(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @siblings(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
