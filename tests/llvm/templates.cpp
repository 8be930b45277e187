// A mangled instance of the template, called where it may throw; a constructor behind an alias.
extern int enzyme_out;
template <typename R, typename... T> R __enzyme_autodiff(void *, T...);

struct Spring {
  double stiffness, limit;
  Spring(double k, double l);
};
__attribute__((noinline)) Spring::Spring(double k, double l) : stiffness(k), limit(l) {}

struct Guard { ~Guard(); };
struct Gradient { double k, limit, x; };

double energy(double k, double limit, double x) {
  Spring spring(k, limit);
  return x < spring.limit ? spring.stiffness * x * x : 0;
}

double site(double k, double limit, double x) {
  Guard guard;
  // site: active, active>const, active ; active
  return __enzyme_autodiff<Gradient>((void *)energy, enzyme_out, k, limit, x).k;
}
