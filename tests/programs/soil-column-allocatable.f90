! Water draining through a soil column, held in a derived type with allocatable components.
! moisture and conductivity reach the outflow. rain does through a copy of the whole column that is
! assigned back. salinity fills another component, which follows the water and is only printed.
! wilting is a scalar component that is only compared.
! function: drainage
! before: args = const, dup, dup, active, active, active ; rets = active
! expect: args = const, dup, const, active, active, const ; rets = active
! missed: 2, 5. flang's runtime copies a derived type as a whole, so its components are mixed.
module soil
  use iso_c_binding
  implicit none

  type :: column
    real(c_double), allocatable :: water(:), salt(:)
    real(c_double) :: conductivity, wilting
  end type column

contains

  subroutine percolate(c, outflow)
    type(column), intent(inout) :: c
    real(c_double), intent(inout) :: outflow
    real(c_double) :: flux
    integer :: i
    flux = 0
    do i = 1, size(c%water)
      c%water(i) = c%water(i) + flux
      flux = 0
      if (c%water(i) > c%wilting) flux = 0.1d0 * c%conductivity * c%water(i)
      c%water(i) = c%water(i) - flux
      c%salt(i) = c%salt(i) * exp(-flux)
    end do
    outflow = outflow + flux
  end subroutine percolate

  function drainage(n, moisture, salinity, conductivity, rain, wilting) result(outflow) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(in) :: moisture(n), salinity(n)
    real(c_double), value :: conductivity, rain, wilting
    real(c_double) :: outflow
    type(column) :: today, wetted
    integer :: day

    allocate(today%water(n), today%salt(n))
    today%water = moisture
    today%salt = salinity
    today%conductivity = conductivity
    today%wilting = wilting
    outflow = 0
    do day = 1, 6
      wetted = today
      wetted%water(1) = wetted%water(1) + rain
      if (mod(day, 2) == 0) today = wetted
      call percolate(today, outflow)
    end do
    print *, 'salt left', sum(today%salt)
  end function drainage
end module soil
