// Ops with no model: with regions, as branches and as terminators.
// expect-warning: unknown-call
memref.global "private" @table : memref<f64> = dense<0.0>

// What a region yields or captures may reach the results, at any depth.
// expect: args = active, active, const, const ; rets = active
func.func @captures(%x: f64, %y: f64, %z: f64, %t: i1) -> f64 {
  %zero = arith.constant 0.0 : f64
  %r = "acme.scope"() ({
    scf.if %t {
      %less = arith.cmpf olt, %y, %zero : f64
    }
    "acme.yield"(%x) : (f64) -> ()
  }) : () -> f64
  func.return %r : f64
}
func.func @d_captures(%x: f64, %y: f64, %z: f64, %t: i1, %seed0: f64) {
  %r:4 = enzyme.autodiff @captures(%x, %y, %z, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, i1, f64) -> (f64, f64, f64, f64)
  return
}

// A variable that a region only reads may be read, or written, by the op.
// expect: args = active ; rets = active
func.func @captured_variable(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %m = memref.alloca() : memref<f64>
  memref.store %zero, %m[] : memref<f64>
  "acme.scope"(%x) ({
    %v = memref.load %m[] : memref<f64>
    "acme.yield"() : () -> ()
  }) : (f64) -> ()
  %r = memref.load %m[] : memref<f64>
  func.return %r : f64
}
func.func @d_captured_variable(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @captured_variable(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// The operands may reach a region's arguments.
// expect: args = active ; rets = active
func.func @region_arguments(%x: f64) -> f64 {
  %r = "acme.with"(%x) ({
  ^body(%a: f64):
    "acme.yield"(%a) : (f64) -> ()
  }) : (f64) -> f64
  func.return %r : f64
}
func.func @d_region_arguments(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @region_arguments(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A branch may pass anything to its successor.
// expect: args = active ; rets = active
func.func @branch(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  "acme.jump"(%x, %zero)[^next] : (f64, f64) -> ()
^next(%r: f64):
  func.return %r : f64
}
func.func @d_branch(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @branch(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// The last op of a region may give its parent's results.
// expect: args = active ; rets = active
func.func @ends_region(%x: f64) -> f64 {
  %r = scf.execute_region -> f64 {
    "acme.done"(%x) : (f64) -> ()
  }
  func.return %r : f64
}
func.func @d_ends_region(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @ends_region(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// The last op of a function may return, to a site or to a caller.
// expect: args = active ; rets = active
func.func @ends_function(%x: f64) -> f64 {
  "acme.leave"(%x) : (f64) -> ()
}
func.func @d_ends_function(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @ends_function(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
func.func @leaves(%v: f64) -> f64 {
  "acme.leave"(%v) : (f64) -> ()
}
// expect: args = active ; rets = active
func.func @ends_callee(%x: f64) -> f64 {
  %r = func.call @leaves(%x) : (f64) -> f64
  func.return %r : f64
}
func.func @d_ends_callee(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @ends_callee(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// Such a callee leaves what it wrote, and does not hide what it did not overwrite.
func.func @writes_and_leaves(%m: memref<f64>, %v: f64, %t: i1) -> i1 {
  scf.if %t {
    memref.store %v, %m[] : memref<f64>
  }
  "acme.leave"(%t) : (i1) -> ()
}
// expect: args = active, active, const ; rets = active
func.func @callee_writes(%x: f64, %y: f64, %t: i1) -> f64 {
  %m = memref.alloca() : memref<f64>
  memref.store %x, %m[] : memref<f64>
  %u = func.call @writes_and_leaves(%m, %y, %t) : (memref<f64>, f64, i1) -> i1
  %r = memref.load %m[] : memref<f64>
  func.return %r : f64
}
func.func @d_callee_writes(%x: f64, %y: f64, %t: i1, %seed0: f64) {
  %r:3 = enzyme.autodiff @callee_writes(%x, %y, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, i1, f64) -> (f64, f64, f64)
  return
}

// It may return a pointer.
func.func @gives(%p: !llvm.ptr) -> !llvm.ptr {
  "acme.leave"(%p) : (!llvm.ptr) -> ()
}
// expect: args = active ; rets = active
func.func @callee_pointer(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %p = func.call @gives(%a) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_callee_pointer(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @callee_pointer(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// An op may use the global that it names.
// expect: args = active ; rets = active
func.func @names_global(%x: f64) -> f64 {
  "acme.write"(%x) {target = @table} : (f64) -> ()
  %g = memref.get_global @table : memref<f64>
  %r = memref.load %g[] : memref<f64>
  func.return %r : f64
}
func.func @d_names_global(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @names_global(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A region passes its argument to a function that writes a global.
memref.global "private" @saved : memref<f64> = dense<0.0>
func.func @save(%v: f64) {
  %g = memref.get_global @saved : memref<f64>
  memref.store %v, %g[] : memref<f64>
  func.return
}
// expect: args = active ; rets = active
func.func @argument_saved(%x: f64) -> f64 {
  "acme.with"(%x) ({
  ^body(%a: f64):
    func.call @save(%a) : (f64) -> ()
    "acme.yield"() : () -> ()
  }) : (f64) -> ()
  %g = memref.get_global @saved : memref<f64>
  %r = memref.load %g[] : memref<f64>
  func.return %r : f64
}
func.func @d_argument_saved(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @argument_saved(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
