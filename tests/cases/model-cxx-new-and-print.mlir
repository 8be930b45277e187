// operator new gives separate blocks, and a number that is only written to a stream reaches
// nothing.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_Znwm(i64) -> !llvm.ptr
llvm.func @_ZdlPvm(!llvm.ptr, i64)
llvm.func @_ZNSolsEd(!llvm.ptr, f64) -> !llvm.ptr

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %stream = llvm.alloca %one x !llvm.array<272 x i8> : (i64) -> !llvm.ptr
  %a = llvm.call @_Znwm(%size) : (i64) -> !llvm.ptr
  %b = llvm.call @_Znwm(%size) : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  %shown = llvm.load %b : !llvm.ptr -> f64
  %again = llvm.call @_ZNSolsEd(%stream, %shown) : (!llvm.ptr, f64) -> !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  llvm.call @_ZdlPvm(%a, %size) : (!llvm.ptr, i64) -> ()
  llvm.call @_ZdlPvm(%b, %size) : (!llvm.ptr, i64) -> ()
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
