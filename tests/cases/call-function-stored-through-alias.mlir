// A function that is stored in memory of the site's own, through an alias, is still called.
// expect: args = dup, const, const ; rets = dup
llvm.func @malloc(i64) -> !llvm.ptr

llvm.func internal @twice(%x: f64) -> f64 {
  %r = llvm.fadd %x, %x : f64
  llvm.return %r : f64
}

llvm.func internal @f(%x: f64, %put: !llvm.ptr, %get: !llvm.ptr) -> f64 {
  %size = llvm.mlir.constant(8 : i64) : i64
  %twice = llvm.mlir.addressof @twice : !llvm.ptr
  %table = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %table, %put : !llvm.ptr, !llvm.ptr
  %alias = llvm.load %get : !llvm.ptr -> !llvm.ptr
  llvm.store %twice, %alias : !llvm.ptr, !llvm.ptr
  %callee = llvm.load %table : !llvm.ptr -> !llvm.ptr
  %r = llvm.call %callee(%x) : !llvm.ptr, (f64) -> f64
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64, %box: !llvm.ptr) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx, %box, %box) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_const>, #enzyme.activity<enzyme_const>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %r, %dr : f64, f64
}
