// Three calls down, @pair's own allocation and that of its recursive call get one name. They are
// still two pieces of memory, so the zero does not overwrite x.
// expect: args = dup ; rets = dup
llvm.func @malloc(i64) -> !llvm.ptr

func.func private @pair(%again: i1) -> (!llvm.ptr, !llvm.ptr) {
  %size = arith.constant 8 : i64
  %false = arith.constant false
  %own = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %other = scf.if %again -> !llvm.ptr {
    %first, %second = func.call @pair(%false) : (i1) -> (!llvm.ptr, !llvm.ptr)
    scf.yield %first : !llvm.ptr
  } else {
    scf.yield %own : !llvm.ptr
  }
  return %own, %other : !llvm.ptr, !llvm.ptr
}

func.func private @inner() -> (!llvm.ptr, !llvm.ptr) {
  %true = arith.constant true
  %a, %b = func.call @pair(%true) : (i1) -> (!llvm.ptr, !llvm.ptr)
  return %a, %b : !llvm.ptr, !llvm.ptr
}

func.func private @outer() -> (!llvm.ptr, !llvm.ptr) {
  %a, %b = func.call @inner() : () -> (!llvm.ptr, !llvm.ptr)
  return %a, %b : !llvm.ptr, !llvm.ptr
}

func.func private @f(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %a, %b = func.call @outer() : () -> (!llvm.ptr, !llvm.ptr)
  llvm.store %x, %a : f64, !llvm.ptr
  llvm.store %zero, %b : f64, !llvm.ptr
  %r = llvm.load %a : !llvm.ptr -> f64
  return %r : f64
}

func.func @df(%x: f64, %dx: f64) -> (f64, f64) {
  %r, %dr = enzyme.fwddiff @f(%x, %dx) <{
    activity = [#enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64) -> (f64, f64)
  return %r, %dr : f64, f64
}
