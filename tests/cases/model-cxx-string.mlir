// The bytes of x travel through three strings and back. Those of y stay in a string of their own.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1Ev(!llvm.ptr)
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKcm(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1ERKS4_(!llvm.ptr, !llvm.ptr)
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1EOS4_(!llvm.ptr, !llvm.ptr)
llvm.func @_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE5c_strEv(!llvm.ptr) -> !llvm.ptr
llvm.func @_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4sizeEv(!llvm.ptr) -> i64
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEED1Ev(!llvm.ptr)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %first = llvm.alloca %one x !llvm.array<32 x i8> : (i64) -> !llvm.ptr
  %copy = llvm.alloca %one x !llvm.array<32 x i8> : (i64) -> !llvm.ptr
  %moved = llvm.alloca %one x !llvm.array<32 x i8> : (i64) -> !llvm.ptr
  %other = llvm.alloca %one x !llvm.array<32 x i8> : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1Ev(%first) : (!llvm.ptr) -> ()
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1Ev(%other) : (!llvm.ptr) -> ()
  %s0 = llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKcm(%first, %a, %size) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  %s1 = llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm(%other, %b, %size) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1ERKS4_(%copy, %s0) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1EOS4_(%moved, %copy) : (!llvm.ptr, !llvm.ptr) -> ()
  %text = llvm.call @_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE5c_strEv(%moved) : (!llvm.ptr) -> !llvm.ptr
  %r = llvm.load %text : !llvm.ptr -> f64
  %length = llvm.call @_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4sizeEv(%other) : (!llvm.ptr) -> i64
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEED1Ev(%other) : (!llvm.ptr) -> ()
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
