// Integers that are known decide branches and selects. Those that only look known do not.
// expect-no-warning

// ((5 + 3 - 2) * 2 & 14 | 1) ^ 4 is 9.
// expect: args = active, const ; rets = active
func.func @arithmetic(%x: f64, %y: f64) -> f64 {
  %c5 = arith.constant 5 : i64
  %c3 = arith.constant 3 : i64
  %c2 = arith.constant 2 : i64
  %c14 = arith.constant 14 : i64
  %c1 = arith.constant 1 : i64
  %c4 = arith.constant 4 : i64
  %c9 = arith.constant 9 : i64
  %a = arith.addi %c5, %c3 : i64
  %b = arith.subi %a, %c2 : i64
  %m = arith.muli %b, %c2 : i64
  %n = arith.andi %m, %c14 : i64
  %o = arith.ori %n, %c1 : i64
  %e = arith.xori %o, %c4 : i64
  %t = arith.cmpi eq, %e, %c9 : i64
  %r = llvm.select %t, %x, %y : i1, f64
  func.return %r : f64
}
func.func @d_arithmetic(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @arithmetic(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A small number survives every cast.
// expect: args = active, const ; rets = active
func.func @casts(%x: f64, %y: f64) -> f64 {
  %c1000 = arith.constant 1000 : i64
  %c999 = arith.constant 999 : i64
  %a = arith.trunci %c1000 : i64 to i32
  %b = arith.extsi %a : i32 to i64
  %s = arith.subi %b, %c999 : i64
  %n = arith.trunci %s : i64 to i8
  %w = arith.extui %n : i8 to i32
  %t = arith.trunci %w : i32 to i1
  %r = llvm.select %t, %x, %y : i1, f64
  func.return %r : f64
}
func.func @d_casts(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @casts(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// In eight bits, 256 is 0, 100 + 100 is negative, and -1 is above 1 without its sign.
// expect: args = active, active, active ; rets = active
func.func @wrapping(%x: f64, %y: f64, %z: f64) -> f64 {
  %c256 = arith.constant 256 : i64
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %h = arith.constant 100 : i8
  %nil = arith.constant 0 : i8
  %minus = arith.constant -1 : i8
  %low = arith.trunci %c256 : i64 to i8
  %sum = arith.addi %h, %h : i8
  %wide = arith.extui %minus : i8 to i64
  %s = arith.cmpi eq, %low, %nil : i8
  %t = arith.cmpi slt, %sum, %nil : i8
  %u = arith.cmpi sgt, %wide, %c1 : i64
  %a = llvm.select %s, %x, %zero : i1, f64
  %b = llvm.select %t, %y, %zero : i1, f64
  %e = llvm.select %u, %z, %zero : i1, f64
  %ab = llvm.fadd %a, %b : f64
  %r = llvm.fadd %ab, %e : f64
  func.return %r : f64
}
func.func @d_wrapping(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @wrapping(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// A switch on a known value takes only its case.
// expect: args = const, active, const ; rets = active
func.func @switch_case(%x: f64, %y: f64, %z: f64) -> f64 {
  %c2 = arith.constant 2 : i64
  cf.switch %c2 : i64, [default: ^end(%x : f64), 2: ^end(%y : f64), 3: ^end(%z : f64)]
^end(%r: f64):
  func.return %r : f64
}
func.func @d_switch_case(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @switch_case(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// With no such case, it takes the default.
// expect: args = active, const ; rets = active
func.func @switch_default(%x: f64, %y: f64) -> f64 {
  %c7 = arith.constant 7 : i64
  cf.switch %c7 : i64, [default: ^end(%x : f64), 2: ^end(%y : f64)]
^end(%r: f64):
  func.return %r : f64
}
func.func @d_switch_default(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @switch_default(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A flag is followed through a variable, and into a function that has one call.
func.func @pick_once(%n: i64, %a: f64, %b: f64) -> f64 {
  %c0 = arith.constant 0 : i64
  %t = arith.cmpi ne, %n, %c0 : i64
  %r = llvm.select %t, %a, %b : i1, f64
  func.return %r : f64
}
// expect: args = active, const ; rets = active
func.func @flag(%x: f64, %y: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %v = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %c1, %v : i64, !llvm.ptr
  %n = llvm.load %v : !llvm.ptr -> i64
  %r = func.call @pick_once(%n, %x, %y) : (i64, f64, f64) -> f64
  func.return %r : f64
}
func.func @d_flag(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @flag(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A function whose address is taken has other callers than the one that names it.
llvm.func @pick(%t: i1, %a: f64, %b: f64) -> f64 {
  %r = llvm.select %t, %a, %b : i1, f64
  llvm.return %r : f64
}
// expect: args = active, active ; rets = active
func.func @flag_and_pointer(%x: f64, %y: f64) -> f64 {
  %true = arith.constant true
  %zero = arith.constant 0.0 : f64
  %false = arith.constant false
  %a = llvm.call @pick(%true, %x, %zero) : (i1, f64, f64) -> f64
  %f = llvm.mlir.addressof @pick : !llvm.ptr
  %b = llvm.call %f(%false, %zero, %y) : !llvm.ptr, (i1, f64, f64) -> f64
  %r = llvm.fadd %a, %b : f64
  func.return %r : f64
}
func.func @d_flag_and_pointer(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @flag_and_pointer(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// Two indices that add the same number of bytes both count.
// expect: args = active, const ; rets = active
func.func @equal_terms(%x: f64, %y: f64) -> f64 {
  %i1 = arith.constant 1 : index
  %i2 = arith.constant 2 : index
  %i4 = arith.constant 4 : index
  %big = memref.alloca() : memref<4x2xf64>
  %all = memref.collapse_shape %big [[0, 1]] : memref<4x2xf64> into memref<8xf64>
  memref.store %x, %big[%i1, %i2] : memref<4x2xf64>
  memref.store %y, %all[%i2] : memref<8xf64>
  %r = memref.load %all[%i4] : memref<8xf64>
  func.return %r : f64
}
func.func @d_equal_terms(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @equal_terms(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}
