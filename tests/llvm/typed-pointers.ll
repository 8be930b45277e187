; In the style of Julia 1.10: typed pointers, address spaces, fixed addresses, GC tokens.
; Under typed pointers, a pointer that leads to no float is const unless it is marked.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128-ni:10:11:12:13"

%sizes = type { i64, i32* }
%cell = type { double }
%holder = type { i64, %cell* }

@"+Core.Array#1.jit" = private alias {}, inttoptr (i64 140204358664400 to {}*)

declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare double @__enzyme_autodiff(i8*, ...)

define double @julia_first({} addrspace(10)* nonnull dereferenceable(40) %"x::Array", %sizes* %sizes, %holder* %limit, double (double)* %unused) {
top:
  %token = call token (...) @llvm.julia.gc_preserve_begin({} addrspace(10)* %"x::Array")
  %0 = bitcast {} addrspace(10)* %"x::Array" to double addrspace(13)* addrspace(10)*
  %1 = addrspacecast double addrspace(13)* addrspace(10)* %0 to double addrspace(13)* addrspace(11)*
  %data = load double addrspace(13)*, double addrspace(13)* addrspace(11)* %1
  %first = load double, double addrspace(13)* %data
  call void @llvm.julia.gc_preserve_end(token %token)
  %2 = bitcast %holder* %limit to {}**
  %tag = load {}*, {}** %2
  %is_array = icmp eq {}* %tag, @"+Core.Array#1.jit"
  %result = select i1 %is_array, double %first, double 0.0
  ret double %result
}

define void @site({} addrspace(10)* %x, {} addrspace(10)* %dx, %sizes* %n, %holder* %h) {
  ; site: dup, const, dup>const, const ; active
  call double (i8*, ...) @__enzyme_autodiff(i8* bitcast (double ({} addrspace(10)*, %sizes*, %holder*, double (double)*)* @julia_first to i8*), metadata !"enzyme_dup", {} addrspace(10)* %x, {} addrspace(10)* %dx, %sizes* %n, %holder* %h, %holder* %h, double (double)* null)
  ret void
}
