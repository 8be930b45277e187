// The energy of a spring. Its stiffness comes from a library, which looks it up in a table by
// temperature: a step function, whose derivative is zero.
//
// expect: args = active, active, const ; rets = activenoneed
// expect-no-warning
func.func private @stiffness_at(f64) -> f64

func.func private @energy(%x: f64, %y: f64, %temperature: f64) -> f64 {
  %k = func.call @stiffness_at(%temperature) : (f64) -> f64
  %xx = arith.mulf %x, %x : f64
  %yy = arith.mulf %y, %y : f64
  %square = arith.addf %xx, %yy : f64
  %energy = arith.mulf %k, %square : f64
  return %energy : f64
}

func.func @forces(%x: f64, %y: f64, %temperature: f64, %seed: f64) -> (f64, f64) {
  %dx, %dy, %dt = enzyme.autodiff @energy(%x, %y, %temperature, %seed) <{
    activity = [#enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_active>],
    ret_activity = [#enzyme.activity<enzyme_activenoneed>]
  }> : (f64, f64, f64, f64) -> (f64, f64, f64)
  return %dx, %dy : f64, f64
}
