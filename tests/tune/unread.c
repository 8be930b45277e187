// flags: -O1
// options: whole_program
// Gradients that no one reads: a whole shadow, one array of a struct, a primal, a tangent.
#include "enzyme.h"

typedef struct { double *state, *coupling; } Network;

KERNEL double dot(double *x, double *w, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * w[i];
  return sum;
}
double whole_shadow(int n) {
  double *x = calloc(n, 8), *dx = calloc(n, 8), *w = calloc(n, 8), *dw = calloc(n, 8);
  __enzyme_autodiff(dot, enzyme_dup, x, dx, enzyme_dup, w, dw, enzyme_const, n);
  free(dw);
  return dx[0];
}

KERNEL double energy(Network *net, int n) { return sin(dot(net->state, net->coupling, n)); }
double one_field(int n) {
  Network net = {calloc(n, 8), calloc(n, 8)}, dnet = {calloc(n, 8), calloc(n, 8)};
  __enzyme_autodiff(energy, enzyme_dup, &net, &dnet, enzyme_const, n);
  return dnet.state[0];
}

KERNEL void square(double *x, double *y) { y[0] = x[0] * x[0]; }
double primal(double v) {
  double x = v, dx = 0, y, dy = 1;
  __enzyme_autodiff(square, enzyme_dup, &x, &dx, enzyme_dup, &y, &dy);
  return dx;
}

KERNEL void both(double *x, double *y, double *z) { *y = *x * *x, *z = sin(*x); }
double tangent(double v) {
  double x = v, dx = 1, y, dy, z, dz;
  __enzyme_fwddiff(both, enzyme_dup, &x, &dx, enzyme_dup, &y, &dy, enzyme_dup, &z, &dz);
  return dy + z;
}

KERNEL double product(double a, double b) { return a * b; }
double zero_tangent(double v) { return __enzyme_fwddiff(product, enzyme_dup, v, 0.0, enzyme_dup, v, 1.0); }
void unused_gradient(double v) { __enzyme_autodiff(product, enzyme_out, v, enzyme_const, v); }

KERNEL double gated(double *x, double *gate) { return *gate > 0 ? *x : 0; }
double demoted_anyway(double v) {
  double x = v, dx = 0, gate = v, dgate = 0;
  __enzyme_autodiff(gated, enzyme_dup, &x, &dx, enzyme_dup, &gate, &dgate);
  return dx + dgate;
}

int main(int n, char **words) {
  unused_gradient(n);
  return whole_shadow(n) + one_field(n) + primal(n) + tangent(n) + zero_tangent(n) + demoted_anyway(n);
}
