// x reaches the result inside a thrown object.
// expect: args = dup, const ; rets = dup
// expect-no-warning
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @__cxa_allocate_exception(i64) -> !llvm.ptr
llvm.func @__cxa_throw(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @__cxa_begin_catch(!llvm.ptr) -> !llvm.ptr
llvm.func @__cxa_end_catch()

llvm.func @f(%x: f64, %unused: f64) -> f64 attributes {personality = @__gxx_personality_v0} {
  %size = llvm.mlir.constant(8 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %object = llvm.call @__cxa_allocate_exception(%size) : (i64) -> !llvm.ptr
  llvm.store %x, %object : f64, !llvm.ptr
  llvm.invoke @__cxa_throw(%object, %null, %null) to ^never unwind ^handler : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
^never:
  llvm.unreachable
^handler:
  %pad = llvm.landingpad (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %exception = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
  %caught = llvm.call @__cxa_begin_catch(%exception) : (!llvm.ptr) -> !llvm.ptr
  %r = llvm.load %caught : !llvm.ptr -> f64
  llvm.call @__cxa_end_catch() : () -> ()
  llvm.return %r : f64
}

func.func @df(%x: f64, %dx: f64, %unused: f64, %dunused: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %unused, %dunused) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
