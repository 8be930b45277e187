// A type whose table is in another file may have a finalizer.
// expect: args = active, active ; rets = active
// expect-warning: unknown-call
llvm.func @_FortranAInitialize(!llvm.ptr, !llvm.ptr, i32)
llvm.func @_FortranADestroy(!llvm.ptr)
llvm.mlir.global internal @_QMmEtarget(0.0 : f64) : f64
llvm.mlir.global external constant @_QMmEXdtXt() : i64

func.func @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %type = llvm.mlir.addressof @_QMmEXdtXt : !llvm.ptr
  %record = llvm.alloca %one x !llvm.array<2 x f64> : (i32) -> !llvm.ptr
  %descriptor = llvm.alloca %one x !llvm.array<5 x ptr> : (i32) -> !llvm.ptr
  %addendum = llvm.getelementptr %descriptor[3] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %second = llvm.getelementptr %record[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %record, %descriptor : !llvm.ptr, !llvm.ptr
  llvm.store %type, %addendum : !llvm.ptr, !llvm.ptr
  llvm.store %x, %record : f64, !llvm.ptr
  llvm.store %y, %second : f64, !llvm.ptr
  llvm.call @_FortranADestroy(%descriptor) : (!llvm.ptr) -> ()
  %r = llvm.load %record : !llvm.ptr -> f64
  func.return %r : f64
}
func.func @d_f(%x: f64, %y: f64, %seed: f64) {
  %r:3 = enzyme.autodiff @f(%x, %y, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}
