// Unrolled momentum descent on a chain of springs, with vector copies, resize and iostream logging.
// start and rate reach the best energy. padding does as the fill value of a resize, and momentum
// through the velocity kept in the optimizer. goal is only compared. epoch and joules are members of
// the logger, and are only streamed out.
// function: relax
// before: args = const, dup, active, active, active, active, active, active ; rets = active
// expect: args = const, dup, active, active, active, const, const, const ; rets = active
#include <iomanip>
#include <iostream>
#include <vector>

namespace {
using Vector = std::vector<double>;

struct Logger {
  std::ostream &out;
  double epoch, joules;
  void record(int step, double energy) const {
    out << std::setw(8) << epoch + step << ' ' << std::setprecision(4) << joules * energy << std::endl;
  }
};

struct Optimizer {
  double rate, momentum;
  Vector velocity;
  void update(Vector &x, const Vector &gradient) {
    velocity.resize(x.size());
    for (std::size_t i = 0; i < x.size(); i++)
      x[i] += velocity[i] = momentum * velocity[i] - 0.1 * rate * gradient[i];
  }
};

double energy(const Vector &x, Vector &gradient) {
  gradient.assign(x.size(), 0.0);
  double sum = 0.0;
  for (std::size_t i = 1; i < x.size(); i++) {
    double stretch = x[i] - x[i - 1] - 1.0;
    sum += 0.5 * stretch * stretch;
    gradient[i] += stretch;
    gradient[i - 1] -= stretch;
  }
  return sum;
}
} // namespace

extern "C" double relax(int n, const double *start, double padding, double rate, double momentum,
                        double goal, double epoch, double joules) {
  Vector x(start, start + n), gradient;
  x.resize(n + 2, padding);
  Vector best = x;
  Optimizer optimizer{rate, momentum, {}};
  Logger log{std::clog, epoch, joules};
  for (int step = 0; step < 8 && energy(best, gradient) > goal; step++) {
    double lowest = energy(best, gradient), current = energy(x, gradient);
    log.record(step, current);
    best = current < lowest ? x : best;
    optimizer.update(x, gradient);
  }
  return energy(best, gradient);
}
