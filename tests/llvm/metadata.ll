; What the importer drops: metadata on symbols, attributes on calls, and the names of variables.
@"the state" = global double 0.0, !enzyme_shadow !0
@"its shadow" = global double 0.0
@table = internal global [2 x double] zeroinitializer
@second = alias double, getelementptr ([2 x double], ptr @table, i64 0, i64 1)
@whole = alias [2 x double], ptr @table

declare double @__enzyme_autodiff(ptr, ...)

define void @stores(double %x, double %gate) {
  %positive = fcmp ogt double %gate, 0.0
  %kept = select i1 %positive, double %x, double 0.0
  store double %kept, ptr @"the state"
  ret void
}

define double @with_rule(double %x) !enzyme_gradient !1 { ret double 0.0 }
define double @with_tangent(double %x) #0 !enzyme_derivative !1 { ret double 0.0 }
define double @like_sine(double %x) "enzyme_math"="sin" { ret double 0.0 }
define double @renamed(double %x) { ret double 0.0 }
define double @inactive(double %x) "enzyme_inactive" { ret double %x }
define double @plain(double %x) { ret double 0.0 }

define double @calls(double %a, double %b, double %c, double %d, double %e, double %f) {
  %1 = call double @with_rule(double %a)
  %2 = call double @with_tangent(double %b)
  %3 = call double @like_sine(double %c)
  %4 = call double @renamed(double %d) #1
  %5 = call double @inactive(double %e)
  %6 = call double @plain(double %f)
  %7 = fadd double %4, %5
  %8 = fadd double %6, %7
  ret double %8
}

define double @aliases(double %a, double %b) {
  store double %a, ptr @second
  store double %b, ptr @whole
  %address = getelementptr double, ptr @table, i64 1
  %read = load double, ptr %address
  ret double %read
}

define ptr @same(ptr %p) { ret ptr %p }
declare ptr @__enzyme_fwddiff(ptr, ...)

define ptr @sites(double %x, ptr %p) {
  %enzyme_const = alloca i32
  ; site: active, active>const ;
  call double (ptr, ...) @__enzyme_autodiff(ptr @stores, double %x, double %x)
  ; site: active, active, active, active, active>const, active>const ; active
  call double (ptr, ...) @__enzyme_autodiff(ptr @calls, double %x, double %x, double %x,
      double %x, double %x, double %x) ; a comment with " and }
  ; site: active, active>const ; active
  call double (ptr, ...) @__enzyme_autodiff(ptr @aliases, double %x, double %x)
  ; site: active ; active
  call double (ptr, ...) @__enzyme_autodiff(ptr @with_rule, ptr @enzyme_byref, i64 8, ptr %p)
  ; site: const ; dup
  %shadow = call ptr (ptr, ...) @__enzyme_fwddiff(ptr @same, ptr %enzyme_const, ptr %p)
  ret ptr %shadow
}

@enzyme_byref = external global i32
attributes #0 = { nounwind }
attributes #1 = { "enzyme_math"="cos" }
!0 = !{ptr @"its shadow"}
!1 = !{ptr @plain}
