// Band radiance by recursive adaptive Simpson quadrature, through callbacks with a void* context.
// temperature and upper reach the integral. emissivity does through a context nested in another.
// tolerance is halved at each level and only compared. gain scales a peak that the callback keeps
// in its context and that is only printed. edge is a field of the context that is only compared.
// function: band_radiance
// before: args = active, active, active, active, active, active ; rets = active
// expect: args = active, active, active, const, const, const ; rets = active
#include <math.h>
#include <stdio.h>

typedef double (*Integrand)(double x, void *context);
struct body { double temperature, emissivity; };
struct sensor { Integrand source; void *source_context; double edge, gain, peak; };

static double planck(double x, void *context) {
  const struct body *b = context;
  return b->emissivity * x * x * x / expm1(x / b->temperature);
}

static double filtered(double x, void *context) {
  struct sensor *s = context;
  double y = s->source(x, s->source_context);
  s->peak = fmax(s->peak, s->gain * y);
  return x < s->edge ? 0.5 * y : y;
}

static double simpson(Integrand f, void *context, double a, double b) {
  return (b - a) / 6 * (f(a, context) + 4 * f((a + b) / 2, context) + f(b, context));
}

static double refine(Integrand f, void *context, double a, double b, double tolerance, int depth) {
  double mid = (a + b) / 2, whole = simpson(f, context, a, b);
  double halves = simpson(f, context, a, mid) + simpson(f, context, mid, b);
  if (depth == 0 || fabs(halves - whole) < 15 * tolerance)
    return halves + (halves - whole) / 15;
  return refine(f, context, a, mid, tolerance / 2, depth - 1) +
         refine(f, context, mid, b, tolerance / 2, depth - 1);
}

double band_radiance(double temperature, double emissivity, double upper, double tolerance,
                     double gain, double edge) {
  struct body body = {temperature, emissivity};
  struct sensor sensor = {planck, &body, edge, gain, 0.0};
  double radiance = refine(filtered, &sensor, 0.01, upper, 1e-6 * tolerance, 12);
  printf("peak signal %g\n", sensor.peak);
  return radiance;
}
