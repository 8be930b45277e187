// The gradient of this distance is NaN at the origin. The root of the constant %scale is harmless.
//
// expect: args = active, active, const ; rets = activenoneed
// expect-warning: singular-derivative
func.func private @distance(%x: f64, %y: f64, %scale: f64) -> f64 {
  %xx = arith.mulf %x, %x : f64
  %yy = arith.mulf %y, %y : f64
  %square = arith.addf %xx, %yy : f64
  %length = math.sqrt %square : f64
  %unit = math.sqrt %scale : f64
  %distance = arith.mulf %length, %unit : f64
  return %distance : f64
}

func.func @direction(%x: f64, %y: f64, %scale: f64, %seed: f64) -> (f64, f64) {
  %dx, %dy = enzyme.autodiff @distance(%x, %y, %scale, %seed) <{
    activity = [#enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_const>],
    ret_activity = [#enzyme.activity<enzyme_activenoneed>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dx, %dy : f64, f64
}
