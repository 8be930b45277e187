// A clamped cubic spline's integral, with LAPACK calls that have their usual meaning.
// values reaches it. knots does too. slope only enters the right-hand side of dgtsv, and tension
// only its diagonal. errors is solved for in a second call, with buffers of its own, and the norm
// of that solution is only compared with budget and printed.
// function: spline_integral
// before: args = const, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, dup, const, active, active, const ; rets = active
#include <stdio.h>

enum { MOST = 32 };
void dgtsv_(const int *n, const int *nrhs, double *dl, double *d, double *du, double *b,
            const int *ldb, int *info);
double dnrm2_(const int *n, const double *x, const int *incx);

static int curvatures(int n, const double *x, const double *y, double slope, double tension,
                      double *m) {
  double lower[MOST], diagonal[MOST], upper[MOST], before = slope, left = 0.0;
  for (int i = 0; i < n; i++) {
    double right = i + 1 < n ? x[i + 1] - x[i] : 0.0;
    double after = i + 1 < n ? (y[i + 1] - y[i]) / right : 0.0;
    lower[i] = upper[i] = right;
    diagonal[i] = (2 + tension) * (left + right);
    m[i] = 6 * (after - before);
    before = after;
    left = right;
  }
  int one = 1, info;
  dgtsv_(&n, &one, lower, diagonal, upper, m, &n, &info);
  return info;
}

double spline_integral(int n, const double *knots, const double *values, const double *errors,
                       double slope, double tension, double budget) {
  double m[MOST], wiggle[MOST], area = 0.0;
  if (n < 2 || n > MOST || curvatures(n, knots, values, slope, tension, m))
    return 0.0;
  if (curvatures(n, knots, errors, 0.0, tension, wiggle) == 0) {
    int one = 1, count = n;
    double norm = dnrm2_(&count, wiggle, &one);
    if (norm > budget)
      printf("noisy curvature %g\n", norm);
  }
  for (int i = 0; i + 1 < n; i++) {
    double h = knots[i + 1] - knots[i];
    area += h * (values[i] + values[i + 1]) / 2 - h * h * h * (m[i] + m[i + 1]) / 24;
  }
  return area;
}
