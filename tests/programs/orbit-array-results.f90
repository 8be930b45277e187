! A satellite advanced by the midpoint rule, with functions whose results are arrays.
! state is written, and mu and dt reach it. thrust does only inside a shell whose radius, shell, is
! only compared. station goes through the same unit-vector function as the velocity, but only into
! a printed elevation. flags is never read, but it is cleared, which zeroes its shadow.
! function: propagate
! before: args = const, dup, dup, dup, active, active, active, active ; rets =
! expect: args = const, dup, const, dup, active, active, active, const ; rets =
module orbits
  use iso_c_binding
  implicit none
contains

  pure function direction(v) result(u)
    real(c_double), intent(in) :: v(:)
    real(c_double) :: u(size(v))
    u = v / sqrt(sum(v**2))
  end function direction

  pure function slope(y, mu, thrust, shell) result(dy)
    real(c_double), intent(in) :: y(6), mu, thrust, shell
    real(c_double) :: dy(6), r2
    r2 = dot_product(y(1:3), y(1:3))
    dy = [y(4:6), -mu * direction(y(1:3)) / r2]
    if (r2 < shell**2) dy(4:6) = dy(4:6) + thrust * direction(y(4:6))
  end function slope

  subroutine propagate(steps, state, station, flags, mu, dt, thrust, shell) bind(c)
    integer(c_int), value :: steps
    real(c_double), intent(inout) :: state(6)
    real(c_double), intent(in) :: station(3)
    real(c_double), intent(out) :: flags(2)
    real(c_double), value :: mu, dt, thrust, shell
    real(c_double) :: half(6), elevation
    integer :: i

    flags = 0
    do i = 1, steps
      half = state + 0.5d0 * dt * slope(state, mu, thrust, shell)
      state = state + dt * slope(half, mu, thrust, shell)
      elevation = asin(dot_product(direction(station), direction(state(1:3) - station)))
      print *, 'elevation', elevation
    end do
  end subroutine propagate
end module orbits
