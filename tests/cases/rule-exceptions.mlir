// The type of an exception says where in it a handler's pointer may point.
// expect-no-warning
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @__cxa_allocate_exception(i64) -> !llvm.ptr
llvm.func @__cxa_throw(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @__cxa_begin_catch(!llvm.ptr) -> !llvm.ptr
llvm.mlir.global external @_ZTVN10__cxxabiv117__class_type_infoE() : !llvm.array<0 x ptr>
llvm.mlir.global external @_ZTVN10__cxxabiv120__si_class_type_infoE() : !llvm.array<0 x ptr>
llvm.mlir.global external @_ZTVN10__cxxabiv121__vmi_class_type_infoE() : !llvm.array<0 x ptr>
llvm.mlir.global external constant @_ZTIPd() : !llvm.ptr
llvm.mlir.global external constant @_ZTISt13runtime_error() : !llvm.ptr
llvm.mlir.global internal constant @_ZTI4Base() : !llvm.struct<(ptr, ptr)> {
  %table = llvm.mlir.addressof @_ZTVN10__cxxabiv117__class_type_infoE : !llvm.ptr
  %methods = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %0 = llvm.mlir.zero : !llvm.struct<(ptr, ptr)>
  %1 = llvm.insertvalue %methods, %0[0] : !llvm.struct<(ptr, ptr)>
  llvm.return %1 : !llvm.struct<(ptr, ptr)>
}
llvm.mlir.global internal constant @_ZTI7Derived() : !llvm.struct<(ptr, ptr, ptr)> {
  %table = llvm.mlir.addressof @_ZTVN10__cxxabiv120__si_class_type_infoE : !llvm.ptr
  %methods = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %0 = llvm.mlir.zero : !llvm.struct<(ptr, ptr, ptr)>
  %1 = llvm.insertvalue %methods, %0[0] : !llvm.struct<(ptr, ptr, ptr)>
  %base0 = llvm.mlir.addressof @_ZTI4Base : !llvm.ptr
  %2 = llvm.insertvalue %base0, %1[2] : !llvm.struct<(ptr, ptr, ptr)>
  llvm.return %2 : !llvm.struct<(ptr, ptr, ptr)>
}
llvm.mlir.global internal constant @_ZTI5Error() : !llvm.struct<(ptr, ptr, ptr)> {
  %table = llvm.mlir.addressof @_ZTVN10__cxxabiv120__si_class_type_infoE : !llvm.ptr
  %methods = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %0 = llvm.mlir.zero : !llvm.struct<(ptr, ptr, ptr)>
  %1 = llvm.insertvalue %methods, %0[0] : !llvm.struct<(ptr, ptr, ptr)>
  %base0 = llvm.mlir.addressof @_ZTISt13runtime_error : !llvm.ptr
  %2 = llvm.insertvalue %base0, %1[2] : !llvm.struct<(ptr, ptr, ptr)>
  llvm.return %2 : !llvm.struct<(ptr, ptr, ptr)>
}
llvm.mlir.global internal constant @_ZTI4Both() : !llvm.struct<(ptr, ptr, ptr, ptr)> {
  %table = llvm.mlir.addressof @_ZTVN10__cxxabiv121__vmi_class_type_infoE : !llvm.ptr
  %methods = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %0 = llvm.mlir.zero : !llvm.struct<(ptr, ptr, ptr, ptr)>
  %1 = llvm.insertvalue %methods, %0[0] : !llvm.struct<(ptr, ptr, ptr, ptr)>
  %base0 = llvm.mlir.addressof @_ZTI4Base : !llvm.ptr
  %2 = llvm.insertvalue %base0, %1[2] : !llvm.struct<(ptr, ptr, ptr, ptr)>
  %base1 = llvm.mlir.addressof @_ZTI5Error : !llvm.ptr
  %3 = llvm.insertvalue %base1, %2[3] : !llvm.struct<(ptr, ptr, ptr, ptr)>
  llvm.return %3 : !llvm.struct<(ptr, ptr, ptr, ptr)>
}
llvm.mlir.global internal constant @_ZTI4Last() : !llvm.struct<(ptr, ptr, ptr)> {
  %table = llvm.mlir.addressof @_ZTVN10__cxxabiv120__si_class_type_infoE : !llvm.ptr
  %methods = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %0 = llvm.mlir.zero : !llvm.struct<(ptr, ptr, ptr)>
  %1 = llvm.insertvalue %methods, %0[0] : !llvm.struct<(ptr, ptr, ptr)>
  %base0 = llvm.mlir.addressof @_ZTI4Both : !llvm.ptr
  %2 = llvm.insertvalue %base0, %1[2] : !llvm.struct<(ptr, ptr, ptr)>
  llvm.return %2 : !llvm.struct<(ptr, ptr, ptr)>
}

llvm.func @pair(%x: f64, %y: f64) -> !llvm.ptr {
  %size = llvm.mlir.constant(16 : i64) : i64
  %first = llvm.call @__cxa_allocate_exception(%size) : (i64) -> !llvm.ptr
  %second = llvm.getelementptr %first[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %x, %first : f64, !llvm.ptr
  llvm.store %y, %second : f64, !llvm.ptr
  llvm.return %first : !llvm.ptr
}

// With one base class after another, the handler reads the first field.
// expect: args = active, const ; rets = active
llvm.func @single_base(%x: f64, %y: f64) -> f64 attributes {personality = @__gxx_personality_v0} {
  %type = llvm.mlir.addressof @_ZTI7Derived : !llvm.ptr
  %fields = llvm.call @pair(%x, %y) : (f64, f64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.invoke @__cxa_throw(%fields, %type, %null) to ^never unwind ^handler : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
^never:
  llvm.unreachable
^handler:
  %pad = llvm.landingpad (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %exception = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
  %caught = llvm.call @__cxa_begin_catch(%exception) : (!llvm.ptr) -> !llvm.ptr
  %r = llvm.load %caught : !llvm.ptr -> f64
  llvm.return %r : f64
}
func.func @d_single_base(%x: f64, %y: f64, %seed: f64) {
  %r:3 = enzyme.autodiff @single_base(%x, %y, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// So it does if the base is one of the standard library's.
// expect: args = active, const ; rets = active
llvm.func @library_base(%x: f64, %y: f64) -> f64 attributes {personality = @__gxx_personality_v0} {
  %type = llvm.mlir.addressof @_ZTI5Error : !llvm.ptr
  %fields = llvm.call @pair(%x, %y) : (f64, f64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.invoke @__cxa_throw(%fields, %type, %null) to ^never unwind ^handler : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
^never:
  llvm.unreachable
^handler:
  %pad = llvm.landingpad (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %exception = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
  %caught = llvm.call @__cxa_begin_catch(%exception) : (!llvm.ptr) -> !llvm.ptr
  %r = llvm.load %caught : !llvm.ptr -> f64
  llvm.return %r : f64
}
func.func @d_library_base(%x: f64, %y: f64, %seed: f64) {
  %r:3 = enzyme.autodiff @library_base(%x, %y, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A second base class, at any remove, may start at the second field.
// expect: args = active, active ; rets = active
llvm.func @two_bases(%x: f64, %y: f64) -> f64 attributes {personality = @__gxx_personality_v0} {
  %type = llvm.mlir.addressof @_ZTI4Last : !llvm.ptr
  %fields = llvm.call @pair(%x, %y) : (f64, f64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.invoke @__cxa_throw(%fields, %type, %null) to ^never unwind ^handler : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
^never:
  llvm.unreachable
^handler:
  %pad = llvm.landingpad (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %exception = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
  %caught = llvm.call @__cxa_begin_catch(%exception) : (!llvm.ptr) -> !llvm.ptr
  %r = llvm.load %caught : !llvm.ptr -> f64
  llvm.return %r : f64
}
func.func @d_two_bases(%x: f64, %y: f64, %seed: f64) {
  %r:3 = enzyme.autodiff @two_bases(%x, %y, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}

// A handler gets a thrown pointer itself.
// expect: args = active, active ; rets = active
llvm.func @pointer(%x: f64, %y: f64) -> f64 attributes {personality = @__gxx_personality_v0} {
  %type = llvm.mlir.addressof @_ZTIPd : !llvm.ptr
  %fields = llvm.call @pair(%x, %y) : (f64, f64) -> !llvm.ptr
  %size = llvm.mlir.constant(8 : i64) : i64
  %box = llvm.call @__cxa_allocate_exception(%size) : (i64) -> !llvm.ptr
  llvm.store %fields, %box : !llvm.ptr, !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.invoke @__cxa_throw(%box, %type, %null) to ^never unwind ^handler : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
^never:
  llvm.unreachable
^handler:
  %pad = llvm.landingpad (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %exception = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
  %caught = llvm.call @__cxa_begin_catch(%exception) : (!llvm.ptr) -> !llvm.ptr
  %r = llvm.load %caught : !llvm.ptr -> f64
  llvm.return %r : f64
}
func.func @d_pointer(%x: f64, %y: f64, %seed: f64) {
  %r:3 = enzyme.autodiff @pointer(%x, %y, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}
