// Hashing y, timing, formatting a stream and making an error from a string all leave y where it is.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @_ZNSt8ios_base4InitC1Ev(!llvm.ptr)
llvm.func @_ZNSt6chrono3_V212steady_clock3nowEv() -> i64
llvm.func @_ZSt11_Hash_bytesPKvmm(!llvm.ptr, i64, i64) -> i64
llvm.func @_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm(!llvm.ptr, i64) -> i64
llvm.func @_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St5_Setw(!llvm.ptr, i32) -> !llvm.ptr
llvm.func @_ZNSt14overflow_errorC1ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE(!llvm.ptr, !llvm.ptr)
llvm.func @_ZNSt9exceptionD2Ev(!llvm.ptr)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %key = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  %policy = llvm.alloca %one x !llvm.array<16 x i8> : (i64) -> !llvm.ptr
  %stream = llvm.alloca %one x !llvm.array<272 x i8> : (i64) -> !llvm.ptr
  %error = llvm.alloca %one x !llvm.array<16 x i8> : (i64) -> !llvm.ptr
  %init = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  llvm.store %y, %key : f64, !llvm.ptr
  %width = llvm.load %key : !llvm.ptr -> i32
  llvm.call @_ZNSt8ios_base4InitC1Ev(%init) : (!llvm.ptr) -> ()
  %now = llvm.call @_ZNSt6chrono3_V212steady_clock3nowEv() : () -> i64
  %hash = llvm.call @_ZSt11_Hash_bytesPKvmm(%key, %size, %one) : (!llvm.ptr, i64, i64) -> i64
  %buckets = llvm.call @_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm(%policy, %hash) : (!llvm.ptr, i64) -> i64
  %again = llvm.call @_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St5_Setw(%stream, %width) : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.call @_ZNSt14overflow_errorC1ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE(%error, %key) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @_ZNSt9exceptionD2Ev(%error) : (!llvm.ptr) -> ()
  return %x : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
