! Periodic upwind advection in array syntax, with cshift, where, merge and an elemental function.
! field is written, and speed reaches it. floor_value looks like a threshold, but merge also copies it
! in. inflow is assigned only under a mask. depth only makes that mask. volumes only weighs a total
! that is printed. duration is rounded to a number of steps.
! function: advect
! before: args = const, dup, dup, dup, dup, active, active, active ; rets =
! expect: args = const, dup, dup, const, const, active, active, const ; rets =
module transport
  use iso_c_binding
  implicit none
contains

  elemental function upwind(speed, left, right) result(flux)
    real(c_double), intent(in) :: speed, left, right
    real(c_double) :: flux
    flux = max(speed, 0.0d0) * left + min(speed, 0.0d0) * right
  end function upwind

  subroutine advect(n, field, speed, depth, volumes, inflow, floor_value, duration) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(inout) :: field(n)
    real(c_double), intent(in) :: speed(n), depth(n), volumes(n)
    real(c_double), value :: inflow, floor_value, duration
    real(c_double), allocatable :: flux(:), content(:)
    logical :: shallow(n)
    integer :: step

    shallow = depth < 0.5d0
    do step = 1, ceiling(duration / 0.1d0)
      flux = upwind(speed, field, cshift(field, 1))
      field = field - 0.1d0 * (flux - cshift(flux, -1))
      where (shallow) field = inflow
      field = merge(floor_value, field, field < floor_value)
      content = field * volumes
      print *, step, sum(content), maxval(content), count(shallow)
    end do
  end subroutine advect
end module transport
