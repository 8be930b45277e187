// A call of __enzyme_* inside a differentiated function.
extern int enzyme_const, enzyme_primal_return;
double __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);
struct pair { double primal, tangent; } __enzyme_fwddiff_pair(void *, ...);

static double scale;
double inner(double x, double k, double gate) { return gate > 0 ? k * x * x : 0; }
double into(double *x) { return scale * *x; }

double slope(double x, double k, double gate) {
  // site: active, const, const ; active
  return __enzyme_autodiff(inner, x, enzyme_const, k, enzyme_const, gate);
}

double through_shadow(double s) {
  double x = 1, dx = 0;
  scale = s;
  // site: dup ; active
  __enzyme_autodiff(into, &x, &dx);
  return dx;
}

double with_primal(double s) {
  double x = 1, dx = 1;
  scale = s;
  // site: dup ; dup
  return __enzyme_fwddiff_pair(into, enzyme_primal_return, &x, &dx).primal;
}

double sites(double x) {
  // site: dup, dup, dup>const ; dup
  double sum = __enzyme_fwddiff(slope, x, 1.0, x, 1.0, x, 1.0);
  // site: dup ; dup
  sum += __enzyme_fwddiff(through_shadow, x, 1.0);
  // site: dup ; dup
  return sum + __enzyme_fwddiff(with_primal, x, 1.0);
}
