// A callback takes x from a private global, which the unknown function itself cannot reach.
llvm.mlir.global internal @in(0.0 : f64) : f64
llvm.mlir.global internal @out(0.0 : f64) : f64
llvm.func @visit(!llvm.ptr, !llvm.ptr)
llvm.func @run(!llvm.ptr {llvm.nocapture, llvm.readonly})

llvm.func internal @fill(%p: !llvm.ptr) {
  %in = llvm.mlir.addressof @in : !llvm.ptr
  %v = llvm.load %in : !llvm.ptr -> f64
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.return
}
llvm.func internal @forward() {
  %in = llvm.mlir.addressof @in : !llvm.ptr
  %out = llvm.mlir.addressof @out : !llvm.ptr
  %v = llvm.load %in : !llvm.ptr -> f64
  llvm.store %v, %out : f64, !llvm.ptr
  llvm.return
}

// It writes through a pointer that the unknown function hands on.
// expect: args = active ; rets = active
func.func private @through_pointer(%x: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %buffer = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %in = llvm.mlir.addressof @in : !llvm.ptr
  %fill = llvm.mlir.addressof @fill : !llvm.ptr
  llvm.store %x, %in : f64, !llvm.ptr
  llvm.call @visit(%fill, %buffer) : (!llvm.ptr, !llvm.ptr) -> ()
  %r = llvm.load %buffer : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_through_pointer(%x: f64, %seed: f64) {
  %r:2 = enzyme.autodiff @through_pointer(%x, %seed) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// It is called even if its address is neither kept nor written through.
// expect: args = active ; rets = active
func.func private @lent(%x: f64) -> f64 {
  %in = llvm.mlir.addressof @in : !llvm.ptr
  %out = llvm.mlir.addressof @out : !llvm.ptr
  %forward = llvm.mlir.addressof @forward : !llvm.ptr
  llvm.store %x, %in : f64, !llvm.ptr
  llvm.call @run(%forward) : (!llvm.ptr) -> ()
  %r = llvm.load %out : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_lent(%x: f64, %seed: f64) {
  %r:2 = enzyme.autodiff @lent(%x, %seed) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// What it returns may be what the unknown function returns.
llvm.func @evaluate(!llvm.ptr) -> f64
llvm.func internal @fetch() -> f64 {
  %in = llvm.mlir.addressof @in : !llvm.ptr
  %v = llvm.load %in : !llvm.ptr -> f64
  llvm.return %v : f64
}
// expect: args = active ; rets = active
func.func private @returned(%x: f64) -> f64 {
  %in = llvm.mlir.addressof @in : !llvm.ptr
  %fetch = llvm.mlir.addressof @fetch : !llvm.ptr
  llvm.store %x, %in : f64, !llvm.ptr
  %r = llvm.call @evaluate(%fetch) : (!llvm.ptr) -> f64
  func.return %r : f64
}
func.func @d_returned(%x: f64, %seed: f64) {
  %r:2 = enzyme.autodiff @returned(%x, %seed) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
