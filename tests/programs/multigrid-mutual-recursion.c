// A multigrid cycle for a screened Poisson problem, as two functions that call each other.
// u is written, and source and omega reach it. boost does only on the way back from a coarse grid.
// exact only reaches a printed error, summed by recursion. enough is passed down and only compared.
// history is never read, but it is cleared, which zeroes its shadow.
// function: multigrid
// before: args = const, dup, dup, dup, dup, active, active, active ; rets =
// expect: args = const, dup, dup, const, dup, active, active, const ; rets =
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void cycle(int n, double *u, const double *f, double omega, double boost, double enough);

static double defect(int n, const double *u, const double *f, int i) {
  return f[i] - 2.1 * u[i] + (i > 0 ? u[i - 1] : 0.0) + (i + 1 < n ? u[i + 1] : 0.0);
}

static void correct(int n, double *u, const double *f, double omega, double boost, double enough) {
  int m = n / 2;
  double *coarse = calloc(m, sizeof *coarse), *rhs = malloc(m * sizeof *rhs), size = 0.0;
  for (int i = 0; i < m; i++) {
    rhs[i] = defect(n, u, f, 2 * i) + defect(n, u, f, 2 * i + 1);
    size += rhs[i] * rhs[i];
  }
  if (size > enough)
    cycle(m, coarse, rhs, omega, boost, enough / 4);
  for (int i = 0; i < 2 * m; i++)
    u[i] += boost * coarse[i / 2];
  free(coarse);
  free(rhs);
}

static void cycle(int n, double *u, const double *f, double omega, double boost, double enough) {
  if (n > 1)
    correct(n, u, f, omega, boost, enough);
  for (int i = 0; i < n; i++)
    u[i] += omega * defect(n, u, f, i) / 2.1;
}

static double distance(int n, const double *a, const double *b) {
  if (n <= 1)
    return n == 1 ? (*a - *b) * (*a - *b) : 0.0;
  return distance(n / 2, a, b) + distance(n - n / 2, a + n / 2, b + n / 2);
}

void multigrid(int n, double *u, const double *source, const double *exact, double *history,
               double omega, double boost, double enough) {
  memset(history, 0, 4 * sizeof *history);
  for (int pass = 0; pass < 2; pass++) {
    cycle(n, u, source, omega, boost, enough);
    printf("squared error %g\n", distance(n, u, exact));
  }
}
