@enzyme_dup = external global i32

define double @root(ptr %x, ptr %gate, ptr %unused) {
  %v = load double, ptr %x
  %g = load double, ptr %gate
  %s = call double @llvm.sqrt.f64(double %v)
  %c = call double @llvm.canonicalize.f64(double %s)
  %r = call double @scaled(double %c, double %g)
  ret double %r
}

define void @gradient(ptr %x, ptr %dx, ptr %gate, ptr %dgate, ptr %u, ptr %du) {
  call void (ptr, ...) @__enzyme_autodiff(ptr @root, ptr %x, ptr %dx, ptr %gate, ptr %dgate, ptr %u, ptr %du)
  ret void
}

declare void @__enzyme_autodiff(ptr, ...)
declare double @scaled(double, double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.canonicalize.f64(double)
