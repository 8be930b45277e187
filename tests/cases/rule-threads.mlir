// Code that several threads run: each may read what another wrote.
// expect-no-warning

// One thread's store does not hide another's, at any depth.
// expect: args = active, dup, const ; rets =
func.func @launch(%x: f64, %out: memref<f64>, %t: i1) {
  %i1 = arith.constant 1 : index
  %i4 = arith.constant 4 : index
  %i0 = arith.constant 0 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %i1, %gy = %i1, %gz = %i1) threads(%tx, %ty, %tz) in (%sx = %i4, %sy = %i1, %sz = %i1) workgroup(%shared : memref<4xf64, 3>) {
    %v = memref.load %shared[%tx] : memref<4xf64, 3>
    memref.store %v, %out[] : memref<f64>
    memref.store %x, %shared[%i0] : memref<4xf64, 3>
    gpu.terminator
  }
  func.return
}
func.func @d_launch(%x: f64, %out: memref<f64>, %dout: memref<f64>, %t: i1) {
  %r = enzyme.autodiff @launch(%x, %out, %dout, %t) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>, #enzyme<activity enzyme_const>], ret_activity=[]} : (f64, memref<f64>, memref<f64>, i1) -> (f64)
  return
}

// A buffer from outside the parallel loop is cleared, and then filled by another thread.
// expect: args = active, dup ; rets =
func.func @cleared(%x: f64, %out: memref<4xf64>) {
  %i0 = arith.constant 0 : index
  %i2 = arith.constant 2 : index
  %i1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %m = memref.alloca() : memref<4xf64>
  scf.parallel (%i) = (%i0) to (%i2) step (%i1) {
    %first = arith.cmpi eq, %i, %i0 : index
    scf.if %first {
      memref.store %zero, %m[%i0] : memref<4xf64>
      gpu.barrier
      gpu.barrier
      %v = memref.load %m[%i0] : memref<4xf64>
      memref.store %v, %out[%i] : memref<4xf64>
    } else {
      gpu.barrier
      memref.store %x, %m[%i0] : memref<4xf64>
      gpu.barrier
    }
  }
  func.return
}
func.func @d_cleared(%x: f64, %out: memref<4xf64>, %dout: memref<4xf64>) {
  %r = enzyme.autodiff @cleared(%x, %out, %dout) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>], ret_activity=[]} : (f64, memref<4xf64>, memref<4xf64>) -> (f64)
  return
}

// The same with a variable that the threads of one block share.
// expect: args = active, dup ; rets =
func.func @block_variable(%x: f64, %out: memref<4xf64>) {
  %i0 = arith.constant 0 : index
  %i2 = arith.constant 2 : index
  %i1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  scf.parallel (%b) = (%i0) to (%i2) step (%i1) {
    %m = memref.alloca() : memref<f64>
    scf.parallel (%i) = (%i0) to (%i2) step (%i1) {
      %first = arith.cmpi eq, %i, %i0 : index
      scf.if %first {
        memref.store %zero, %m[] : memref<f64>
        gpu.barrier
        gpu.barrier
        %v = memref.load %m[] : memref<f64>
        memref.store %v, %out[%b] : memref<4xf64>
      } else {
        gpu.barrier
        memref.store %x, %m[] : memref<f64>
        gpu.barrier
      }
    }
  }
  func.return
}
func.func @d_block_variable(%x: f64, %out: memref<4xf64>, %dout: memref<4xf64>) {
  %r = enzyme.autodiff @block_variable(%x, %out, %dout) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>], ret_activity=[]} : (f64, memref<4xf64>, memref<4xf64>) -> (f64)
  return
}

// A thread's own variable is overwritten as usual.
// expect: args = const, active, dup ; rets =
func.func @own_variable(%x: f64, %y: f64, %out: memref<4xf64>) {
  %i0 = arith.constant 0 : index
  %i4 = arith.constant 4 : index
  %i1 = arith.constant 1 : index
  scf.parallel (%i) = (%i0) to (%i4) step (%i1) {
    %m = memref.alloca() : memref<f64>
    memref.store %x, %m[] : memref<f64>
    memref.store %y, %m[] : memref<f64>
    %v = memref.load %m[] : memref<f64>
    memref.store %v, %out[%i] : memref<4xf64>
  }
  func.return
}
func.func @d_own_variable(%x: f64, %y: f64, %out: memref<4xf64>, %dout: memref<4xf64>) {
  %r:2 = enzyme.autodiff @own_variable(%x, %y, %out, %dout) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_dup>], ret_activity=[]} : (f64, f64, memref<4xf64>, memref<4xf64>) -> (f64, f64)
  return
}

// A kernel reads before it writes, but it runs many times.
gpu.module @kernels {
  gpu.func @shift(%x: f64, %y: f64, %m: memref<f64>, %out: memref<f64>) kernel {
    %v = memref.atomic_rmw addf %x, %m[] : (f64, memref<f64>) -> f64
    memref.store %v, %out[] : memref<f64>
    gpu.return
  }
}
// expect: args = active, const ; rets = active
func.func @launch_func(%x: f64, %y: f64) -> f64 {
  %i1 = arith.constant 1 : index
  %i4 = arith.constant 4 : index
  %m = memref.alloc() : memref<f64>
  %out = memref.alloc() : memref<f64>
  gpu.launch_func @kernels::@shift blocks in (%i1, %i1, %i1) threads in (%i4, %i1, %i1) args(%x : f64, %y : f64, %m : memref<f64>, %out : memref<f64>)
  %r = memref.load %out[] : memref<f64>
  func.return %r : f64
}
func.func @d_launch_func(%x: f64, %y: f64, %seed0: f64) {
  %r:3 = enzyme.autodiff @launch_func(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// An atomic update keeps the old value, and gives it without the operand.
// expect: args = active, active, const ; rets = active
func.func @atomics(%x: f64, %y: f64, %z: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %p = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %a = llvm.atomicrmw fadd %p, %y monotonic : !llvm.ptr, f64
  %r = llvm.atomicrmw fadd %p, %z monotonic : !llvm.ptr, f64
  func.return %r : f64
}
func.func @d_atomics(%x: f64, %y: f64, %z: f64, %seed0: f64) {
  %r:4 = enzyme.autodiff @atomics(%x, %y, %z, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64, f64) -> (f64, f64, f64, f64)
  return
}

// A pointer is published by a compare-and-exchange, and then moved by an atomic addition.
// expect: args = active ; rets = active
func.func @atomic_pointer(%x: f64) -> f64 {
  %c2 = arith.constant 2 : i64
  %c1 = arith.constant 1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %c8 = arith.constant 8 : i64
  %a = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %null, %slot : !llvm.ptr, !llvm.ptr
  %old = llvm.cmpxchg %slot, %null, %a monotonic monotonic : !llvm.ptr, !llvm.ptr
  %n = llvm.atomicrmw add %slot, %c8 monotonic : !llvm.ptr, i64
  %p = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at1 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_atomic_pointer(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @atomic_pointer(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// A pointer that is stored plainly is moved by an atomic addition.
// expect: args = active ; rets = active
func.func @atomic_bump(%x: f64) -> f64 {
  %c2 = arith.constant 2 : i64
  %c1 = arith.constant 1 : i64
  %c8 = arith.constant 8 : i64
  %a = llvm.alloca %c2 x f64 : (i64) -> !llvm.ptr
  %slot = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
  llvm.store %a, %slot : !llvm.ptr, !llvm.ptr
  %n = llvm.atomicrmw add %slot, %c8 monotonic : !llvm.ptr, i64
  %p = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %p : f64, !llvm.ptr
  %at1 = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %at1 : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_atomic_bump(%x: f64, %seed0: f64) {
  %r:2 = enzyme.autodiff @atomic_bump(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
