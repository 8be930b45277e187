// If %put and %get are one address, the call goes to @publish, which copies @input to @output.
// expect: args = dup, const, const ; rets = dup
llvm.mlir.global internal @input(0.0 : f64) : f64
llvm.mlir.global internal @output(0.0 : f64) : f64

llvm.func internal @publish() {
  %input = llvm.mlir.addressof @input : !llvm.ptr
  %output = llvm.mlir.addressof @output : !llvm.ptr
  %v = llvm.load %input : !llvm.ptr -> f64
  llvm.store %v, %output : f64, !llvm.ptr
  llvm.return
}

llvm.func internal @f(%x: f64, %put: !llvm.ptr, %get: !llvm.ptr) -> f64 {
  %input = llvm.mlir.addressof @input : !llvm.ptr
  %output = llvm.mlir.addressof @output : !llvm.ptr
  %publish = llvm.mlir.addressof @publish : !llvm.ptr
  llvm.store %x, %input : f64, !llvm.ptr
  llvm.store %publish, %put : !llvm.ptr, !llvm.ptr
  %callee = llvm.load %get : !llvm.ptr -> !llvm.ptr
  llvm.call %callee() : !llvm.ptr, () -> ()
  %r = llvm.load %output : !llvm.ptr -> f64
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64, %box: !llvm.ptr) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx, %box, %box) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_const>, #enzyme.activity<enzyme_const>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, !llvm.ptr, !llvm.ptr) -> (f64, f64)
  return %r, %dr : f64, f64
}
