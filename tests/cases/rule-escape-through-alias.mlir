// A dup pointer is left in const memory, and may come back through an alias of that memory.
// expect: args = dup, const, const ; rets =
func.func @written(%p: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  llvm.store %p, %a : !llvm.ptr, !llvm.ptr
  %q = llvm.load %b : !llvm.ptr -> !llvm.ptr
  llvm.store %zero, %q : f64, !llvm.ptr
  func.return
}
func.func @d_written(%p: !llvm.ptr, %dp: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) {
  enzyme.autodiff @written(%p, %dp, %a, %b) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[]} : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  return
}
// expect: args = dup, const, const ; rets = active
func.func @read(%p: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) -> f64 {
  llvm.store %p, %a : !llvm.ptr, !llvm.ptr
  %q = llvm.load %b : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_read(%p: !llvm.ptr, %dp: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr, %seed0: f64) {
  %r = enzyme.autodiff @read(%p, %dp, %a, %b, %seed0) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, f64) -> (f64)
  return
}

// So may a local buffer.
// expect: args = active, const, const ; rets = active
func.func @local(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr) -> f64 {
  %c1 = arith.constant 1 : i64
  %m = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %m, %a : !llvm.ptr, !llvm.ptr
  %q = llvm.load %b : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %m : f64, !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_local(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr, %seed0: f64) {
  %r:2 = enzyme.autodiff @local(%x, %a, %b, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, !llvm.ptr, f64) -> (f64, f64)
  return
}

// What an unknown function was handed may be what another argument points to.
llvm.func @keep(!llvm.ptr, f64)
// expect: args = active, const, const ; rets = active
func.func @handed_over(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr) -> f64 {
  llvm.call @keep(%a, %x) : (!llvm.ptr, f64) -> ()
  %r = llvm.load %b : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_handed_over(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr, %seed0: f64) {
  %r:2 = enzyme.autodiff @handed_over(%x, %a, %b, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, !llvm.ptr, f64) -> (f64, f64)
  return
}
