// Assignment copies an allocatable component, so the copy keeps x when the original is overwritten.
// expect: args = dup, dup ; rets = dup
// expect-no-warning
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @_FortranAAssign(!llvm.ptr, !llvm.ptr, !llvm.ptr, i32)

func.func private @f(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %line = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %from = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %to = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %s = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %s, %a : !llvm.ptr, !llvm.ptr
  llvm.store %x, %s : f64, !llvm.ptr
  llvm.store %a, %from : !llvm.ptr, !llvm.ptr
  llvm.store %b, %to : !llvm.ptr, !llvm.ptr
  llvm.call @_FortranAAssign(%to, %from, %null, %line) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.store %y, %s : f64, !llvm.ptr
  %copy = llvm.load %b : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %copy : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}

// So it does with a component of a component, and when a callee makes the copy.
llvm.func @assign(%to: !llvm.ptr, %from: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %line = llvm.mlir.constant(1 : i32) : i32
  llvm.call @_FortranAAssign(%to, %from, %null, %line) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}
// expect: args = active, active ; rets = active
func.func private @nested(%x: f64, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(8 : i64) : i64
  %a = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %from = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %to = llvm.alloca %one x !llvm.array<24 x i8> : (i64) -> !llvm.ptr
  %outer = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %inner = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %outer, %a : !llvm.ptr, !llvm.ptr
  llvm.store %inner, %outer : !llvm.ptr, !llvm.ptr
  llvm.store %x, %inner : f64, !llvm.ptr
  llvm.store %a, %from : !llvm.ptr, !llvm.ptr
  llvm.store %b, %to : !llvm.ptr, !llvm.ptr
  llvm.call @assign(%to, %from) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.store %y, %inner : f64, !llvm.ptr
  %first = llvm.load %b : !llvm.ptr -> !llvm.ptr
  %second = llvm.load %first : !llvm.ptr -> !llvm.ptr
  %r = llvm.load %second : !llvm.ptr -> f64
  return %r : f64
}
func.func @d_nested(%x: f64, %y: f64, %seed: f64) {
  %r:3 = enzyme.autodiff @nested(%x, %y, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}
