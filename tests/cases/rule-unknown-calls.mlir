// Functions with no body and no model share one hidden memory.
// expect-warning: unknown-call
llvm.func @put(f64)
llvm.func @get() -> f64
llvm.func @keep(!llvm.ptr)
llvm.func @fetch() -> !llvm.ptr
llvm.func @run()
llvm.mlir.global internal @cell(0.0 : f64) : f64
llvm.mlir.global internal @linked(0.0 : f64) : f64
llvm.mlir.global external @public(0.0 : f64) : f64
llvm.mlir.global external constant @elsewhere() : !llvm.ptr
llvm.mlir.global internal constant @link() : !llvm.ptr {
  %p = llvm.mlir.addressof @linked : !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// A pointer that was handed over may come back as a result.
// expect: args = active ; rets = active
func.func @comes_back(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.call @keep(%a) : (!llvm.ptr) -> ()
  %p = llvm.call @fetch() : () -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_comes_back(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @comes_back(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// It may come back in memory that was handed over.
// expect: args = active ; rets = active
func.func @comes_back_in_memory(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.call @keep(%a) : (!llvm.ptr) -> ()
  llvm.call @keep(%slot) : (!llvm.ptr) -> ()
  %p = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_comes_back_in_memory(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @comes_back_in_memory(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A callee hands it over, and what it points to; another callee reads it later.
llvm.func @hand_over(%p: !llvm.ptr) {
  llvm.call @keep(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @read_later() -> f64 {
  %r = llvm.call @get() : () -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @in_callees(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %a, %slot : !llvm.ptr, !llvm.ptr
  llvm.call @hand_over(%slot) : (!llvm.ptr) -> ()
  llvm.store %x, %a : f64, !llvm.ptr
  %r = llvm.call @read_later() : () -> f64
  func.return %r : f64
}
func.func @d_in_callees(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @in_callees(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// Memory that was never handed over is out of reach.
// expect: args = const, active ; rets = active
func.func @private(%x: f64, %y: f64) -> f64 {
  %c2 = arith.constant 2 : i64
  %a = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %at1 : f64, !llvm.ptr
  llvm.call @put(%y) : (f64) -> ()
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_private(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @private(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A dup argument that is handed over may be written.
// expect: args = dup, active ; rets =
func.func @argument(%p: !llvm.ptr, %x: f64) {
  llvm.call @keep(%p) : (!llvm.ptr) -> ()
  llvm.call @put(%x) : (f64) -> ()
  func.return
}
func.func @d_argument(%p: !llvm.ptr, %dp: !llvm.ptr, %x: f64) {
  %r = enzyme.autodiff @argument(%p, %dp, %x) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_active>], ret_activity=[]} : (!llvm.ptr, !llvm.ptr, f64) -> (f64)
  return
}

// A visible global is within reach.
// expect: args = active ; rets = active
func.func @visible(%x: f64) -> f64 {
  %g = llvm.mlir.addressof @public : !llvm.ptr
  llvm.store %x, %g : f64, !llvm.ptr
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_visible(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @visible(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// So is a global that another points to.
// expect: args = active ; rets = active
func.func @through_global(%x: f64) -> f64 {
  %l = llvm.mlir.addressof @link : !llvm.ptr
  llvm.call @keep(%l) : (!llvm.ptr) -> ()
  %g = llvm.mlir.addressof @linked : !llvm.ptr
  llvm.store %x, %g : f64, !llvm.ptr
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_through_global(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @through_global(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A constant that is defined elsewhere may point anywhere, and so may a fixed address.
// expect: args = active ; rets = active
func.func @foreign_constant(%x: f64) -> f64 {
  %g = llvm.mlir.addressof @elsewhere : !llvm.ptr
  %p = llvm.load %g : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_foreign_constant(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @foreign_constant(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
// expect: args = active ; rets = active
func.func @fixed_address(%x: f64) -> f64 {
  %c65536 = arith.constant 65536 : i64
  %p = llvm.inttoptr %c65536 : i64 to !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_fixed_address(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @fixed_address(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A callback gets what was handed over. It is called by a later call, in a callee.
llvm.func @save(%v: f64) {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %v, %g : f64, !llvm.ptr
  llvm.return
}
llvm.func @run_later(%v: f64) {
  llvm.call @put(%v) : (f64) -> ()
  llvm.return
}
// expect: args = active ; rets = active
func.func @callback_writes(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %f = llvm.mlir.addressof @save : !llvm.ptr
  llvm.call @keep(%f) : (!llvm.ptr) -> ()
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %zero, %g : f64, !llvm.ptr
  llvm.call @run_later(%x) : (f64) -> ()
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_callback_writes(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @callback_writes(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// What a callback returns comes out again.
llvm.func @restore() -> f64 {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @callback_returns(%x: f64) -> f64 {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %x, %g : f64, !llvm.ptr
  %f = llvm.mlir.addressof @restore : !llvm.ptr
  llvm.call @keep(%f) : (!llvm.ptr) -> ()
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_callback_returns(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @callback_returns(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A callback writes through the pointer that it is given.
llvm.func @restore_into(%p: !llvm.ptr) {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  %v = llvm.load %g : !llvm.ptr -> f64
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.return
}
// expect: args = active ; rets = active
func.func @callback_pointer(%x: f64) -> f64 {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %x, %g : f64, !llvm.ptr
  %f = llvm.mlir.addressof @restore_into : !llvm.ptr
  llvm.call @keep(%f) : (!llvm.ptr) -> ()
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_callback_pointer(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @callback_pointer(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A function pointer that is neither kept nor written through can still be called.
llvm.func @call_now(!llvm.ptr {llvm.nocapture, llvm.readonly}, f64)
llvm.func @save_now(%v: f64) {
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  llvm.store %v, %g : f64, !llvm.ptr
  llvm.return
}
llvm.func @pass_on(%f: !llvm.ptr, %v: f64) {
  llvm.call @call_now(%f, %v) : (!llvm.ptr, f64) -> ()
  llvm.return
}
// expect: args = active ; rets = active
func.func @borrowed_callback(%x: f64) -> f64 {
  %f = llvm.mlir.addressof @save_now : !llvm.ptr
  llvm.call @pass_on(%f, %x) : (!llvm.ptr, f64) -> ()
  %g = llvm.mlir.addressof @cell : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_borrowed_callback(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @borrowed_callback(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A function pointer from the caller, or from a library, may do anything. A dup one may be a
// closure.
// expect: args = const, active ; rets = active
func.func @given_function(%f: !llvm.ptr, %x: f64) -> f64 {
  %r = llvm.call %f(%x) : !llvm.ptr, (f64) -> f64
  func.return %r : f64
}
func.func @d_given_function(%f: !llvm.ptr, %x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @given_function(%f, %x, %seed0) {activity=[#enzyme<activity enzyme_const>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (!llvm.ptr, f64, f64) -> (f64, f64)
  return
}
// expect: args = dup ; rets = active
func.func @closure(%f: !llvm.ptr) -> f64 {
  %r = llvm.call %f() : !llvm.ptr, () -> f64
  func.return %r : f64
}
func.func @d_closure(%f: !llvm.ptr, %df: !llvm.ptr, %seed0: f64) {
  %r = enzyme.autodiff @closure(%f, %df, %seed0) {activity=[#enzyme<activity enzyme_dup>], ret_activity=[#enzyme<activity enzyme_active>]} : (!llvm.ptr, !llvm.ptr, f64) -> (f64)
  return
}
// expect: args = active ; rets = active
func.func @fetched_function(%x: f64) -> f64 {
  %f = llvm.call @fetch() : () -> !llvm.ptr
  %r = llvm.call %f(%x) : !llvm.ptr, (f64) -> f64
  func.return %r : f64
}
func.func @d_fetched_function(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @fetched_function(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A custom derivative may pass what the body cuts.
llvm.func @straight_through(%v: f64) -> f64 attributes {enzyme_derivative = @get} {
  %r = llvm.intr.floor(%v) : (f64) -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @custom(%x: f64) -> f64 {
  %r = llvm.call @straight_through(%x) : (f64) -> f64
  func.return %r : f64
}
func.func @d_custom(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @custom(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A library may leave a function in memory that it was handed.
// expect: args = active ; rets = active
func.func @function_in_memory(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.call @keep(%slot) : (!llvm.ptr) -> ()
  %f = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %r = llvm.call %f(%x) : !llvm.ptr, (f64) -> f64
  func.return %r : f64
}
func.func @d_function_in_memory(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @function_in_memory(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// The library's memory holds pointers to more of it.
// expect: args = active ; rets = active
func.func @deeper(%x: f64) -> f64 {
  %p = llvm.call @fetch() : () -> !llvm.ptr
  %q = llvm.load %p : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %q : f64, !llvm.ptr
  %r = llvm.call @get() : () -> f64
  func.return %r : f64
}
func.func @d_deeper(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @deeper(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
