// Exceptions and long jumps leave a function halfway.
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @__cxa_allocate_exception(i64) -> !llvm.ptr
llvm.func @__cxa_throw(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @setjmp(!llvm.ptr) -> i32 attributes {enzyme_inactive}
llvm.func @longjmp(!llvm.ptr) attributes {enzyme_inactive}
llvm.func @write_and_throw(%p: !llvm.ptr, %q: !llvm.ptr, %v: f64, %t: i1) {
  %c8 = arith.constant 8 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %zero = arith.constant 0.0 : f64
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.cond_br %t, ^throw, ^done
^throw:
  %e = llvm.call @__cxa_allocate_exception(%c8) : (i64) -> !llvm.ptr
  llvm.call @__cxa_throw(%e, %null, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.unreachable
^done:
  llvm.store %zero, %p : f64, !llvm.ptr
  llvm.store %zero, %q : f64, !llvm.ptr
  llvm.return
}
llvm.func @pass_on(%p: !llvm.ptr, %q: !llvm.ptr, %v: f64, %t: i1) {
  llvm.call @write_and_throw(%p, %q, %v, %t) : (!llvm.ptr, !llvm.ptr, f64, i1) -> ()
  llvm.return
}

// The handler sees x, which the callee would have cleared, and y, which it would have
// overwritten.
// expect: args = active, active, const ; rets = active
llvm.func @caught(%x: f64, %y: f64, %t: i1) -> f64 attributes {personality = @__gxx_personality_v0} {
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %null = llvm.mlir.zero : !llvm.ptr
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  llvm.invoke @pass_on(%a, %b, %x, %t) to ^done unwind ^handler : (!llvm.ptr, !llvm.ptr, f64, i1) -> ()
^done:
  llvm.return %zero : f64
^handler:
  %e = llvm.landingpad (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  llvm.br ^read
^read:
  %s = llvm.load %a : !llvm.ptr -> f64
  %u = llvm.load %b : !llvm.ptr -> f64
  %r = llvm.fadd %s, %u : f64
  llvm.return %r : f64
}
func.func @d_caught(%x: f64, %y: f64, %t: i1, %seed0: f64) {
  %r:3 = enzyme.autodiff @caught(%x, %y, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, i1, f64) -> (f64, f64, f64)
  return
}

// After a long jump, a load sees the stores that follow it: in a variable, in memory, and in a
// callee.
llvm.func @write_and_jump(%p: !llvm.ptr, %v: f64, %env: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  llvm.store %v, %p : f64, !llvm.ptr
  llvm.call @longjmp(%env) : (!llvm.ptr) -> ()
  llvm.store %zero, %p : f64, !llvm.ptr
  llvm.return
}
// expect: args = active, active, active ; rets = active
llvm.func @jumps_back(%x: f64, %y: f64, %z: f64) -> f64 {
  %c32 = arith.constant 32 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %zero = arith.constant 0.0 : f64
  %env = llvm.alloca %c32 x f64 : (i64) -> !llvm.ptr
  %v = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %a = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %zero, %v : f64, !llvm.ptr
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %zero, %at1 : f64, !llvm.ptr
  %n = llvm.call @setjmp(%env) : (!llvm.ptr) -> i32
  %again = llvm.trunc %n : i32 to i1
  llvm.cond_br %again, ^second, ^first
^first:
  llvm.store %x, %v : f64, !llvm.ptr
  %at2 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %at2 : f64, !llvm.ptr
  llvm.call @write_and_jump(%b, %z, %env) : (!llvm.ptr, f64, !llvm.ptr) -> ()
  llvm.unreachable
^second:
  %s = llvm.load %v : !llvm.ptr -> f64
  %at3 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %t = llvm.load %at3 : !llvm.ptr -> f64
  %u = llvm.load %b : !llvm.ptr -> f64
  %w = llvm.fadd %s, %t : f64
  %r = llvm.fadd %w, %u : f64
  llvm.return %r : f64
}
func.func @d_jumps_back(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @jumps_back(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// What the caller's memory held on entry is still read there.
// expect: args = dup, const ; rets = active
llvm.func @entry_value(%p: !llvm.ptr, %t: i1) -> f64 {
  %c32 = arith.constant 32 : i64
  %zero = arith.constant 0.0 : f64
  %env = llvm.alloca %c32 x f64 : (i64) -> !llvm.ptr
  %n = llvm.call @setjmp(%env) : (!llvm.ptr) -> i32
  %r = llvm.load %p : !llvm.ptr -> f64
  llvm.store %zero, %p : f64, !llvm.ptr
  llvm.return %r : f64
}
func.func @d_entry_value(%p: !llvm.ptr, %dp: !llvm.ptr, %t: i1, %seed0: f64) {
  %r = enzyme.autodiff @entry_value(%p, %dp, %t, %seed0) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (!llvm.ptr, !llvm.ptr, i1, f64) -> (f64)
  return
}

// An allocation that a long jump repeats gives two pieces of memory.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @make_twice(%slot: !llvm.ptr) -> !llvm.ptr {
  %c32 = arith.constant 32 : i64
  %c8 = arith.constant 8 : i64
  %env = llvm.alloca %c32 x f64 : (i64) -> !llvm.ptr
  %n = llvm.call @setjmp(%env) : (!llvm.ptr) -> i32
  %p = llvm.call @malloc(%c8) : (i64) -> !llvm.ptr
  %again = llvm.trunc %n : i32 to i1
  scf.if %again {
  } else {
    llvm.store %p, %slot : !llvm.ptr, !llvm.ptr
    llvm.call @longjmp(%env) : (!llvm.ptr) -> ()
  }
  llvm.return %p : !llvm.ptr
}
// expect: args = active ; rets = active
func.func @repeated_allocation(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %second = llvm.call @make_twice(%slot) : (!llvm.ptr) -> !llvm.ptr
  %first = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %first : f64, !llvm.ptr
  llvm.store %zero, %second : f64, !llvm.ptr
  %r = llvm.load %first : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_repeated_allocation(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @repeated_allocation(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
