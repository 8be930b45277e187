! Markers go by reference, and the two calls do not agree on a signature.
module model
  use iso_c_binding
  integer(c_int), bind(c, name="enzyme_dup") :: enzyme_dup
  integer(c_int), bind(c, name="enzyme_const") :: enzyme_const
contains
  subroutine gated(x, gate, y)
    real(8) :: x, gate, y
    y = 0
    if (gate > 0) y = x * x
  end subroutine
end module

subroutine sites(x, dx, g, dg, y, dy)
  use model
  real(8) :: x, dx, g, dg, y, dy
  external :: f__enzyme_autodiff
  ! site: dup, dup>const, dup ;
  call f__enzyme_autodiff(gated, enzyme_dup, x, dx, enzyme_dup, g, dg, enzyme_dup, y, dy)
  ! site: dup, const, dup ;
  call f__enzyme_autodiff(gated, x, dx, enzyme_const, g, y, dy)
end subroutine
