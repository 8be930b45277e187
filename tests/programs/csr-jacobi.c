// Damped Jacobi iteration on a sparse matrix in CSR form, with a variadic logger.
// starts and columns are only indices. values, rhs and damping reach the solution, and x is written.
// weights scales the residual, but only for the stopping test and the log, though the same helper
// also computes the result. tolerance is only compared; clock only passes through the va_list.
// function: solve
// before: args = const, dup, dup, dup, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, const, const, dup, dup, dup, const, active, const, const ; rets = active
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void note(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vfprintf(stderr, format, rest);
  va_end(rest);
}

static double weighted_squares(int n, const double *v, const double *weights) {
  double sum = 0.0;
  for (int i = 0; i < n; i++)
    sum += weights[i] * v[i] * v[i];
  return sum;
}

double solve(int n, const int *starts, const int *columns, const double *values, const double *rhs,
             double *x, const double *weights, double damping, double tolerance, double clock) {
  double *step = malloc(n * sizeof *step);
  for (int sweep = 0; sweep < 100; sweep++) {
    for (int row = 0; row < n; row++) {
      double residual = rhs[row], diagonal = 1.0;
      for (int k = starts[row]; k < starts[row + 1]; k++) {
        residual -= values[k] * x[columns[k]];
        if (columns[k] == row)
          diagonal = values[k];
      }
      step[row] = residual / diagonal;
    }
    for (int row = 0; row < n; row++)
      x[row] += damping * step[row];
    double error = weighted_squares(n, step, weights);
    note("t=%g sweep %d: %g\n", clock, sweep, error);
    if (error < tolerance)
      break;
  }
  free(step);
  return weighted_squares(n, x, rhs);
}
