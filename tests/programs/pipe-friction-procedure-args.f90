! A pipe's pressure drop, with one secant solver that takes its equation as a procedure argument.
! speed and roughness reach the drop. start does too, as the solver stops after a few steps.
! tolerance is only compared. transition is only compared, to choose the laminar formula.
! head goes through the same solver with another equation, whose root is only printed.
! function: pressure_drop
! before: args = active, active, active, active, active, active ; rets = active
! expect: args = active, active, active, const, const, const ; rets = active
module pipes
  use iso_c_binding
  implicit none
  abstract interface
    real(c_double) function equation(x, p)
      import :: c_double
      real(c_double), intent(in) :: x, p(2)
    end function equation
  end interface
contains

  real(c_double) function colebrook(x, p)
    real(c_double), intent(in) :: x, p(2)
    colebrook = x + 2 * log10(0.01d0 * p(2) + 2.51d-3 * abs(x) / p(1))
  end function colebrook

  real(c_double) function pump_curve(x, p)
    real(c_double), intent(in) :: x, p(2)
    pump_curve = p(1) - p(2) * x * abs(x)
  end function pump_curve

  real(c_double) function secant(f, p, start, tolerance) result(x)
    procedure(equation) :: f
    real(c_double), intent(in) :: p(2), start, tolerance
    real(c_double) :: old, step
    integer :: i
    old = start
    x = start + 1
    do i = 1, 3
      step = f(x, p) * (x - old) / (f(x, p) - f(old, p))
      old = x
      x = x - step
      if (abs(step) < 0.1d0 * tolerance) exit
    end do
  end function secant

  function pressure_drop(speed, roughness, start, tolerance, transition, head) result(drop) bind(c)
    real(c_double), value :: speed, roughness, start, tolerance, transition, head
    real(c_double) :: drop, friction, flow
    friction = 0.064d0 / speed
    if (speed > transition) friction = secant(colebrook, [speed, roughness], start, tolerance)**(-2)
    drop = 0.5d0 * friction * speed**2
    flow = secant(pump_curve, [head, friction], 1d0, tolerance)
    print *, 'the pump delivers', flow
  end function pressure_drop
end module pipes
