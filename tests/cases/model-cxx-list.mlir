// After the first of two nodes is unhooked, the head of a list leads to the second. The list that
// holds y is another one.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_ZNSt8__detail15_List_node_base7_M_hookEPS0_(!llvm.ptr, !llvm.ptr)
llvm.func @_ZNSt8__detail15_List_node_base9_M_unhookEv(!llvm.ptr)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %head = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %first = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %second = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %other_head = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %other = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %last = llvm.getelementptr %head[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %head, %head : !llvm.ptr, !llvm.ptr
  llvm.store %head, %last : !llvm.ptr, !llvm.ptr
  %other_last = llvm.getelementptr %other_head[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %other_head, %other_head : !llvm.ptr, !llvm.ptr
  llvm.store %other_head, %other_last : !llvm.ptr, !llvm.ptr
  %a = llvm.getelementptr %second[16] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %a : f64, !llvm.ptr
  %b = llvm.getelementptr %other[16] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %b : f64, !llvm.ptr
  llvm.call @_ZNSt8__detail15_List_node_base7_M_hookEPS0_(%first, %head) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt8__detail15_List_node_base7_M_hookEPS0_(%second, %head) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt8__detail15_List_node_base7_M_hookEPS0_(%other, %other_head) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt8__detail15_List_node_base9_M_unhookEv(%first) : (!llvm.ptr) -> ()
  %front = llvm.load %head : !llvm.ptr -> !llvm.ptr
  %value = llvm.getelementptr %front[16] : (!llvm.ptr) -> !llvm.ptr, i8
  %r = llvm.load %value : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
