// The site's caller passes a function that writes an internal global.
llvm.mlir.global internal @cell(0.0 : f64) : f64
llvm.func @save(%v: f64) {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %v, %g : f64, !llvm.ptr
  llvm.return
}
llvm.func @address() -> !llvm.ptr {
  %f = llvm.mlir.addressof @save : !llvm.ptr
  llvm.return %f : !llvm.ptr
}
// expect: args = const, active ; rets = active
func.func @given(%f: !llvm.ptr, %x: f64) -> f64 {
  llvm.call %f(%x) : !llvm.ptr, (f64) -> ()
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_given(%f: !llvm.ptr, %x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @given(%f, %x, %seed0) {activity=[#enzyme<activity enzyme_const>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (!llvm.ptr, f64, f64) -> (f64, f64)
  return
}
