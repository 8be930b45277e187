// Rust's allocator is known under its mangled name, and a panic that y decides on passes no
// derivative.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_RNvCs1a2B3c_7___rustc12___rust_alloc(i64, i64) -> !llvm.ptr
llvm.func @__rust_dealloc(!llvm.ptr, i64, i64)
llvm.func @_ZN4core9panicking18panic_bounds_check17h0123456789abcdefE(i64, i64, !llvm.ptr)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %block = llvm.call @_RNvCs1a2B3c_7___rustc12___rust_alloc(%size, %size) : (i64, i64) -> !llvm.ptr
  llvm.store %x, %block : f64, !llvm.ptr
  %index = llvm.fptoui %y : f64 to i64
  %inside = llvm.icmp "ult" %index, %one : i64
  llvm.cond_br %inside, ^read, ^panic
^panic:
  %place = llvm.mlir.zero : !llvm.ptr
  llvm.call @_ZN4core9panicking18panic_bounds_check17h0123456789abcdefE(%index, %one, %place) : (i64, i64, !llvm.ptr) -> ()
  llvm.unreachable
^read:
  %r = llvm.load %block : !llvm.ptr -> f64
  llvm.call @__rust_dealloc(%block, %size, %size) : (!llvm.ptr, i64, i64) -> ()
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
