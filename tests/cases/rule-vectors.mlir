// Transfers, and the lanes of small vectors.
// expect-no-warning

// A transfer reads its padding too, and a write leaves the rest of the buffer.
// expect: args = dup, active, active, const ; rets = active
func.func @transfers(%a: memref<4xf64>, %pad: f64, %x: f64, %n: index) -> f64 {
  %i3 = arith.constant 3 : index
  %i0 = arith.constant 0 : index
  %b = memref.alloca() : memref<4xf64>
  memref.store %x, %b[%i3] : memref<4xf64>
  %v = vector.transfer_read %a[%n], %pad : memref<4xf64>, vector<2xf64>
  vector.transfer_write %v, %b[%i0] : vector<2xf64>, memref<4xf64>
  %r = memref.load %b[%n] : memref<4xf64>
  func.return %r : f64
}
func.func @d_transfers(%a: memref<4xf64>, %da: memref<4xf64>, %pad: f64, %x: f64, %n: index, %seed0: f64) {
  %r:3 = enzyme.autodiff @transfers(%a, %da, %pad, %x, %n, %seed0) {activity=[#enzyme<activity enzyme_dup>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (memref<4xf64>, memref<4xf64>, f64, f64, index, f64) -> (f64, f64, f64)
  return
}

// On a tensor, a write gives a new tensor.
// expect: args = active, active ; rets = active
func.func @tensor_transfer(%v: vector<2xf64>, %t: tensor<4xf64>) -> tensor<4xf64> {
  %i0 = arith.constant 0 : index
  %r = vector.transfer_write %v, %t[%i0] : vector<2xf64>, tensor<4xf64>
  func.return %r : tensor<4xf64>
}
func.func @d_tensor_transfer(%v: vector<2xf64>, %t: tensor<4xf64>, %seed0: tensor<4xf64>) {
  %r:3 = enzyme.autodiff @tensor_transfer(%v, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (vector<2xf64>, tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>, vector<2xf64>, tensor<4xf64>)
  return
}

// Lanes stay apart through arithmetic, shuffles and memory.
// expect: args = active, const ; rets = active
func.func @lanes(%x: f64, %y: f64) -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %u = llvm.mlir.poison : vector<2xf64>
  %a = llvm.insertelement %x, %u[%c0 : i64] : vector<2xf64>
  %b = llvm.insertelement %y, %a[%c1 : i64] : vector<2xf64>
  %m = llvm.fmul %b, %b : vector<2xf64>
  %s = llvm.shufflevector %m, %u [1, 0] : vector<2xf64>
  %p = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  llvm.store %s, %p : vector<2xf64>, !llvm.ptr
  %at1 = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at1 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_lanes(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @lanes(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A bitcast to another number of lanes mixes them.
// expect: args = active ; rets = active
func.func @bitcast(%x: f64) -> f32 {
  %c1 = arith.constant 1 : i64
  %v = llvm.bitcast %x : f64 to vector<2xf32>
  %r = llvm.extractelement %v[%c1 : i64] : vector<2xf32>
  func.return %r : f32
}
func.func @d_bitcast(%x: f64, %seed0: f32) {
  %r:2 = enzyme.autodiff @bitcast(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f32) -> (f32, f64)
  return
}

// An op on lanes may also take a scalar.
// expect: args = active ; rets = active
func.func @ragged(%x: vector<2xf64>) -> f64 {
  %false = arith.constant false
  %c1 = arith.constant 1 : i64
  %bits = llvm.bitcast %x : vector<2xf64> to vector<2xi64>
  %m = llvm.call_intrinsic "llvm.abs.v2i64"(%bits, %false) : (vector<2xi64>, i1) -> vector<2xi64>
  %w = llvm.bitcast %m : vector<2xi64> to vector<2xf64>
  %r = llvm.extractelement %w[%c1 : i64] : vector<2xf64>
  func.return %r : f64
}
func.func @d_ragged(%x: vector<2xf64>, %seed0: f64) {
  %r:2 = enzyme.autodiff @ragged(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (vector<2xf64>, f64) -> (f64, vector<2xf64>)
  return
}
