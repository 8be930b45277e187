// Each op with regions passes on the values that it is defined to, and no others.
// expect-no-warning

// scf.while: x reaches the result on the second trip; z only decides when to stop.
// expect: args = active, active, const ; rets = active
func.func @while(%x: f64, %y: f64, %z: f64) -> f64 {
  %r:3 = scf.while (%a = %x, %b = %y, %e = %z) : (f64, f64, f64) -> (f64, f64, f64) {
    %go = arith.cmpf olt, %b, %e : f64
    scf.condition(%go) %b, %a, %e : f64, f64, f64
  } do {
  ^body(%p: f64, %q: f64, %s: f64):
    scf.yield %p, %q, %s : f64, f64, f64
  }
  func.return %r#0 : f64
}
func.func @d_while(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @while(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// scf.parallel: the first sum gets its start, its terms and what its reducer captures.
// expect: args = active, active, active, const, const, const ; rets = active
func.func @parallel(%x: f64, %y: f64, %k: f64, %u: f64, %v: f64, %n: index) -> f64 {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %r:2 = scf.parallel (%i) = (%i0) to (%n) step (%i1) init (%x, %u) -> (f64, f64) {
    scf.reduce(%y, %v : f64, f64) {
    ^first(%a: f64, %b: f64):
      %s = llvm.fadd %a, %b : f64
      %t = llvm.fmul %s, %k : f64
      scf.reduce.return %t : f64
    }, {
    ^second(%a: f64, %b: f64):
      %s = llvm.fadd %a, %b : f64
      scf.reduce.return %s : f64
    }
  }
  func.return %r#0 : f64
}
func.func @d_parallel(%x: f64, %y: f64, %k: f64, %u: f64, %v: f64, %n: index, %seed0: f64) {
  %r:6 = enzyme.autodiff @parallel(%x, %y, %k, %u, %v, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64, f64, index, f64) -> (f64, f64, f64, f64, f64, f64)
  return
}

// A reducer sees the terms.
// expect: args = active, dup, const ; rets =
func.func @reducer_stores(%x: f64, %out: memref<f64>, %n: index) {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %r = scf.parallel (%i) = (%i0) to (%n) step (%i1) init (%zero) -> f64 {
    scf.reduce(%x : f64) {
    ^sum(%a: f64, %b: f64):
      memref.store %b, %out[] : memref<f64>
      scf.reduce.return %a : f64
    }
  }
  func.return
}
func.func @d_reducer_stores(%x: f64, %out: memref<f64>, %dout: memref<f64>, %n: index) {
  %r = enzyme.autodiff @reducer_stores(%x, %out, %dout, %n) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity=[]} : (f64, memref<f64>, memref<f64>, index) -> (f64)
  return
}

// Older modules have one scf.reduce for each result.
// expect: args = active, const ; rets = active
func.func @two_reduces(%x: f64, %n: index) -> f64 {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %r:2 = scf.parallel (%i) = (%i0) to (%n) step (%i1) init (%zero, %zero) -> (f64, f64) {
    "scf.reduce"(%zero) ({
    ^first(%a: f64, %b: f64):
      scf.reduce.return %a : f64
    }) : (f64) -> ()
    "scf.reduce"(%x) ({
    ^second(%a: f64, %b: f64):
      %s = llvm.fadd %a, %b : f64
      scf.reduce.return %s : f64
    }) : (f64) -> ()
    scf.yield
  }
  func.return %r#1 : f64
}
func.func @d_two_reduces(%x: f64, %n: index, %seed0: f64) {
  %r:2 = enzyme.autodiff @two_reduces(%x, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, index, f64) -> (f64, f64)
  return
}

// scf.forall: a result is its shared output, with the slices that were inserted.
// expect: args = active, active, const ; rets = active
func.func @forall(%x: tensor<1xf64>, %t: tensor<4xf64>, %u: tensor<4xf64>) -> tensor<4xf64> {
  %r:2 = scf.forall (%i) in (2) shared_outs(%a = %t, %b = %u) -> (tensor<4xf64>, tensor<4xf64>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %a[%i] [1] [1] : tensor<1xf64> into tensor<4xf64>
    }
  }
  func.return %r#0 : tensor<4xf64>
}
func.func @d_forall(%x: tensor<1xf64>, %t: tensor<4xf64>, %u: tensor<4xf64>, %seed0: tensor<4xf64>) {
  %r:4 = enzyme.autodiff @forall(%x, %t, %u, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<1xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>, tensor<1xf64>, tensor<4xf64>, tensor<4xf64>)
  return
}

// scf.index_switch: any region may run, and every one of them overwrites z.
// expect: args = active, active, const, const ; rets = active
func.func @index_switch(%x: f64, %y: f64, %z: f64, %n: index) -> f64 {
  %zero = arith.constant 0.0 : f64
  %m = memref.alloca() : memref<f64>
  memref.store %z, %m[] : memref<f64>
  %a = scf.index_switch %n -> f64
  case 1 {
    memref.store %zero, %m[] : memref<f64>
    scf.yield %x : f64
  }
  default {
    memref.store %zero, %m[] : memref<f64>
    scf.yield %y : f64
  }
  %b = memref.load %m[] : memref<f64>
  %r = llvm.fadd %a, %b : f64
  func.return %r : f64
}
func.func @d_index_switch(%x: f64, %y: f64, %z: f64, %n: index, %seed0: f64) {
  %r:4 = enzyme.autodiff @index_switch(%x, %y, %z, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, index, f64) -> (f64, f64, f64, f64)
  return
}

// Affine accesses: a constant subscript is one element, and an expression is any.
// expect: args = active, const, active, const ; rets = active
func.func @affine(%x: f64, %y: f64, %z: f64, %n: index) -> f64 {
  %m = memref.alloca() : memref<2x4xf64>
  %k = memref.alloca() : memref<4xf64>
  affine.store %x, %m[0, 1] : memref<2x4xf64>
  affine.store %y, %m[0, 2] : memref<2x4xf64>
  affine.for %i = 0 to 3 {
    affine.store %z, %k[%i + 1] : memref<4xf64>
  }
  %start = affine.load %m[0, 1] : memref<2x4xf64>
  %r = affine.for %i = 0 to %n iter_args(%s = %start) -> f64 {
    %e = affine.load %k[3] : memref<4xf64>
    %t = llvm.fadd %s, %e : f64
    affine.yield %t : f64
  }
  func.return %r : f64
}
func.func @d_affine(%x: f64, %y: f64, %z: f64, %n: index, %seed0: f64) {
  %r:4 = enzyme.autodiff @affine(%x, %y, %z, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, index, f64) -> (f64, f64, f64, f64)
  return
}

// affine.parallel reduces what it yields.
// expect: args = active, const ; rets = active
func.func @affine_parallel(%x: f64, %y: f64) -> f64 {
  %r:2 = affine.parallel (%i) = (0) to (4) reduce ("addf", "mulf") -> (f64, f64) {
    affine.yield %x, %y : f64, f64
  }
  func.return %r#0 : f64
}
func.func @d_affine_parallel(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @affine_parallel(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A loop may count through addresses.
// expect: args = active ; rets = active
func.func @counts_addresses(%x: f64) -> f64 {
  %c4 = arith.constant 4 : i64
  %c32 = arith.constant 32 : i64
  %c8 = arith.constant 8 : i64
  %a = llvm.alloca %c4 x f64 : (i64) -> !llvm.ptr
  %first = llvm.ptrtoint %a : !llvm.ptr to i64
  %last = arith.addi %first, %c32 : i64
  scf.for %i = %first to %last step %c8 : i64 {
    %p = llvm.inttoptr %i : i64 to !llvm.ptr
    llvm.store %x, %p : f64, !llvm.ptr
  }
  %at1 = llvm.getelementptr %a[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at1 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_counts_addresses(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @counts_addresses(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// tensor.pad and tensor.generate give what their bodies yield.
// expect: args = active, active ; rets = active
func.func @generated(%x: f64, %y: f64) -> tensor<6xf64> {
  %t = tensor.generate {
  ^element(%i: index):
    tensor.yield %x : f64
  } : tensor<4xf64>
  %r = tensor.pad %t low[1] high[1] {
  ^element(%i: index):
    tensor.yield %y : f64
  } : tensor<4xf64> to tensor<6xf64>
  func.return %r : tensor<6xf64>
}
func.func @d_generated(%x: f64, %y: f64, %seed0: tensor<6xf64>) {
  %r:3 = enzyme.autodiff @generated(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, tensor<6xf64>) -> (tensor<6xf64>, f64, f64)
  return
}
