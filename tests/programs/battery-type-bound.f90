! The energy drawn from a battery, with a polymorphic cell, type-bound procedures and a pointer.
! currents, charge and resistance reach the energy. fade does only through the extended type's
! override, and recharge through a pointer to the cell's charge. cutoff is a component that is only
! compared. ambient starts the temperature component, which is only printed.
! function: delivered
! before: args = const, dup, active, active, active, active, active, active ; rets = active
! expect: args = const, dup, active, active, active, active, const, const ; rets = active
! missed: 6, 7. flang's runtime copies a derived type as a whole, so its components are mixed.
module battery
  use iso_c_binding
  implicit none

  type :: cell
    real(c_double) :: charge, resistance, cutoff, temperature
  contains
    procedure :: voltage => fresh_voltage
  end type cell

  type, extends(cell) :: aged_cell
    real(c_double) :: fade
  contains
    procedure :: voltage => aged_voltage
  end type aged_cell
contains

  real(c_double) function fresh_voltage(self, current)
    class(cell), intent(in) :: self
    real(c_double), intent(in) :: current
    fresh_voltage = 3.0d0 + tanh(self%charge) - self%resistance * current
  end function fresh_voltage

  real(c_double) function aged_voltage(self, current)
    class(aged_cell), intent(in) :: self
    real(c_double), intent(in) :: current
    aged_voltage = self%cell%voltage(current) - self%fade * current**2
  end function aged_voltage

  function delivered(n, currents, charge, resistance, fade, recharge, cutoff, ambient) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(in) :: currents(n)
    real(c_double), value :: charge, resistance, fade, recharge, cutoff, ambient
    real(c_double) :: delivered, volts
    class(cell), allocatable, target :: unit
    real(c_double), pointer :: level
    integer :: i

    allocate(unit, source=aged_cell(charge, resistance, cutoff, ambient, fade))
    level => unit%charge
    delivered = 0
    do i = 1, n
      volts = unit%voltage(currents(i))
      if (volts < unit%cutoff) exit
      delivered = delivered + 0.1d0 * volts * currents(i)
      level = level + 0.1d0 * (recharge - currents(i))
      unit%temperature = unit%temperature + unit%resistance * currents(i)**2
    end do
    print *, 'temperature', unit%temperature
  end function delivered
end module battery
