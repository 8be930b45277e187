! A box model of ozone chemistry, with its rates and state in module variables.
! initial and sunlight reach the ozone only through those: they have no shadow, but the dependence
! counts. temperature does through a rate table that a set-up routine fills. alarm is kept there
! and only compared. toxicity only reaches a printed dose. guess is stored, and then overwritten.
! function: final_ozone
! before: args = const, active, active, active, active, active, active ; rets = active
! expect: args = const, active, active, active, const, const, const ; rets = active
module chemistry
  use iso_c_binding
  implicit none
  private
  public :: final_ozone
  real(c_double) :: rate(2), species(3)
  real(c_double) :: radical, threshold, harm, dose

contains

  subroutine set_rates(sunlight, temperature)
    real(c_double), intent(in) :: sunlight, temperature
    rate = [0.4d0 * sunlight, 2 * exp(-1 / temperature)]
  end subroutine set_rates

  subroutine react(dt)
    real(c_double), intent(in) :: dt
    real(c_double) :: net
    radical = rate(1) * species(2)
    net = dt * (radical - rate(2) * species(1) * species(3))
    species = species + [net, -net, net]
    if (species(3) > threshold) dose = dose + dt * harm * species(3)
  end subroutine react

  function final_ozone(steps, initial, sunlight, temperature, alarm, toxicity, guess) &
      result(ozone) bind(c)
    integer(c_int), value :: steps
    real(c_double), value :: initial, sunlight, temperature, alarm, toxicity, guess
    real(c_double) :: ozone
    integer :: i

    species = [0.2d0, initial, 0.1d0]
    radical = guess
    threshold = alarm
    harm = toxicity
    dose = 0
    call set_rates(sunlight, temperature)
    do i = 1, steps
      call react(0.1d0)
    end do
    print *, 'dose', dose
    ozone = species(3)
  end function final_ozone
end module chemistry
