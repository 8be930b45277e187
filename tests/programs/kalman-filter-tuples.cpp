// The likelihood of a constant-velocity Kalman filter, with std::array, std::pair and std::tuple.
// readings, dt and noise reach the likelihood. drift only enters the variance of the velocity, and
// reaches it a step later. gate is only compared. truth gives the third element of a tuple, which is
// only printed. guess fills the velocity, which is overwritten before the filter starts.
// function: likelihood
// before: args = const, dup, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, const, active, active, active, const, const ; rets = active
#include <array>
#include <cmath>
#include <cstdio>
#include <tuple>
#include <utility>

namespace {
using Mean = std::array<double, 2>;
using Covariance = std::array<Mean, 2>;
using Belief = std::pair<Mean, Covariance>;

Belief predict(const Belief &belief, double dt, double drift) {
  const auto &[x, p] = belief;
  double cross = p[0][1] + dt * p[1][1];
  Covariance next{{{p[0][0] + dt * (p[1][0] + cross), cross}, {cross, p[1][1] + drift * dt}}};
  return {Mean{x[0] + dt * x[1], x[1]}, next};
}

std::tuple<Belief, double, double> correct(const Belief &prior, double reading, double truth,
                                           double noise, double gate) {
  auto [x, p] = prior;
  double surprise = reading - x[0], variance = p[0][0] + noise;
  if (surprise * surprise < gate * variance)
    for (int i = 0; i < 2; i++) {
      double gain = prior.second[i][0] / variance;
      x[i] += gain * surprise;
      for (int j = 0; j < 2; j++)
        p[i][j] -= gain * prior.second[0][j];
    }
  return {Belief{x, p}, -0.5 * (surprise * surprise / variance + std::log(variance)), x[0] - truth};
}
} // namespace

extern "C" double likelihood(int n, const double *readings, const double *truth, double dt,
                             double noise, double drift, double gate, double guess) {
  Belief belief{Mean{readings[0], guess}, Covariance{{{1.0, 0.0}, {0.0, 1.0}}}};
  belief.first[1] = (readings[1] - readings[0]) / dt;
  double total = 0.0;
  for (int i = 1; i < n; i++) {
    double term, error;
    std::tie(belief, term, error) =
        correct(predict(belief, dt, drift), readings[i], truth[i], noise, gate);
    std::printf("%d: off by %g\n", i, error);
    total += term;
  }
  return total;
}
