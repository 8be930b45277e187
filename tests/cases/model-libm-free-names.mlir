// glibc's _finite names all start with two underscores. Without them a name is the program's own,
// and may pass a derivative.
// expect: args = dup, const ; rets = dup
// expect-warning: unknown-call
llvm.func @floor_finite(f64) -> f64
llvm.func @__exp_finite(f64) -> f64

func.func private @f(%x: f64, %y: f64) -> f64 {
  %r = llvm.call @floor_finite(%x) : (f64) -> f64
  %unused = llvm.call @__exp_finite(%y) : (f64) -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
