// An exp whose result is recorded gives what the plain call does, also on infinities and overflow.
// build: -O2
// build: -O3 -fmath-errno
#include <math.h>
#include <stdio.h>
extern int enzyme_const, enzyme_dup;
void __enzyme_autodiff(void *, ...);

static void logistic(const double *x, double *y, int n) {
  for (int i = 0; i < n; i++) y[i] = 1 / (1 + exp(x[i]));
}
static void total(const float *x, float *y, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += expf(x[i]);
  *y = sum;
}

int main(void) {
  volatile int n = 6;
  double x[] = {0.5, -INFINITY, INFINITY, 800, -800, -2}, dx[6] = {0}, y[6], dy[] = {1, 1, 1, 1, 1, 1};
  __enzyme_autodiff(logistic, enzyme_dup, x, dx, enzyme_dup, y, dy, enzyme_const, n);
  for (int i = 0; i < n; i++) printf("%.12g %.12g\n", y[i], dx[i]);
  float a[] = {1, -INFINITY, 2, 100, -200, 0}, da[6] = {0}, sum, seed = 1;
  __enzyme_autodiff(total, enzyme_dup, a, da, enzyme_dup, &sum, &seed, enzyme_const, n);
  for (int i = 0; i < n; i++) printf("%.6g %.6g\n", sum, da[i]);
}
