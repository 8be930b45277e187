! Snow on several slopes: an array of a derived type whose allocatable components grow each day.
! snowfall and settling reach the total depth. crust does as the first layer of one slope, which
! move_alloc carries along. soot fills a second component, grown by the same routine, and is only
! printed. warmth and thaw are only compared, to choose the days that add a layer.
! function: snow_depth
! before: args = const, dup, dup, dup, active, active, active ; rets = active
! expect: args = const, dup, const, const, active, active, const ; rets = active
! missed: 2. flang's runtime copies a derived type as a whole, so its components are mixed.
module snow
  use iso_c_binding
  implicit none

  type :: slope
    real(c_double), allocatable :: layer(:), dirt(:)
  end type slope

contains

  subroutine append(list, item)
    real(c_double), allocatable, intent(inout) :: list(:)
    real(c_double), intent(in) :: item
    real(c_double), allocatable :: longer(:)
    allocate(longer(size(list) + 1))
    longer(:size(list)) = list
    longer(size(longer)) = item
    call move_alloc(longer, list)
  end subroutine append

  function snow_depth(n, snowfall, soot, warmth, settling, crust, thaw) result(depth) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(in) :: snowfall(n), soot(n), warmth(n)
    real(c_double), value :: settling, crust, thaw
    real(c_double) :: depth
    type(slope) :: slopes(3)
    integer :: day, s

    do s = 1, 3
      allocate(slopes(s)%layer(0), slopes(s)%dirt(0))
    end do
    call append(slopes(2)%layer, crust)
    depth = 0
    do s = 1, 3
      do day = 1, n
        slopes(s)%layer(:) = slopes(s)%layer * exp(-0.1d0 * settling)
        if (warmth(day) - 0.1d0 * s > thaw) cycle
        call append(slopes(s)%layer, s * snowfall(day))
        call append(slopes(s)%dirt, soot(day) * snowfall(day))
      end do
      depth = depth + sum(slopes(s)%layer)
      print *, 'soot', sum(slopes(s)%dirt)
    end do
  end function snow_depth
end module snow
