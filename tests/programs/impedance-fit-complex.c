// The misfit of an RLC circuit to measured impedances, in C99 complex arithmetic.
// frequencies, measured and resistance reach the misfit. inductance enters only an imaginary part,
// and delay only a phase factor, but both reach the modulus of the difference. line gives a
// reflection coefficient that is only printed. band is only compared.
// function: misfit
// before: args = const, dup, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, dup, active, active, active, const, const ; rets = active
#include <complex.h>
#include <stdio.h>

static double complex parallel(double complex a, double complex b) { return a * b / (a + b); }

static double complex circuit(double omega, double resistance, double inductance) {
  double complex coil = resistance + I * omega * inductance;
  double complex capacitor = 1.0 / (I * omega * 0.3);
  return parallel(coil, capacitor);
}

static void reflect(double complex load, double complex line, double complex *gamma) {
  *gamma = (load - line) / (load + line);
}

double misfit(int n, const double *frequencies, const double complex *measured, double resistance,
              double inductance, double delay, double line, double band) {
  double sum = 0.0;
  for (int i = 0; i < n; i++) {
    if (frequencies[i] > band)
      continue;
    double omega = 6.283185307179586 * frequencies[i];
    double complex z = circuit(omega, resistance, inductance) * cexp(-I * omega * delay);
    double complex gamma;
    reflect(z, line, &gamma);
    printf("%g Hz: reflection %g at %g rad\n", frequencies[i], cabs(gamma), carg(gamma));
    sum += cabs(z - measured[i]);
  }
  return sum;
}
