// What a call does to its caller's memory.
// expect-no-warning
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @clear(%p: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  llvm.store %zero, %p : f64, !llvm.ptr
  llvm.return
}
llvm.func @clear_if(%p: !llvm.ptr, %t: i1) {
  scf.if %t {
    llvm.call @clear(%p) : (!llvm.ptr) -> ()
  }
  llvm.return
}
llvm.func @clear_through(%p: !llvm.ptr) {
  llvm.call @clear(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @clear_if_through(%p: !llvm.ptr, %t: i1) {
  llvm.call @clear_if(%p, %t) : (!llvm.ptr, i1) -> ()
  llvm.return
}

// A callee overwrites if it does so on every path, at any depth.
// expect: args = const, active, const ; rets = active
func.func @overwrites(%x: f64, %y: f64, %t: i1) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  llvm.call @clear_through(%a) : (!llvm.ptr) -> ()
  llvm.call @clear_if_through(%b, %t) : (!llvm.ptr, i1) -> ()
  %s = llvm.load %a : !llvm.ptr -> f64
  %u = llvm.load %b : !llvm.ptr -> f64
  %r = llvm.fadd %s, %u : f64
  func.return %r : f64
}
func.func @d_overwrites(%x: f64, %y: f64, %t: i1, %seed0: f64) {
  %r:3 = enzyme.autodiff @overwrites(%x, %y, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, i1, f64) -> (f64, f64, f64)
  return
}

// What the caller's memory held on entry is read only if it is not overwritten first.
llvm.func @clear_and_read(%p: !llvm.ptr) -> f64 {
  llvm.call @clear(%p) : (!llvm.ptr) -> ()
  %r = llvm.load %p : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = const, active ; rets = active
func.func @entry_value(%x: f64, %y: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  %v = llvm.call @clear_and_read(%a) : (!llvm.ptr) -> f64
  %r = llvm.fadd %v, %y : f64
  func.return %r : f64
}
func.func @d_entry_value(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @entry_value(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A callee that writes an element that is not known overwrites none.
llvm.func @clear_some(%p: !llvm.ptr, %q: !llvm.ptr, %t: i1) {
  %zero = arith.constant 0.0 : f64
  %e = llvm.select %t, %p, %q : i1, !llvm.ptr
  llvm.store %zero, %e : f64, !llvm.ptr
  llvm.return
}
// expect: args = active, const ; rets = active
func.func @may_overwrite(%x: f64, %t: i1) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.call @clear_some(%a, %b, %t) : (!llvm.ptr, !llvm.ptr, i1) -> ()
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_may_overwrite(%x: f64, %t: i1, %seed0: f64) {
  %r:2 = enzyme.autodiff @may_overwrite(%x, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, i1, f64) -> (f64, f64)
  return
}

// Two parameters are the same memory.
llvm.func @write_then_read(%p: !llvm.ptr, %q: !llvm.ptr, %v: f64) -> f64 {
  llvm.store %v, %p : f64, !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @same_memory(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %r = llvm.call @write_then_read(%a, %a, %x) : (!llvm.ptr, !llvm.ptr, f64) -> f64
  func.return %r : f64
}
func.func @d_same_memory(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @same_memory(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// Each call of an allocation wrapper gives memory of its own, which can be overwritten.
llvm.func @make() -> !llvm.ptr {
  %c8 = arith.constant 8 : i64
  %p = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.func @make_through() -> !llvm.ptr {
  %p = llvm.call @make() : () -> !llvm.ptr
  llvm.return %p : !llvm.ptr
}
// expect: args = const, const, active ; rets = active
func.func @wrappers(%x: f64, %y: f64, %z: f64) -> f64 {
  %a = llvm.call @make_through() : () -> !llvm.ptr
  %b = llvm.call @make_through() : () -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %z, %a : f64, !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_wrappers(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @wrappers(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// The third and fourth nodes of a list are told apart by nothing, so a store to one leaves the
// other.
llvm.func @make_list(%t: i1) -> !llvm.ptr {
  %c16 = arith.constant 16 : i64
  %p = llvm.call @malloc(%c16) : (i64) -> !llvm.ptr
  scf.if %t {
    %next = llvm.call @make_list(%t) : (i1) -> !llvm.ptr
    %at1 = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.store %next, %at1 : !llvm.ptr, !llvm.ptr
  }
  llvm.return %p : !llvm.ptr
}
// expect: args = active, const ; rets = active
func.func @deep_nodes(%x: f64, %t: i1) -> f64 {
  %zero = arith.constant 0.0 : f64
  %a = llvm.call @make_list(%t) : (i1) -> !llvm.ptr
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %b = llvm.load %at1 : !llvm.ptr -> !llvm.ptr
  %at2 = llvm.getelementptr %b[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %e = llvm.load %at2 : !llvm.ptr -> !llvm.ptr
  %at3 = llvm.getelementptr %e[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %f = llvm.load %at3 : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %e : f64, !llvm.ptr
  llvm.store %zero, %f : f64, !llvm.ptr
  %r = llvm.load %e : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_deep_nodes(%x: f64, %t: i1, %seed0: f64) {
  %r:2 = enzyme.autodiff @deep_nodes(%x, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, i1, f64) -> (f64, f64)
  return
}

// A callee fills a fresh record, and leaves it in its caller's variable.
llvm.func @make_into(%slot: !llvm.ptr, %v: f64) {
  %c8 = arith.constant 8 : i64
  %p = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.store %p, %slot : !llvm.ptr, !llvm.ptr
  llvm.return
}
// expect: args = active ; rets = active
func.func @out_parameter(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.call @make_into(%slot, %x) : (!llvm.ptr, f64) -> ()
  %p = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_out_parameter(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @out_parameter(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A callee returns fresh memory that points to more.
llvm.func @make_nested(%v: f64) -> !llvm.ptr {
  %c8 = arith.constant 8 : i64
  %p = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %q = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  llvm.store %v, %q : f64, !llvm.ptr
  llvm.store %q, %p : !llvm.ptr, !llvm.ptr
  llvm.return %p : !llvm.ptr
}
// expect: args = active ; rets = active
func.func @nested_result(%x: f64) -> f64 {
  %p = llvm.call @make_nested(%x) : (f64) -> !llvm.ptr
  %q = llvm.load %p : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_nested_result(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @nested_result(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// Fresh memory that a callee stores through one parameter comes back through the other.
llvm.func @round_trip(%p: !llvm.ptr, %q: !llvm.ptr, %v: f64) -> f64 {
  %c8 = arith.constant 8 : i64
  %a = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  llvm.store %a, %p : !llvm.ptr, !llvm.ptr
  %b = llvm.load %q : !llvm.ptr -> !llvm.ptr
  llvm.store %v, %b : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @comes_back(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %r = llvm.call @round_trip(%slot, %slot, %x) : (!llvm.ptr, !llvm.ptr, f64) -> f64
  func.return %r : f64
}
func.func @d_comes_back(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @comes_back(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// Extra arguments are read from a va_list, pointers too.
llvm.func @store_second(%n: i64, ...) {
  %c4 = arith.constant 4 : i64
  %list = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  %copy = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.intr.vacopy %list to %copy : !llvm.ptr, !llvm.ptr
  %p = llvm.va_arg %copy : (!llvm.ptr) -> !llvm.ptr
  %v = llvm.va_arg %copy : (!llvm.ptr) -> f64
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return
}
// expect: args = active, const ; rets = active
func.func @variadic(%x: f64, %y: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %n = llvm.bitcast %y : f64 to i64
  llvm.call @store_second(%n, %a, %x) vararg(!llvm.func<void (i64, ...)>) : (i64, !llvm.ptr, f64) -> ()
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_variadic(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @variadic(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A byval parameter is the callee's own copy.
llvm.func @scribble(%p: !llvm.ptr {llvm.byval = f64}, %v: f64) {
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.return
}
// expect: args = active, const ; rets = active
func.func @by_value(%x: f64, %y: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.call @scribble(%a, %y) : (!llvm.ptr, f64) -> ()
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_by_value(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @by_value(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A noalias parameter is no other parameter.
// expect: args = active, dup, const ; rets = const
func.func @restricted(%x: f64, %p: !llvm.ptr {llvm.noalias}, %q: !llvm.ptr) -> f64 {
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_restricted(%x: f64, %p: !llvm.ptr, %dp: !llvm.ptr, %q: !llvm.ptr, %seed0: f64) {
  %r:2 = enzyme.autodiff @restricted(%x, %p, %dp, %q, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, !llvm.ptr, !llvm.ptr, f64) -> (f64, f64)
  return
}

// But a noalias pointer that is stored may be loaded again, through an alias.
llvm.func @stash(%p: !llvm.ptr {llvm.noalias}, %a: !llvm.ptr, %b: !llvm.ptr, %v: f64) -> f64 {
  llvm.store %p, %a : !llvm.ptr, !llvm.ptr
  %q = llvm.load %b : !llvm.ptr -> !llvm.ptr
  llvm.store %v, %q : f64, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @restricted_comes_back(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %r = llvm.call @stash(%a, %slot, %slot, %x) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, f64) -> f64
  func.return %r : f64
}
func.func @d_restricted_comes_back(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @restricted_comes_back(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
