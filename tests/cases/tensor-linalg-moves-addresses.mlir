// linalg copies a table of addresses, and x is written through the copy. y reaches nothing.
// expect: args = dup, const ; rets = dup
func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %first = arith.constant 0 : index
  %cell = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %cell : !llvm.ptr to i64
  %table = memref.alloca() : memref<2xi64>
  %copy = memref.alloca() : memref<2xi64>
  linalg.fill ins(%address : i64) outs(%table : memref<2xi64>)
  linalg.copy ins(%table : memref<2xi64>) outs(%copy : memref<2xi64>)
  %bits = memref.load %copy[%first] : memref<2xi64>
  %same = llvm.inttoptr %bits : i64 to !llvm.ptr
  llvm.store %x, %same : f64, !llvm.ptr
  %r = llvm.load %cell : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r, %dr = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr : f64
}
