// A failed assert_eq! is a generic function, and slices and cells have panics of their own. None
// returns, so y reaches nothing.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_RINvNtCs1a2B3c_4core9panicking13assert_failedjjEB4_(i8, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @_RNvNvNtCs1a2B3c_4core5slice20copy_from_slice_impl17len_mismatch_fail(i64, i64, !llvm.ptr)
llvm.func @_RNvNtCs1a2B3c_4core4cell22panic_already_borrowed(!llvm.ptr)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %shown = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  llvm.store %y, %shown : f64, !llvm.ptr
  %op = llvm.mlir.constant(0 : i8) : i8
  %bits = llvm.bitcast %y : f64 to i64
  %kind = llvm.fptosi %y : f64 to i32
  llvm.switch %kind : i32, ^done [1: ^assert, 2: ^slice, 3: ^cell]
^assert:
  llvm.call @_RINvNtCs1a2B3c_4core9panicking13assert_failedjjEB4_(%op, %shown, %shown, %null, %null, %null) : (i8, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.unreachable
^slice:
  llvm.call @_RNvNvNtCs1a2B3c_4core5slice20copy_from_slice_impl17len_mismatch_fail(%bits, %one, %null) : (i64, i64, !llvm.ptr) -> ()
  llvm.unreachable
^cell:
  llvm.call @_RNvNtCs1a2B3c_4core4cell22panic_already_borrowed(%shown) : (!llvm.ptr) -> ()
  llvm.unreachable
^done:
  return %x : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
