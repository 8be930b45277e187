// A string's inlined constructor calls the members that make and fill its storage.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE13_M_local_dataEv(!llvm.ptr) -> !llvm.ptr
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_Alloc_hiderC1EPcRKS3_(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7_M_dataEPc(!llvm.ptr, !llvm.ptr)
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE13_S_copy_charsEPcPKcS7_(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE13_M_set_lengthEm(!llvm.ptr, i64)
llvm.func @_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7_M_dataEv(!llvm.ptr) -> !llvm.ptr

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %capacity = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %string = llvm.alloca %one x !llvm.array<32 x i8> : (i64) -> !llvm.ptr
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %y, %b : f64, !llvm.ptr
  %a_end = llvm.getelementptr %a[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %b_end = llvm.getelementptr %b[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %local = llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE13_M_local_dataEv(%string) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_Alloc_hiderC1EPcRKS3_(%string, %local, %capacity) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  %block = llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm(%string, %capacity, %size) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  %spare = llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm(%string, %capacity, %size) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7_M_dataEPc(%string, %block) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE13_S_copy_charsEPcPKcS7_(%block, %a, %a_end) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE13_S_copy_charsEPcPKcS7_(%spare, %b, %b_end) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE13_M_set_lengthEm(%string, %size) : (!llvm.ptr, i64) -> ()
  %text = llvm.call @_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7_M_dataEv(%string) : (!llvm.ptr) -> !llvm.ptr
  %r = llvm.load %text : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
