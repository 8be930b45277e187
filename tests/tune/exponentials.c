// flags: -O2
// options: whole_program
#include "enzyme.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// One pass over an array: the tape is no larger than the input.
static double once(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += exp(x[i] - 1);
  return sum;
}

// This has no tape, and would get one of n * n numbers.
static double pairs(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += exp(x[i] * x[j]);
  return sum;
}

// This has no tape either, and n need not be the size of any array.
static double quadrature(const double *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += exp(x[0] * i / n);
  return sum;
}

// Each element is recorded at each step anyway.
static double stepping(double *x, int n) {
  for (int step = 0; step < n; step++)
    for (int i = 0; i < n; i++) x[i] = exp(-x[i]);
  return x[0];
}

int main(int n, char **words) {
  double *x = calloc(n, 8), *dx = calloc(n, 8);
  __enzyme_autodiff(once, x, dx, n);
  __enzyme_autodiff(pairs, x, dx, n);
  __enzyme_autodiff(quadrature, x, dx, n);
  __enzyme_autodiff(stepping, x, dx, n);
  printf("%g", dx[n - 1]);
}
