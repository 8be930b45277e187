! A kriging prediction at the origin, with LAPACK calls that have their usual meaning.
! sites, samples and length reach it. nugget does only through the diagonal that dpotrf factors.
! holdout is a second right-hand side, which dpotrs solves for with the same factor. That call only
! reads the factor, and its solution is only printed. taper is only compared with each distance.
! function: krige
! before: args = const, dup, dup, dup, active, active, active ; rets = active
! expect: args = const, dup, dup, const, active, active, const ; rets = active
module kriging
  use iso_c_binding
  implicit none
  external :: dpotrf, dpotrs
contains

  elemental real(c_double) function covariance(distance, length, taper)
    real(c_double), intent(in) :: distance, length, taper
    covariance = exp(-abs(distance) / length)
    if (abs(distance) > 3 * taper) covariance = 0
  end function covariance

  function krige(n, sites, samples, holdout, length, nugget, taper) result(estimate) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(in) :: sites(n), samples(n), holdout(n)
    real(c_double), value :: length, nugget, taper
    real(c_double) :: estimate, gram(n, n), weights(n), check(n)
    integer :: j, info

    do j = 1, n
      gram(:, j) = covariance(sites - sites(j), length, taper)
      gram(j, j) = gram(j, j) + nugget
    end do
    estimate = 0
    call dpotrf('L', n, gram, n, info)
    if (info /= 0) return
    check = holdout
    call dpotrs('L', n, 1, gram, n, check, n, info)
    print *, 'holdout score', sum(check**2)
    weights = samples
    call dpotrs('L', n, 1, gram, n, weights, n, info)
    estimate = sum(weights * covariance(sites, length, taper))
  end function krige
end module kriging
