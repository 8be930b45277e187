! The discounted reward of a Markov chain, with matmul, a derived type and module variables.
! transition, start and reward reach the result. So does discount, by way of a module variable: that
! has no shadow, but the dependence counts. hazard only reaches the other field of the derived type,
! which is printed. limit waits in another module variable and is only compared. horizon is rounded.
! function: _QMmarkovPexpected_reward
! before: args = const, dup, dup, dup, dup, dup, dup, dup ; rets = active
! expect: args = const, dup, dup, dup, const, dup, const, const ; rets = active
! missed with LLVM 19: 6.
module markov
  implicit none

  type :: tally
    real(8) :: gain = 0.0d0
    real(8) :: risk = 0.0d0
  end type tally

  real(8) :: factor, threshold

contains

  subroutine configure(discount, limit)
    real(8), intent(in) :: discount, limit
    factor = discount
    threshold = limit
  end subroutine configure

  subroutine record(total, n, state, reward, hazard)
    type(tally), intent(inout) :: total
    integer, intent(in) :: n
    real(8), intent(in) :: state(n), reward(n), hazard(n)
    total%gain = total%gain + dot_product(state, reward)
    total%risk = total%risk + dot_product(state, hazard)
  end subroutine record

  function expected_reward(n, transition, start, reward, hazard, discount, limit, horizon) result(gain)
    integer, intent(in) :: n
    real(8), intent(in) :: transition(n, n), start(n), reward(n), hazard(n)
    real(8), intent(in) :: discount, limit, horizon
    real(8) :: gain, state(n)
    type(tally) :: total
    integer :: step

    call configure(discount, limit)
    state = start
    do step = 1, nint(horizon)
      state = factor * matmul(transition, state)
      call record(total, n, state, reward, hazard)
      if (maxval(state) < threshold) exit
    end do
    print *, 'risk', total%risk
    gain = total%gain
  end function expected_reward
end module markov
