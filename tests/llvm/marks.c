// What Enzyme is told about a function counts, and so does what the linker may do to it.
double __enzyme_autodiff(void *, ...);
#define APART __attribute__((noinline))

APART double plain(double x) { return (long)x; }
APART __attribute__((annotate("enzyme_function_like=sin"))) double like(double x) { return (long)x; }
APART __attribute__((annotate("enzyme_inactive"))) double inactive(double x) { return x * x; }
APART __attribute__((weak)) double replaceable(double x) { return (long)x; }

double all(double a, double b, double c, double d) {
  return plain(a) + inactive(b) + like(c) + replaceable(d);
}

// site: active>const, active>const, active, active ; active
double site(double x) { return __enzyme_autodiff(all, x, x, x, x); }
