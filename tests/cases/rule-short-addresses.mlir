// Where an address is put in 32 bits, sums on 32 bits may be addresses.
// expect: args = active ; rets = active
func.func @sum(%x: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %eight = llvm.mlir.constant(8 : i32) : i32
  %a = llvm.alloca %one x !llvm.array<2 x f64> : (i32) -> !llvm.ptr
  %second = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %second : f64, !llvm.ptr
  %bits = llvm.ptrtoint %a : !llvm.ptr to i32
  %next = llvm.add %bits, %eight : i32
  %p = llvm.inttoptr %next : i32 to !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_sum(%x: f64, %seed: f64) {
  %r:2 = enzyme.autodiff @sum(%x, %seed) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}

// expect: args = active ; rets = active
func.func @atomic(%x: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %eight = llvm.mlir.constant(8 : i32) : i32
  %a = llvm.alloca %one x !llvm.array<2 x f64> : (i32) -> !llvm.ptr
  %second = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %second : f64, !llvm.ptr
  %bits = llvm.ptrtoint %a : !llvm.ptr to i32
  %cursor = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %bits, %cursor : i32, !llvm.ptr
  %old = llvm.atomicrmw add %cursor, %eight monotonic : !llvm.ptr, i32
  %next = llvm.load %cursor : !llvm.ptr -> i32
  %p = llvm.inttoptr %next : i32 to !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_atomic(%x: f64, %seed: f64) {
  %r:2 = enzyme.autodiff @atomic(%x, %seed) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64) -> (f64, f64)
  return
}
