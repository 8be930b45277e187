// One helper calls the function that it is given. Each caller's function is its own.
// expect: args = active, const ; rets = active
// expect-no-warning
llvm.func @same(%v: f64) -> f64 {
  llvm.return %v : f64
}
llvm.func @whole(%v: f64) -> f64 {
  %r = llvm.intr.floor(%v) : (f64) -> f64
  llvm.return %r : f64
}
llvm.func @apply(%function: !llvm.ptr, %v: f64) -> f64 {
  %r = llvm.call %function(%v) : !llvm.ptr, (f64) -> f64
  llvm.return %r : f64
}
llvm.func @twice(%function: !llvm.ptr, %v: f64) -> f64 {
  %once = llvm.call @apply(%function, %v) : (!llvm.ptr, f64) -> f64
  %r = llvm.call @apply(%function, %once) : (!llvm.ptr, f64) -> f64
  llvm.return %r : f64
}
func.func @f(%x: f64, %y: f64) -> f64 {
  %same = llvm.mlir.addressof @same : !llvm.ptr
  %whole = llvm.mlir.addressof @whole : !llvm.ptr
  %a = llvm.call @twice(%same, %x) : (!llvm.ptr, f64) -> f64
  %b = llvm.call @twice(%whole, %y) : (!llvm.ptr, f64) -> f64
  %r = llvm.fmul %a, %b : f64
  func.return %r : f64
}
func.func @d_f(%x: f64, %y: f64, %seed: f64) {
  %r:3 = enzyme.autodiff @f(%x, %y, %seed) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (f64, f64, f64) -> (f64, f64, f64)
  return
}
