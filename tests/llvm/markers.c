// Each way to mark a call. The same at -O0, where markers and functions pass through variables.
extern int enzyme_dup, enzyme_dupv, enzyme_dupnoneed, enzyme_out, enzyme_const, enzyme_width;
extern int enzyme_interleave, enzyme_runtime_activity, enzyme_primal_return, enzyme_const_return;
double __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);
void __enzyme_autodiff_void(void *, ...);

struct triple { double a, b, c; };
struct triple __enzyme_fwddiff_triple(void *, ...);

double gated(double *x, double *gate, int n, double limit) { return *gate > limit ? x[n] : 0; }
void square(double *in, double *out, double *unused) { *out = *in * *in; }
struct triple spread(double x, double y) { return (struct triple){x, x * x, y > 0}; }

double sites(double *x, double *dx, double *g, double *dg, double t, struct triple *out) {
  double sum = 0;
  // site: dup, dup>const, const, active>const ; active
  sum += __enzyme_autodiff(gated, x, dx, g, dg, 1, t);
  // site: dup, dup>const, const, dup>const ; dup
  sum += __enzyme_fwddiff(gated, x, dx, g, dg, 1, t, 1.0);
  // site: const, const, const, active>const ; active>const
  sum += __enzyme_autodiff(gated, enzyme_const, x, enzyme_const, g, 1, enzyme_out, t);

  int marker = enzyme_dup;
  void *function = gated;
  // site: dup, const, const, const ; active
  sum += __enzyme_autodiff(function, enzyme_runtime_activity, marker, x, dx, enzyme_const, g, 1,
                           enzyme_const, t, enzyme_primal_return);
  // site: dup>const, const, const, const ; const
  sum += __enzyme_autodiff(gated, enzyme_const_return, x, dx, enzyme_const, g, 1, enzyme_const, t);

  // site: dup, dupnoneed, dup>const ;
  __enzyme_autodiff_void(square, enzyme_width, 2, x, dx, dx + 1, enzyme_dupnoneed, g, dg, dg + 1,
                         enzyme_dupv, sizeof(double), x, dx);
  // site: dup, dup, const ;
  __enzyme_autodiff_void(square, enzyme_dup, x, g, enzyme_const, x, enzyme_interleave, dx, dg);
  // site: dup, dup, dup>const ;
  *out = __enzyme_fwddiff_triple(spread, t, 1.0, t, 1.0);
  return sum;
}
