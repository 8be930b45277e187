// An unknown function may read a visible global that has a shadow, though no op names it.
llvm.mlir.global external @g(0.0 : f64) {enzyme_shadow = @dg} : f64
llvm.mlir.global external @dg(0.0 : f64) : f64
llvm.func @get() -> f64
// expect: args = const ; rets = active
func.func @unnamed(%x: f64) -> f64 {
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_unnamed(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @unnamed(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
