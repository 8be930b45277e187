// An inner site writes the shadow of a global.
llvm.mlir.global internal @g(0.0 : f64) {enzyme_shadow = @dg} : f64
llvm.mlir.global internal @dg(0.0 : f64) : f64
func.func @save(%v: f64) {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  llvm.store %v, %g : f64, !llvm.ptr
  func.return
}
// expect: args = dup ; rets =
// expect: args = active ; rets = active
func.func @reads_shadow(%dx: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  enzyme.fwddiff @save(%zero, %dx) {activity=[#enzyme<activity enzyme_dup>], ret_activity=[]} : (f64, f64) -> ()
  %dg = llvm.mlir.addressof @dg : !llvm.ptr
  %r = llvm.load %dg : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_reads_shadow(%dx: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @reads_shadow(%dx, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
