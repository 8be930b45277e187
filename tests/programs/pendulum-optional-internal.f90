! A damped pendulum by the midpoint rule, with optional arguments and internal procedures.
! state is written, and length and dt reach it. friction does as an optional argument that an internal
! procedure reads by host association. swing is an optional argument that is only compared. mass is
! an optional argument that only scales the printed energy.
! function: pendulum
! before: args = const, dup, active, active, active, active, active ; rets =
! expect: args = const, dup, active, active, active, const, const ; rets =
module oscillator
  use iso_c_binding
  implicit none
contains

  subroutine integrate(y, steps, dt, length, friction, swing, mass)
    real(c_double), intent(inout) :: y(2)
    integer, intent(in) :: steps
    real(c_double), intent(in) :: dt, length
    real(c_double), intent(in), optional :: friction, swing, mass
    integer :: i

    do i = 1, steps
      y = y + dt * slope(y + 0.5d0 * dt * slope(y))
      if (present(mass)) call report()
      if (present(swing)) then
        if (abs(y(1)) > swing) return
      end if
    end do

  contains

    function slope(z) result(dz)
      real(c_double), intent(in) :: z(2)
      real(c_double) :: dz(2)
      dz = [z(2), -9.81d0 / length * sin(z(1))]
      if (present(friction)) dz(2) = dz(2) - friction * z(2)
    end function slope

    subroutine report()
      print '(i4, es12.4)', i, mass * length * (0.5d0 * length * y(2)**2 - 9.81d0 * cos(y(1)))
    end subroutine report
  end subroutine integrate

  subroutine pendulum(steps, state, dt, length, friction, swing, mass) bind(c)
    integer(c_int), value :: steps
    real(c_double), intent(inout) :: state(2)
    real(c_double), value :: dt, length, friction, swing, mass
    call integrate(state, steps, dt, length, swing=swing)
    call integrate(state, steps, dt, length, friction=friction, mass=mass)
  end subroutine pendulum
end module oscillator
