// A kernel declares a buffer that its threads share.
gpu.module @kernels {
  gpu.func @stage(%x: f64, %y: f64, %out: memref<f64>) workgroup(%shared : memref<4xf64, 3>) kernel {
    %i = gpu.thread_id x
    %first = arith.constant 0 : index
    memref.store %x, %shared[%i] : memref<4xf64, 3>
    gpu.barrier
    %v = memref.load %shared[%first] : memref<4xf64, 3>
    memref.store %v, %out[] : memref<f64>
    gpu.return
  }
}
// expect: args = active, const, dup ; rets =
func.func @staged(%x: f64, %y: f64, %out: memref<f64>) {
  %i1 = arith.constant 1 : index
  %i4 = arith.constant 4 : index
  gpu.launch_func @kernels::@stage blocks in (%i1, %i1, %i1) threads in (%i4, %i1, %i1) args(%x : f64, %y : f64, %out : memref<f64>)
  func.return
}
func.func @d_staged(%x: f64, %y: f64, %out: memref<f64>, %dout: memref<f64>) {
  %r:2 = enzyme.autodiff @staged(%x, %y, %out, %dout) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>], ret_activity=[]} : (f64, f64, memref<f64>, memref<f64>) -> (f64, f64)
  return
}
