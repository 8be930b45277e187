// Ridge regression by gradient descent, written with CBLAS calls that have their usual meaning.
// design and targets reach the coefficients, and coefficients is written. rate and penalty reach them
// only as the scalar factors of BLAS calls. holdout goes through dgemv and dnrm2 into a buffer of its
// own and a norm that is printed. tolerance is only compared.
// function: ridge
// before: args = const, dup, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, dup, const, dup, active, active, const ; rets = active
#include <stdio.h>
#include <stdlib.h>

enum { ROW_MAJOR = 101, NO_TRANS = 111, TRANS = 112 };
void cblas_dgemv(int order, int trans, int m, int n, double alpha, const double *a, int lda,
                 const double *x, int incx, double beta, double *y, int incy);
void cblas_daxpy(int n, double alpha, const double *x, int incx, double *y, int incy);
void cblas_dcopy(int n, const double *x, int incx, double *y, int incy);
double cblas_ddot(int n, const double *x, int incx, const double *y, int incy);
double cblas_dnrm2(int n, const double *x, int incx);

double ridge(int n, const double *design, const double *targets, const double *holdout,
             double *coefficients, double rate, double penalty, double tolerance) {
  double *residual = malloc(n * sizeof(double));
  double *gradient = malloc(n * sizeof(double));
  double *forecast = calloc(n, sizeof(double));
  for (int step = 0; step < 10; step++) {
    cblas_dcopy(n, targets, 1, residual, 1);
    cblas_dgemv(ROW_MAJOR, NO_TRANS, n, n, 1.0, design, n, coefficients, 1, -1.0, residual, 1);
    cblas_dcopy(n, coefficients, 1, gradient, 1);
    cblas_dgemv(ROW_MAJOR, TRANS, n, n, 1.0, design, n, residual, 1, penalty, gradient, 1);
    if (cblas_dnrm2(n, gradient, 1) < tolerance)
      break;
    cblas_daxpy(n, -0.01 * rate, gradient, 1, coefficients, 1);
    cblas_dgemv(ROW_MAJOR, NO_TRANS, n, n, 1.0, holdout, n, coefficients, 1, 0.0, forecast, 1);
    printf("step %d: holdout norm %g\n", step, cblas_dnrm2(n, forecast, 1));
  }
  double loss = cblas_ddot(n, residual, 1, residual, 1);
  free(residual);
  free(gradient);
  free(forecast);
  return loss;
}
