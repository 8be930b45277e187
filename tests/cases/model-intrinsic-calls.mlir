// An intrinsic that is called by name behaves like its op, whatever types it is overloaded on.
// expect: args = dup, const ; rets = dup
// expect-no-warning
func.func private @f(%x: f64, %y: f64) -> f64 {
  %a = llvm.call_intrinsic "llvm.canonicalize.f64"(%x) : (f64) -> f64
  %b = llvm.call_intrinsic "llvm.sin.f64"(%a) : (f64) -> f64
  %c = llvm.call_intrinsic "llvm.floor.f64"(%y) : (f64) -> f64
  %r = llvm.fmul %b, %c : f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
