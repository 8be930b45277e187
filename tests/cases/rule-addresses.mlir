// Address arithmetic: fields, records, copies, and addresses that pass through integers.
// expect-no-warning

// The fields of an array of records stay apart, however the byte offset is computed.
// expect: args = active, const, const, const ; rets = active
func.func @records(%x: f64, %y: f64, %i: i64, %j: i64) -> f64 {
  %c64 = arith.constant 64 : i64
  %c6 = arith.constant 6 : i64
  %c2 = arith.constant 2 : i64
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %n = llvm.shl %i, %c6 : i64
  %m = llvm.lshr %n, %c2 : i64
  %p = llvm.getelementptr %a[%m] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %x, %p : f64, !llvm.ptr
  %at1 = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %at1 : f64, !llvm.ptr
  %small = llvm.trunc %j : i64 to i32
  %size = arith.constant 32 : i32
  %k = llvm.mul %small, %size : i32
  %wide = llvm.sext %k : i32 to i64
  %at2 = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %r = llvm.load %at2 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_records(%x: f64, %y: f64, %i: i64, %j: i64, %seed0: f64) {
  %r:3 = enzyme.autodiff @records(%x, %y, %i, %j, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, i64, i64, f64) -> (f64, f64, f64)
  return
}

// Strides of 16 and 24 bytes meet anywhere, in one address or in two.
// expect: args = active, active, const, const ; rets = active
func.func @strides(%x: f64, %y: f64, %i: i64, %j: i64) -> f64 {
  %c64 = arith.constant 64 : i64
  %i5 = arith.constant 5 : index
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x f64>
  %q = llvm.getelementptr %p[%j] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<3 x f64>
  llvm.store %x, %q : f64, !llvm.ptr
  %at1 = llvm.getelementptr %a[40] : (!llvm.ptr) -> !llvm.ptr, i8
  %s = llvm.load %at1 : !llvm.ptr -> f64
  %m = memref.alloca() : memref<64xf64>
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [2, 2], strides: [2, 3] : memref<64xf64> to memref<2x2xf64, strided<[2, 3]>>
  %k = arith.index_cast %i : i64 to index
  memref.store %y, %v[%k, %k] : memref<2x2xf64, strided<[2, 3]>>
  %t = memref.load %m[%i5] : memref<64xf64>
  %r = llvm.fadd %s, %t : f64
  func.return %r : f64
}
func.func @d_strides(%x: f64, %y: f64, %i: i64, %j: i64, %seed0: f64) {
  %r:3 = enzyme.autodiff @strides(%x, %y, %i, %j, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, i64, i64, f64) -> (f64, f64, f64)
  return
}

// A pointer that walks over records stays on its field; one that takes odd steps may be anywhere.
// expect: args = active, const, active, const ; rets = active
func.func @walk(%x: f64, %y: f64, %z: f64, %n: index) -> f64 {
  %c64 = arith.constant 64 : i64
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %end:2 = scf.for %i = %i0 to %n step %i1 iter_args(%p = %a, %q = %b) -> (!llvm.ptr, !llvm.ptr) {
    llvm.store %x, %p : f64, !llvm.ptr
    %at1 = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.store %y, %at1 : f64, !llvm.ptr
    llvm.store %z, %q : f64, !llvm.ptr
    %np = llvm.getelementptr %p[16] : (!llvm.ptr) -> !llvm.ptr, i8
    %nq = llvm.getelementptr %q[9] : (!llvm.ptr) -> !llvm.ptr, i8
    scf.yield %np, %nq : !llvm.ptr, !llvm.ptr
  }
  %at2 = llvm.getelementptr %a[64] : (!llvm.ptr) -> !llvm.ptr, i8
  %s = llvm.load %at2 : !llvm.ptr -> f64
  %at3 = llvm.getelementptr %b[72] : (!llvm.ptr) -> !llvm.ptr, i8
  %t = llvm.load %at3 : !llvm.ptr -> f64
  %r = llvm.fadd %s, %t : f64
  func.return %r : f64
}
func.func @d_walk(%x: f64, %y: f64, %z: f64, %n: index, %seed0: f64) {
  %r:4 = enzyme.autodiff @walk(%x, %y, %z, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, index, f64) -> (f64, f64, f64, f64)
  return
}

// A getter of a field of a field keeps its exact offset.
llvm.func @second(%p: !llvm.ptr) -> !llvm.ptr {
  %q = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return %q : !llvm.ptr
}
// expect: args = active, const ; rets = active
func.func @getters(%x: f64, %y: f64) -> f64 {
  %c4 = arith.constant 4 : i64
  %a = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  %p = llvm.call @second(%a) : (!llvm.ptr) -> !llvm.ptr
  %q = llvm.call @second(%p) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %x, %q : f64, !llvm.ptr
  %at1 = llvm.getelementptr %a[24] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %at1 : f64, !llvm.ptr
  %at2 = llvm.getelementptr %a[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at2 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_getters(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @getters(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A copy of any number of records keeps their fields apart.
// expect: args = active, const, const ; rets = active
func.func @copy_records(%x: f64, %y: f64, %n: i64) -> f64 {
  %c64 = arith.constant 64 : i64
  %c16 = arith.constant 16 : i64
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %at1 = llvm.getelementptr %a[32] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %at1 : f64, !llvm.ptr
  %at2 = llvm.getelementptr %a[40] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %at2 : f64, !llvm.ptr
  %size = llvm.mul %n, %c16 : i64
  "llvm.intr.memcpy"(%b, %a, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %at3 = llvm.getelementptr %b[32] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at3 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_copy_records(%x: f64, %y: f64, %n: i64, %seed0: f64) {
  %r:3 = enzyme.autodiff @copy_records(%x, %y, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, i64, f64) -> (f64, f64, f64)
  return
}

// Copies of 40, 36, 9 and 512 bytes, and of an unknown number. A copy overwrites.
// expect: args = active, const, const, const ; rets = active
func.func @copy_sizes(%x: f64, %y: f64, %z: f64, %n: i64) -> f64 {
  %c64 = arith.constant 64 : i64
  %c40 = arith.constant 40 : i64
  %c36 = arith.constant 36 : i64
  %c2 = arith.constant 2 : i64
  %c9 = arith.constant 9 : i64
  %c512 = arith.constant 512 : i64
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %e = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %f = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %g = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %h = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %at1 : f64, !llvm.ptr
  llvm.store %z, %b : f64, !llvm.ptr
  "llvm.intr.memcpy"(%b, %a, %c40) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%e, %b, %c36) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %v = llvm.load %e : !llvm.ptr -> f64
  %k = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  llvm.store %v, %k : f64, !llvm.ptr
  "llvm.intr.memcpy"(%f, %k, %c9) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%g, %f, %c512) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%h, %g, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %r = llvm.load %h : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_copy_sizes(%x: f64, %y: f64, %z: f64, %n: i64, %seed0: f64) {
  %r:4 = enzyme.autodiff @copy_sizes(%x, %y, %z, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, i64, f64) -> (f64, f64, f64, f64)
  return
}

// A copy carries pointers.
// expect: args = active ; rets = active
func.func @copy_pointer(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %c8 = arith.constant 8 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %from = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %to = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %a, %from : !llvm.ptr, !llvm.ptr
  "llvm.intr.memcpy"(%to, %from, %c8) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %p = llvm.load %to : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_copy_pointer(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @copy_pointer(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A memset of a known length overwrites. Any memset writes the shadow.
// expect: args = const, active, dup, const ; rets = active
func.func @fills(%x: f64, %y: f64, %out: !llvm.ptr, %n: i64) -> f64 {
  %c4 = arith.constant 4 : i64
  %c16 = arith.constant 16 : i64
  %a = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  %byte = arith.constant 0 : i8
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %at1 : f64, !llvm.ptr
  %at2 = llvm.getelementptr %a[16] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %at2 : f64, !llvm.ptr
  "llvm.intr.memset"(%a, %byte, %c16) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memset"(%out, %byte, %n) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %at3 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %s = llvm.load %at3 : !llvm.ptr -> f64
  %at4 = llvm.getelementptr %a[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %t = llvm.load %at4 : !llvm.ptr -> f64
  %r = llvm.fadd %s, %t : f64
  func.return %r : f64
}
func.func @d_fills(%x: f64, %y: f64, %out: !llvm.ptr, %dout: !llvm.ptr, %n: i64, %seed0: f64) {
  %r:3 = enzyme.autodiff @fills(%x, %y, %out, %dout, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, !llvm.ptr, !llvm.ptr, i64, f64) -> (f64, f64, f64)
  return
}

// An address survives integer arithmetic, and being added to null.
// expect: args = active ; rets = active
func.func @through_integers(%x: f64) -> f64 {
  %c2 = arith.constant 2 : i64
  %c8 = arith.constant 8 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %a = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  %n = llvm.ptrtoint %a : !llvm.ptr to i64
  %m = llvm.add %n, %c8 : i64
  %p = llvm.getelementptr %null[%m] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %x, %p : f64, !llvm.ptr
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at1 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_through_integers(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @through_integers(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// It survives a narrow integer, as on a 32-bit target, and a cast with no meaning of its own.
// expect: args = active ; rets = active
func.func @through_casts(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %n = llvm.ptrtoint %a : !llvm.ptr to i32
  %m = llvm.sext %n : i32 to i64
  %p = llvm.inttoptr %m : i64 to !llvm.ptr
  %q = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<f64>
  memref.store %x, %q[] : memref<f64>
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_through_casts(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @through_casts(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// An index that is loaded and sign-extended is no address, so the write is to the local array
// alone.
// expect: args = active, const ; rets = active
func.func @signed_index(%x: f64, %indices: !llvm.ptr) -> f64 {
  %c4 = arith.constant 4 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %a = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  %n = llvm.load %indices : !llvm.ptr -> i32
  %m = llvm.sext %n : i32 to i64
  %base = llvm.ptrtoint %a : !llvm.ptr to i64
  %sum = llvm.add %base, %m : i64
  %p = llvm.getelementptr %null[%sum] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_signed_index(%x: f64, %indices: !llvm.ptr, %dindices: !llvm.ptr, %seed0: f64) {
  %r:2 = enzyme.autodiff @signed_index(%x, %indices, %dindices, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, !llvm.ptr, !llvm.ptr, f64) -> (f64, f64)
  return
}

// ignore_derivatives gives the same address: a store through it replaces what was there.
// expect: args = const, active ; rets = active
func.func @ignored_address(%x: f64, %y: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  %p = enzyme.ignore_derivatives %a : !llvm.ptr -> !llvm.ptr
  llvm.store %zero, %p : f64, !llvm.ptr
  %v = llvm.load %a : !llvm.ptr -> f64
  %r = llvm.fadd %v, %y : f64
  func.return %r : f64
}
func.func @d_ignored_address(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @ignored_address(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// Memory that is accessed in pieces of different size or place is no variable.
// expect: args = active, active, const ; rets = active
func.func @pieces(%x: f64, %y: f64, %z: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c0 = arith.constant 0 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %half = arith.constant 0.0 : f32
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %half, %a : f32, !llvm.ptr
  %s = llvm.load %a : !llvm.ptr -> f64
  %b = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  %u = llvm.mlir.poison : vector<2xf64>
  %v = llvm.insertelement %y, %u[%c0 : i64] : vector<2xf64>
  %w = llvm.insertelement %z, %v[%c1 : i64] : vector<2xf64>
  llvm.store %w, %b : vector<2xf64>, !llvm.ptr
  %t = llvm.load %b : !llvm.ptr -> f64
  %r = llvm.fadd %s, %t : f64
  func.return %r : f64
}
func.func @d_pieces(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @pieces(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// Memory that is allocated in a loop is many pieces, so a store to one leaves the others.
// expect: args = active, const ; rets = active
func.func @loop_allocation(%x: f64, %t: i1) -> f64 {
  %null = llvm.mlir.zero : !llvm.ptr
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  cf.br ^loop(%null : !llvm.ptr)
^loop(%last: !llvm.ptr):
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %zero, %a : f64, !llvm.ptr
  cf.cond_br %t, ^again, ^done
^again:
  llvm.store %x, %a : f64, !llvm.ptr
  cf.br ^loop(%a : !llvm.ptr)
^done:
  %r = llvm.load %last : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_loop_allocation(%x: f64, %t: i1, %seed0: f64) {
  %r:2 = enzyme.autodiff @loop_allocation(%x, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, i1, f64) -> (f64, f64)
  return
}

// The same, within a region within a loop.
// expect: args = active, const ; rets = active
func.func @nested_allocation(%x: f64, %n: index) -> f64 {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %null = llvm.mlir.zero : !llvm.ptr
  %zero = arith.constant 0.0 : f64
  %c1 = arith.constant 1 : i64
  %r:2 = scf.for %i = %i0 to %n step %i1 iter_args(%last = %null, %s = %zero) -> (!llvm.ptr, f64) {
    %a = scf.execute_region -> !llvm.ptr {
      %b = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
      scf.yield %b : !llvm.ptr
    }
    llvm.store %zero, %a : f64, !llvm.ptr
    %v = llvm.load %last : !llvm.ptr -> f64
    llvm.store %x, %a : f64, !llvm.ptr
    scf.yield %a, %v : !llvm.ptr, f64
  }
  func.return %r#1 : f64
}
func.func @d_nested_allocation(%x: f64, %n: index, %seed0: f64) {
  %r:2 = enzyme.autodiff @nested_allocation(%x, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, index, f64) -> (f64, f64)
  return
}

// A variable that is allocated in a loop starts afresh on each trip.
llvm.func @calloc(i64, i64) -> !llvm.ptr
// expect: args = const, active, const ; rets = active
func.func @fresh_variable(%x: f64, %y: f64, %n: index) -> f64 {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %c1 = arith.constant 1 : i64
  %c8 = arith.constant 8 : i64
  %r = scf.for %i = %i0 to %n step %i1 iter_args(%s = %y) -> f64 {
    %a = llvm.call @calloc(%c1, %c8) : (i64, i64) -> !llvm.ptr
    %v = llvm.load %a : !llvm.ptr -> f64
    llvm.store %x, %a : f64, !llvm.ptr
    %t = llvm.fadd %s, %v : f64
    scf.yield %t : f64
  }
  func.return %r : f64
}
func.func @d_fresh_variable(%x: f64, %y: f64, %n: index, %seed0: f64) {
  %r:3 = enzyme.autodiff @fresh_variable(%x, %y, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, index, f64) -> (f64, f64, f64)
  return
}

// A byte offset that is a multiple of a record's size may be any record.
// expect: args = active, const ; rets = active
func.func @any_record(%x: f64, %i: i64) -> f64 {
  %c64 = arith.constant 64 : i64
  %c4 = arith.constant 4 : i64
  %a = llvm.alloca %c64 x f64 : (i64) -> !llvm.ptr
  %n = llvm.shl %i, %c4 : i64
  %at1 = llvm.getelementptr %a[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %x, %at1 : f64, !llvm.ptr
  %at2 = llvm.getelementptr %a[32] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at2 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_any_record(%x: f64, %i: i64, %seed0: f64) {
  %r:2 = enzyme.autodiff @any_record(%x, %i, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, i64, f64) -> (f64, f64)
  return
}

// A float's bits survive address arithmetic.
// expect: args = active ; rets = active
func.func @bits_as_address(%x: f64) -> f64 {
  %null = llvm.mlir.zero : !llvm.ptr
  %n = llvm.bitcast %x : f64 to i64
  %p = llvm.getelementptr %null[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %q = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i8
  %m = llvm.ptrtoint %q : !llvm.ptr to i64
  %r = llvm.bitcast %m : i64 to f64
  func.return %r : f64
}
func.func @d_bits_as_address(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @bits_as_address(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// What a library returns is in the buffer that it was given, and in no other call's.
llvm.func @memchr(!llvm.ptr, i32, i64) -> !llvm.ptr
llvm.func @memset(!llvm.ptr, i32, i64) -> !llvm.ptr
// expect: args = const, const, active, const ; rets = active
func.func @returned_addresses(%x: f64, %y: f64, %z: f64, %byte: i32) -> f64 {
  %c1 = arith.constant 1 : i64
  %c8 = arith.constant 8 : i64
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %p = llvm.call @memchr(%a, %byte, %c8) : (!llvm.ptr, i32, i64) -> !llvm.ptr
  %q = llvm.call @memchr(%b, %byte, %c8) : (!llvm.ptr, i32, i64) -> !llvm.ptr
  %u = llvm.call @memset(%a, %byte, %c8) : (!llvm.ptr, i32, i64) -> !llvm.ptr
  %v = llvm.call @memset(%b, %byte, %c8) : (!llvm.ptr, i32, i64) -> !llvm.ptr
  llvm.store %z, %b : f64, !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  llvm.store %y, %u : f64, !llvm.ptr
  %s = llvm.load %q : !llvm.ptr -> f64
  %t = llvm.load %v : !llvm.ptr -> f64
  %r = llvm.fadd %s, %t : f64
  func.return %r : f64
}
func.func @d_returned_addresses(%x: f64, %y: f64, %z: f64, %byte: i32, %seed0: f64) {
  %r:4 = enzyme.autodiff @returned_addresses(%x, %y, %z, %byte, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, i32, f64) -> (f64, f64, f64, f64)
  return
}

// Nothing is written to memory before it is allocated.
// expect: args = const, active ; rets = active
func.func @before_allocation(%x: f64, %y: f64) -> f64 {
  %c2 = arith.constant 2 : i64
  %c1 = arith.constant 1 : i64
  %c8 = arith.constant 8 : i64
  %slot = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %at1 = llvm.getelementptr %slot[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %a, %at1 : !llvm.ptr, !llvm.ptr
  %at2 = llvm.getelementptr %slot[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %p = llvm.load %at2 : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %b = llvm.call @calloc(%c1, %c8) : (i64, i64) -> !llvm.ptr
  %at3 = llvm.getelementptr %slot[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %b, %at3 : !llvm.ptr, !llvm.ptr
  %v = llvm.load %b : !llvm.ptr -> f64
  %r = llvm.fadd %v, %y : f64
  func.return %r : f64
}
func.func @d_before_allocation(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @before_allocation(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}
