// Prefixes and suffixes do not change what a math function does: x passes through two of them, y is
// rounded and z gives only a sign.
// expect: args = dup, const, const ; rets = dup
// expect-no-warning
llvm.func @__exp_finite(f64) -> f64
llvm.func @__nv_floor(f64) -> f64
llvm.func @copysign(f64, f64) -> f64

func.func private @f(%x: f64, %y: f64, %z: f64) -> f64 {
  %a = llvm.call @__exp_finite(%x) : (f64) -> f64
  %b = llvm.call @__nv_floor(%y) : (f64) -> f64
  %c = llvm.call @copysign(%a, %z) : (f64, f64) -> f64
  %r = llvm.fmul %b, %c : f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64, %z: f64, %dz: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy, %z, %dz) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
