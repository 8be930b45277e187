// A function has more ways of being marked than it has slots. Each site gets its own verdict.
// expect: args = active ; rets = active
// expect: args = const ; rets = const
// expect: args = const ; rets = const
// expect: args = active ; rets = activenoneed
func.func @square(%x: f64) -> f64 {
  %r = llvm.fmul %x, %x : f64
  func.return %r : f64
}
func.func @main(%x: f64, %seed: f64) {
  %r0:2 = enzyme.autodiff @square(%x, %seed) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  %r1 = enzyme.autodiff @square(%x, %seed) {activity=[#enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64)
  %r2:2 = enzyme.autodiff @square(%x) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_const>]} : (f64) -> (f64, f64)
  %r3 = enzyme.autodiff @square(%x, %seed) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_activenoneed>]} : (f64, f64) -> (f64)
  return
}
