// Kepler's equation by Newton's method, with std::function callbacks and a std::optional result.
// anomaly and eccentricity are captured by the residual. guess reaches the last iterate. fallback is
// used only when the solver returns no value. tolerance is only compared. degrees is captured by the
// observer, a std::function of another type that only prints.
// function: orbit_radius
// before: args = active, active, active, active, active, active, const ; rets = active
// expect: args = active, active, active, active, const, const, const ; rets = active
#include <cmath>
#include <cstdio>
#include <functional>
#include <optional>
#include <utility>

namespace {
using Residual = std::function<std::pair<double, double>(double)>;
using Observer = std::function<void(int, double)>;

struct Settings {
  int iterations;
  double tolerance;
  Observer observer;
};

std::optional<double> newton(const Residual &residual, double x, const Settings &settings) {
  for (int i = 0; i < settings.iterations; i++) {
    auto [value, slope] = residual(x);
    if (slope == 0.0)
      return std::nullopt;
    x -= value / slope;
    if (settings.observer)
      settings.observer(i, x);
    if (std::fabs(value) < settings.tolerance)
      return x;
  }
  return std::nullopt;
}
} // namespace

extern "C" double orbit_radius(double anomaly, double eccentricity, double guess, double fallback,
                               double tolerance, double degrees, int iterations) {
  Residual kepler = [anomaly, eccentricity](double e) {
    return std::make_pair(e - eccentricity * std::sin(e) - anomaly, 1 - eccentricity * std::cos(e));
  };
  Settings settings{iterations, tolerance,
                    [degrees](int i, double e) { std::printf("%d: %g\n", i, e * degrees); }};
  return 1 - eccentricity * std::cos(newton(kepler, guess, settings).value_or(fallback));
}
