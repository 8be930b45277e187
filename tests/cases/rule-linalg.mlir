// Ops on whole tensors and buffers.
// expect-no-warning

// A fill replaces its output, and a matvec adds to its own.
// expect: args = active, const, active, active ; rets = active
func.func @named(%x: f64, %old: tensor<4xf64>, %a: tensor<4x4xf64>, %sum: tensor<4xf64>) -> tensor<4xf64> {
  %v = linalg.fill ins(%x : f64) outs(%old : tensor<4xf64>) -> tensor<4xf64>
  %r = linalg.matvec ins(%a, %v : tensor<4x4xf64>, tensor<4xf64>) outs(%sum : tensor<4xf64>) -> tensor<4xf64>
  func.return %r : tensor<4xf64>
}
func.func @d_named(%x: f64, %old: tensor<4xf64>, %a: tensor<4x4xf64>, %sum: tensor<4xf64>, %seed0: tensor<4xf64>) {
  %r:5 = enzyme.autodiff @named(%x, %old, %a, %sum, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, tensor<4xf64>, tensor<4x4xf64>, tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>, f64, tensor<4xf64>, tensor<4x4xf64>, tensor<4xf64>)
  return
}

// A fill of a whole buffer overwrites it; a fill of a part does not.
// expect: args = const, active ; rets = active
func.func @fills(%x: f64, %y: f64) -> f64 {
  %i3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f64
  %a = memref.alloca() : memref<4xf64>
  %b = memref.alloca() : memref<4xf64>
  memref.store %x, %a[%i3] : memref<4xf64>
  memref.store %y, %b[%i3] : memref<4xf64>
  linalg.fill ins(%zero : f64) outs(%a : memref<4xf64>)
  %part = memref.subview %b[0] [2] [1] : memref<4xf64> to memref<2xf64, strided<[1]>>
  linalg.fill ins(%zero : f64) outs(%part : memref<2xf64, strided<[1]>>)
  %p = memref.load %a[%i3] : memref<4xf64>
  %q = memref.load %b[%i3] : memref<4xf64>
  %r = llvm.fadd %p, %q : f64
  func.return %r : f64
}
func.func @d_fills(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @fills(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// The short forms of map and reduce.
// expect: args = active, active, const, active ; rets = active
func.func @short(%x: tensor<4xf64>, %y: tensor<4xf64>, %old: tensor<4xf64>, %start: tensor<f64>) -> tensor<f64> {
  %m = linalg.map { arith.addf } ins(%x, %y : tensor<4xf64>, tensor<4xf64>) outs(%old : tensor<4xf64>)
  %r = linalg.reduce { arith.addf } ins(%m : tensor<4xf64>) outs(%start : tensor<f64>) dimensions = [0]
  func.return %r : tensor<f64>
}
func.func @d_short(%x: tensor<4xf64>, %y: tensor<4xf64>, %old: tensor<4xf64>, %start: tensor<f64>, %seed0: tensor<f64>) {
  %r:5 = enzyme.autodiff @short(%x, %y, %old, %start, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<f64>) -> (tensor<f64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<f64>)
  return
}

// One output is the old value of the other, which an earlier trip wrote. With no trips, it stays
// as it was.
// expect: args = active, active, active ; rets = active
func.func @carried(%x: tensor<?xf64>, %first: tensor<f64>, %second: tensor<f64>) -> tensor<f64> {
  %r:2 = linalg.reduce ins(%x, %x : tensor<?xf64>, tensor<?xf64>) outs(%first, %second : tensor<f64>, tensor<f64>) dimensions = [0] (%a: f64, %b: f64, %p: f64, %q: f64) {
    linalg.yield %a, %p : f64, f64
  }
  func.return %r#1 : tensor<f64>
}
func.func @d_carried(%x: tensor<?xf64>, %first: tensor<f64>, %second: tensor<f64>, %seed0: tensor<f64>) {
  %r:4 = enzyme.autodiff @carried(%x, %first, %second, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<?xf64>, tensor<f64>, tensor<f64>, tensor<f64>) -> (tensor<f64>, tensor<?xf64>, tensor<f64>, tensor<f64>)
  return
}

// A reduction on buffers reads one and writes the other.
// expect: args = dup, const ; rets = active
func.func @on_buffers(%x: memref<4xf64>, %unused: memref<4xf64>) -> f64 {
  %zero = arith.constant 0.0 : f64
  %sum = memref.alloca() : memref<f64>
  memref.store %zero, %sum[] : memref<f64>
  linalg.reduce ins(%x : memref<4xf64>) outs(%sum : memref<f64>) dimensions = [0] (%a: f64, %p: f64) {
    %s = llvm.fadd %a, %p : f64
    linalg.yield %s : f64
  }
  %r = memref.load %sum[] : memref<f64>
  func.return %r : f64
}
func.func @d_on_buffers(%x: memref<4xf64>, %dx: memref<4xf64>, %unused: memref<4xf64>, %dunused: memref<4xf64>, %seed0: f64) {
  %r = enzyme.autodiff @on_buffers(%x, %dx, %unused, %dunused, %seed0) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_dup>], ret_activity=[#enzyme<activity enzyme_active>]} : (memref<4xf64>, memref<4xf64>, memref<4xf64>, memref<4xf64>, f64) -> (f64)
  return
}

// A copy of a dense buffer keeps elements apart; one with gaps overwrites nothing for sure.
// expect: args = active, const, active ; rets = active
func.func @copies(%x: f64, %y: f64, %z: f64) -> f64 {
  %i0 = arith.constant 0 : index
  %i1 = arith.constant 1 : index
  %i2 = arith.constant 2 : index
  %a = memref.alloca() : memref<4xf64>
  %b = memref.alloca() : memref<4xf64>
  %e = memref.alloca() : memref<8xf64>
  memref.store %x, %a[%i0] : memref<4xf64>
  memref.store %y, %a[%i1] : memref<4xf64>
  memref.copy %a, %b : memref<4xf64> to memref<4xf64>
  %p = memref.load %b[%i0] : memref<4xf64>
  %f = memref.alloca() : memref<4xf64>
  memref.store %p, %f[%i1] : memref<4xf64>
  memref.store %z, %e[%i1] : memref<8xf64>
  %even = memref.subview %e[0] [4] [2] : memref<8xf64> to memref<4xf64, strided<[2]>>
  memref.copy %f, %even : memref<4xf64> to memref<4xf64, strided<[2]>>
  %q = memref.load %e[%i1] : memref<8xf64>
  %s = memref.load %e[%i2] : memref<8xf64>
  %r = llvm.fadd %q, %s : f64
  func.return %r : f64
}
func.func @d_copies(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @copies(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}
