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

// Two calls down, two parameters are the same memory if the site's caller makes them so.
llvm.func @inner(%p: !llvm.ptr, %q: !llvm.ptr, %v: f64) -> f64 {
  llvm.store %v, %p : f64, !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  llvm.return %r : f64
}
llvm.func @outer(%p: !llvm.ptr, %q: !llvm.ptr, %v: f64) -> f64 {
  %r = llvm.call @inner(%p, %q, %v) : (!llvm.ptr, !llvm.ptr, f64) -> f64
  llvm.return %r : f64
}
// expect: args = active, const, const ; rets = active
func.func @caller_aliases(%x: f64, %p: !llvm.ptr, %q: !llvm.ptr) -> f64 {
  %r = llvm.call @outer(%p, %q, %x) : (!llvm.ptr, !llvm.ptr, f64) -> f64
  func.return %r : f64
}
func.func @d_caller_aliases(%x: f64, %p: !llvm.ptr, %q: !llvm.ptr, %seed0: f64) {
  %r:2 = enzyme.autodiff @caller_aliases(%x, %p, %q, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, !llvm.ptr, f64) -> (f64, f64)
  return
}

// A method table that is left in const memory may come back through an alias.
llvm.mlir.global internal @cell(0.0 : f64) : f64
llvm.mlir.global internal constant @methods() : !llvm.ptr {
  %f = llvm.mlir.addressof @save : !llvm.ptr
  llvm.return %f : !llvm.ptr
}
llvm.func @save(%v: f64) {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %v, %g : f64, !llvm.ptr
  llvm.return
}
// expect: args = active, const, const ; rets = active
func.func @method_table(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr) -> f64 {
  %t = llvm.mlir.addressof @methods : !llvm.ptr
  llvm.store %t, %a : !llvm.ptr, !llvm.ptr
  %u = llvm.load %b : !llvm.ptr -> !llvm.ptr
  %f = llvm.load %u : !llvm.ptr -> !llvm.ptr
  llvm.call %f(%x) : !llvm.ptr, (f64) -> ()
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_method_table(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr, %seed0: f64) {
  %r:2 = enzyme.autodiff @method_table(%x, %a, %b, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, !llvm.ptr, f64) -> (f64, f64)
  return
}

// A dup pointer reaches an unknown function that way.
// expect: args = dup, const, const ; rets =
func.func @unknown_alias(%p: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  llvm.store %p, %a : !llvm.ptr, !llvm.ptr
  llvm.call @keep(%b, %zero) : (!llvm.ptr, f64) -> ()
  func.return
}
func.func @d_unknown_alias(%p: !llvm.ptr, %dp: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) {
  enzyme.autodiff @unknown_alias(%p, %dp, %a, %b) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[]} : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  return
}

// It is read through, after the memory that held it is cleared.
// expect: args = dup, const, const ; rets = active
func.func @cleared(%p: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) -> f64 {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.store %p, %a : !llvm.ptr, !llvm.ptr
  %q = llvm.load %b : !llvm.ptr -> !llvm.ptr
  llvm.store %null, %a : !llvm.ptr, !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_cleared(%p: !llvm.ptr, %dp: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr, %seed0: f64) {
  %r = enzyme.autodiff @cleared(%p, %dp, %a, %b, %seed0) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, f64) -> (f64)
  return
}

// A method table is put in a local buffer by way of an alias, and is called from there.
// expect: args = active, const, const ; rets = active
func.func @table_in_local(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr) -> f64 {
  %c1 = arith.constant 1 : i64
  %m = llvm.alloca %c1 x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %m, %a : !llvm.ptr, !llvm.ptr
  %q = llvm.load %b : !llvm.ptr -> !llvm.ptr
  %t = llvm.mlir.addressof @methods : !llvm.ptr
  llvm.store %t, %q : !llvm.ptr, !llvm.ptr
  %u = llvm.load %m : !llvm.ptr -> !llvm.ptr
  %f = llvm.load %u : !llvm.ptr -> !llvm.ptr
  llvm.call %f(%x) : !llvm.ptr, (f64) -> ()
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_table_in_local(%x: f64, %a: !llvm.ptr, %b: !llvm.ptr, %seed: f64) {
  %r:2 = enzyme.autodiff @table_in_local(%x, %a, %b, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, !llvm.ptr, f64) -> (f64, f64)
  return
}
