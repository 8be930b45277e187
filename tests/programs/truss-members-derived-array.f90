! The strain energy of bars, held in an array of a derived type with a fixed-size array component.
! stretch, areas and modulus reach it. preload does through the second element of the strain history
! of one bar, which the shift of that history brings into use. prices fills a component that is only
! printed. strength fills one that is only compared, to mark a bar as broken.
! function: strain_energy
! before: args = const, dup, dup, dup, active, active, active ; rets = active
! expect: args = const, dup, dup, const, active, active, const ; rets = active
! missed: 3, 6. flang's runtime may copy a section to anywhere in its array of records.
module truss
  use iso_c_binding
  implicit none

  type :: bar
    real(c_double) :: area, price
    real(c_double) :: strain(3)
    real(c_double) :: strength
    logical :: broken
  end type bar

contains

  elemental subroutine load(b, stretch, modulus)
    type(bar), intent(inout) :: b
    real(c_double), intent(in) :: stretch, modulus
    b%strain(2:3) = b%strain(1:2)
    b%strain(1) = 0.3d0 * stretch + 0.5d0 * b%strain(3)
    if (modulus * b%strain(1) > b%strength) b%broken = .true.
  end subroutine load

  function strain_energy(n, stretch, areas, prices, modulus, preload, strength) result(e) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(in) :: stretch(n), areas(n), prices(n)
    real(c_double), value :: modulus, preload, strength
    real(c_double) :: e, bill
    type(bar) :: bars(n)
    integer :: i

    do i = 1, n
      bars(i) = bar(areas(i), prices(i), [0d0, 0d0, 0d0], strength, .false.)
    end do
    bars(1)%strain(2) = preload
    do i = 1, 3
      call load(bars, stretch, modulus)
    end do
    e = 0
    bill = 0
    do i = 1, n
      if (bars(i)%broken) then
        bill = bill + bars(i)%price * bars(i)%area
      else
        e = e + 0.5d0 * modulus * bars(i)%area * bars(i)%strain(1)**2
      end if
    end do
    print *, 'repairs', bill
  end function strain_energy
end module truss
