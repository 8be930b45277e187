// Sites within differentiated functions. Each inner site comes before the site around it.
func.func @scale(%p: memref<f64>, %k: f64, %unused: f64) {
  %v = memref.load %p[] : memref<f64>
  %s = llvm.fmul %v, %k : f64
  memref.store %s, %p[] : memref<f64>
  func.return
}

// The shadow that the inner site leaves depends on its old value, and on the const factor.
// expect: args = dup, const, const ; rets =
// expect: args = active, active, const ; rets = active
func.func @shadow_write(%old: f64, %k: f64, %unused: f64) -> f64 {
  %p = memref.alloca() : memref<f64>
  %dp = memref.alloca() : memref<f64>
  memref.store %old, %dp[] : memref<f64>
  enzyme.fwddiff @scale(%p, %dp, %k, %unused) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[]} : (memref<f64>, memref<f64>, f64, f64) -> ()
  %r = memref.load %dp[] : memref<f64>
  func.return %r : f64
}
func.func @d_shadow_write(%old: f64, %k: f64, %unused: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @shadow_write(%old, %k, %unused, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// A gradient depends on the seed, and on what a region site captures.
// expect: args = active ; rets = activenoneed
// expect: args = active, active, const ; rets = active
func.func @region(%k: f64, %seed: f64, %unused: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %r = enzyme.autodiff_region(%one, %seed) {
  ^body(%a: f64):
    %s = arith.mulf %a, %k : f64
    enzyme.yield %s : f64
  } attributes {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_activenoneed>]} : (f64, f64) -> f64
  return %r : f64
}
func.func @d_region(%k: f64, %s: f64, %u: f64, %seed: f64) {
  %r:4 = enzyme.autodiff @region(%k, %s, %u, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// The tangent of a returned argument is the shadow that was given.
func.func @same(%p: memref<f64>) -> memref<f64> {
  func.return %p : memref<f64>
}
// expect: args = dup ; rets = dupnoneed
// expect: args = active ; rets = active
func.func @given_shadow(%x: f64) -> f64 {
  %p = memref.alloca() : memref<f64>
  %dp = memref.alloca() : memref<f64>
  %q = enzyme.fwddiff @same(%p, %dp) {activity=[#enzyme<activity enzyme_dup>], ret_activity=[#enzyme<activity enzyme_dupnoneed>]} : (memref<f64>, memref<f64>) -> memref<f64>
  memref.store %x, %q[] : memref<f64>
  %r = memref.load %dp[] : memref<f64>
  func.return %r : f64
}
func.func @d_given_shadow(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @given_shadow(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// The tangent of fresh memory is fresh memory.
func.func @boxed(%v: f64) -> memref<f64> {
  %m = memref.alloc() : memref<f64>
  memref.store %v, %m[] : memref<f64>
  func.return %m : memref<f64>
}
// expect: args = dup ; rets = dupnoneed
// expect: args = active ; rets = active
func.func @fresh_shadow(%dx: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %q = enzyme.fwddiff @boxed(%zero, %dx) {activity=[#enzyme<activity enzyme_dup>], ret_activity=[#enzyme<activity enzyme_dupnoneed>]} : (f64, f64) -> memref<f64>
  %r = memref.load %q[] : memref<f64>
  func.return %r : f64
}
func.func @d_fresh_shadow(%dx: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @fresh_shadow(%dx, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// With no body to look at, a shadow may depend on any argument.
func.func private @external(memref<f64>, f64)
// expect: args = dup, const ; rets =
// expect: args = active ; rets = active
func.func @no_body(%k: f64) -> f64 {
  %p = memref.alloca() : memref<f64>
  %dp = memref.alloca() : memref<f64>
  enzyme.fwddiff @external(%p, %dp, %k) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity=[]} : (memref<f64>, memref<f64>, f64) -> ()
  %r = memref.load %dp[] : memref<f64>
  func.return %r : f64
}
func.func @d_no_body(%k: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @no_body(%k, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// Demoting an inner result drops its seed, which frees an argument of the outer site.
func.func @half_constant(%v: f64) -> (f64, f64) {
  %zero = arith.constant 0.0 : f64
  func.return %v, %zero : f64, f64
}
// expect: args = active ; rets = active, const
// expect: args = active, const ; rets = active
func.func @second_round(%x: f64, %s: f64) -> f64 {
  %r:3 = enzyme.autodiff @half_constant(%x, %x, %s) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  func.return %r#2 : f64
}
func.func @d_second_round(%x: f64, %s: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @second_round(%x, %s, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}
