// Gauss quadrature as a template over lambdas, with std::array and closures captured by value.
// coefficients, from, to and decay reach the integral. horizon is in the same closure as decay but
// is only compared. spacing only sets the number of panels. reference goes through the same
// polynomial code as coefficients, into an integral that is only printed.
// function: integral
// before: args = dup, dup, active, active, active, active, active ; rets = active
// expect: args = dup, const, active, active, active, const, const ; rets = active
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numeric>

namespace {
template <std::size_t N> struct Polynomial {
  std::array<double, N> terms;
  explicit Polynomial(const double *source) { std::copy_n(source, N, terms.begin()); }
  double operator()(double x) const {
    return std::accumulate(terms.begin(), terms.end(), 0.0,
                           [x](double sum, double term) { return sum * x + term; });
  }
};

template <class Function> double gauss(const Function &f, double from, double to, int panels) {
  constexpr std::array<double, 3> nodes{-0.7745966692414834, 0.0, 0.7745966692414834};
  constexpr std::array<double, 3> weights{5.0 / 9, 8.0 / 9, 5.0 / 9};
  double half = (to - from) / (2 * panels), sum = 0.0;
  for (int panel = 0; panel < panels; panel++)
    for (std::size_t k = 0; k < nodes.size(); k++)
      sum += weights[k] * f(from + half * (2 * panel + 1 + nodes[k]));
  return half * sum;
}
} // namespace

extern "C" double integral(const double *coefficients, const double *reference, double from,
                           double to, double decay, double horizon, double spacing) {
  int panels = std::max(1, static_cast<int>(std::ceil((to - from) / spacing)));
  Polynomial<4> shape(coefficients), baseline(reference);
  auto damped = [shape, decay, horizon](double x) {
    return x > horizon ? 0.0 : shape(x) * std::exp(-decay * x);
  };
  std::printf("baseline %g\n", gauss(baseline, from, to, panels));
  return gauss(damped, from, to, panels);
}
