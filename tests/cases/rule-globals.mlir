// Globals with and without a shadow.
llvm.mlir.global internal @g(0.0 : f64) {enzyme_shadow = @dg} : f64
llvm.mlir.global internal @dg(0.0 : f64) : f64
llvm.mlir.global external @public(0.0 : f64) : f64
llvm.mlir.global internal @own(dense<0.0> : tensor<2xf64>) : !llvm.array<2 x f64>
llvm.mlir.global internal @target(0.0 : f64) : f64
llvm.mlir.global internal constant @link() : !llvm.ptr {
  %p = llvm.mlir.addressof @target : !llvm.ptr
  llvm.return %p : !llvm.ptr
}

// A global with a shadow is an input.
// expect: args = const ; rets = active
func.func @input(%x: f64) -> f64 {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_input(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @input(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// It is an output too, and a second store overwrites the first.
// expect: args = const, active ; rets =
func.func @output(%x: f64, %y: f64) {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  llvm.store %x, %g : f64, !llvm.ptr
  llvm.store %y, %g : f64, !llvm.ptr
  func.return
}
func.func @d_output(%x: f64, %y: f64) {
  %r:2 = enzyme.autodiff @output(%x, %y) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[]} : (f64, f64) -> (f64, f64)
  return
}

// An argument may point to it, or to a visible global, even where it is not named.
// expect: args = active, const ; rets = active
func.func @aliased(%x: f64, %p: !llvm.ptr) -> f64 {
  %g = llvm.mlir.addressof @public : !llvm.ptr
  llvm.store %x, %g : f64, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_aliased(%x: f64, %p: !llvm.ptr, %seed0: f64) {
  %r:2 = enzyme.autodiff @aliased(%x, %p, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, f64) -> (f64, f64)
  return
}

// No argument points to a global whose address never leaves the function.
// expect: args = const, active, const ; rets = active
func.func @unexposed(%x: f64, %y: f64, %p: !llvm.ptr) -> f64 {
  %g = llvm.mlir.addressof @own : !llvm.ptr
  %at1 = llvm.getelementptr %g[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %at1 : f64, !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> f64
  %r = llvm.fadd %v, %y : f64
  func.return %r : f64
}
func.func @d_unexposed(%x: f64, %y: f64, %p: !llvm.ptr, %seed0: f64) {
  %r:3 = enzyme.autodiff @unexposed(%x, %y, %p, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, !llvm.ptr, f64) -> (f64, f64, f64)
  return
}

// A callee reads a field of a global that its caller wrote.
llvm.func @read_own() -> f64 {
  %g = llvm.mlir.addressof @own : !llvm.ptr
  %at1 = llvm.getelementptr %g[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at1 : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @field(%x: f64) -> f64 {
  %g = llvm.mlir.addressof @own : !llvm.ptr
  %at1 = llvm.getelementptr %g[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %at1 : f64, !llvm.ptr
  %r = llvm.call @read_own() : () -> f64
  func.return %r : f64
}
func.func @d_field(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @field(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A global is written through the pointer that another starts with.
llvm.func @write_linked(%v: f64) {
  %l = llvm.mlir.addressof @link : !llvm.ptr
  %p = llvm.load %l : !llvm.ptr -> !llvm.ptr
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.return
}
// expect: args = active ; rets = active
func.func @linked(%x: f64) -> f64 {
  llvm.call @write_linked(%x) : (f64) -> ()
  %g = llvm.mlir.addressof @target : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_linked(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @linked(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A global's address is handed to a callee.
llvm.mlir.global internal @handed(0.0 : f64) : f64
llvm.func @write(%p: !llvm.ptr, %v: f64) {
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.return
}
llvm.func @read_handed() -> f64 {
  %g = llvm.mlir.addressof @handed : !llvm.ptr
  %r = llvm.load %g : !llvm.ptr -> f64
  llvm.return %r : f64
}
// expect: args = active ; rets = active
func.func @handed_on(%x: f64) -> f64 {
  %g = llvm.mlir.addressof @handed : !llvm.ptr
  llvm.call @write(%g, %x) : (!llvm.ptr, f64) -> ()
  %r = llvm.call @read_handed() : () -> f64
  func.return %r : f64
}
func.func @d_handed_on(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @handed_on(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// Nothing writes a constant, even a visible one.
llvm.mlir.global external constant @factor(2.0 : f64) : f64
// expect: args = const, active, const ; rets = active
func.func @constant(%x: f64, %y: f64, %p: !llvm.ptr) -> f64 {
  llvm.store %x, %p : f64, !llvm.ptr
  %g = llvm.mlir.addressof @factor : !llvm.ptr
  %v = llvm.load %g : !llvm.ptr -> f64
  %r = llvm.fmul %v, %y : f64
  func.return %r : f64
}
func.func @d_constant(%x: f64, %y: f64, %p: !llvm.ptr, %seed0: f64) {
  %r:3 = enzyme.autodiff @constant(%x, %y, %p, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, !llvm.ptr, f64) -> (f64, f64, f64)
  return
}

// A global that nothing writes keeps its first value: here, a function that rounds.
llvm.func @floor(f64) -> f64
llvm.mlir.global internal @rounding() : !llvm.ptr {
  %f = llvm.mlir.addressof @floor : !llvm.ptr
  llvm.return %f : !llvm.ptr
}
// expect: args = const, active ; rets = active
func.func @never_written(%x: f64, %y: f64) -> f64 {
  %g = llvm.mlir.addressof @rounding : !llvm.ptr
  %f = llvm.load %g : !llvm.ptr -> !llvm.ptr
  %v = llvm.call %f(%x) : !llvm.ptr, (f64) -> f64
  %r = llvm.fmul %v, %y : f64
  func.return %r : f64
}
func.func @d_never_written(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @never_written(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// The address of a global with a shadow is a varied result.
// expect: args = const ; rets = dup
func.func @address(%x: f64) -> !llvm.ptr {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  func.return %g : !llvm.ptr
}
func.func @d_address(%x: f64) {
  %r:2 = enzyme.autodiff @address(%x) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_dup>]} : (f64) -> (!llvm.ptr, f64)
  return
}

// A global keeps its shadow, so a pointer that may be the global needs one.
// expect: args = dup, active, const ; rets = active
func.func @tied_to_global(%p: !llvm.ptr, %y: f64, %t: i1) -> f64 {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  %e = llvm.select %t, %p, %g : i1, !llvm.ptr
  %unused = llvm.load %e : !llvm.ptr -> f64
  func.return %y : f64
}
func.func @d_tied_to_global(%p: !llvm.ptr, %dp: !llvm.ptr, %y: f64, %t: i1, %seed0: f64) {
  %r:2 = enzyme.autodiff @tied_to_global(%p, %dp, %y, %t, %seed0) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (!llvm.ptr, !llvm.ptr, f64, i1, f64) -> (f64, f64)
  return
}
