// Ops on whole buffers that keep more than they seem to.
// expect-no-warning

// A contraction adds to its output even if it visits each element once.
// expect: args = active, active ; rets = active
func.func @outer_product(%a: tensor<4xf64>, %sum: tensor<4x4xf64>) -> tensor<4x4xf64> {
  %r = "linalg.contract"(%a, %a, %sum) <{indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], operandSegmentSizes = array<i32: 2, 1>}> ({
  ^element(%p: f64, %q: f64, %s: f64):
    %m = arith.mulf %p, %q : f64
    %t = arith.addf %s, %m : f64
    linalg.yield %t : f64
  }) : (tensor<4xf64>, tensor<4xf64>, tensor<4x4xf64>) -> tensor<4x4xf64>
  func.return %r : tensor<4x4xf64>
}
func.func @d_outer_product(%a: tensor<4xf64>, %sum: tensor<4x4xf64>, %seed0: tensor<4x4xf64>) {
  %r:3 = enzyme.autodiff @outer_product(%a, %sum, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<4x4xf64>, tensor<4x4xf64>) -> (tensor<4x4xf64>, tensor<4xf64>, tensor<4x4xf64>)
  return
}

// The lanes of a transfer may be addresses.
// expect: args = active ; rets = active
func.func @transferred_addresses(%x: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %i0 = arith.constant 0 : index
  %a = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  %n = llvm.ptrtoint %a : !llvm.ptr to i64
  %to = memref.alloca() : memref<2xi64>
  %v = vector.broadcast %n : i64 to vector<2xi64>
  vector.transfer_write %v, %to[%i0] : vector<2xi64>, memref<2xi64>
  %m = memref.load %to[%i0] : memref<2xi64>
  %p = llvm.inttoptr %m : i64 to !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_transferred_addresses(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @transferred_addresses(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
