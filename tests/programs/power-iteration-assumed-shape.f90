! The dominant eigenpair by power iteration, with assumed-shape arrays, sections and intrinsics.
! matrix reaches the eigenvalue, and vector is written. shift is added to the diagonal and taken off
! the result, but changes the iterates. reference goes through the same cosine helper as the iterates,
! and is only printed. tolerance is only compared. fill is overwritten before it is read.
! function: dominant
! before: args = const, dup, dup, dup, active, active, active ; rets = active
! expect: args = const, dup, dup, const, active, const, const ; rets = active
module eigen
  use iso_c_binding
  implicit none
contains

  pure function cosine(a, b)
    real(c_double), intent(in) :: a(:), b(:)
    real(c_double) :: cosine
    cosine = dot_product(a, b) / sqrt(sum(a**2) * sum(b**2))
  end function cosine

  subroutine apply(a, shift, x, y)
    real(c_double), intent(in) :: a(:, :), shift, x(:)
    real(c_double), intent(out) :: y(:)
    y = matmul(a, x) + shift * x
  end subroutine apply

  subroutine measure(y, length)
    real(c_double), intent(in) :: y(:)
    real(c_double), intent(out) :: length
    length = norm2(y)
  end subroutine measure

  function dominant(n, matrix, vector, reference, shift, tolerance, fill) result(lambda) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(in) :: matrix(n, n), reference(n, 2)
    real(c_double), intent(inout) :: vector(n)
    real(c_double), value :: shift, tolerance, fill
    real(c_double) :: lambda, image(n), length, alignment
    integer :: step

    length = fill
    do step = 1, 5
      call apply(matrix, shift, vector, image)
      call measure(image, length)
      alignment = cosine(image, vector)
      lambda = length * alignment - shift
      vector = image / length
      print *, step, cosine(vector, reference(:, 1))
      if (1 - abs(alignment) < tolerance) exit
    end do
  end function dominant
end module eigen
