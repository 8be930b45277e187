// The work of compressing a van der Waals gas, with an exception derived from std::runtime_error.
// volumes, temperature and covolume reach the work. penalty does only inside a thrown exception that
// is rethrown and caught. rating is only compared. stamp is only printed by the inner handler.
// function: compression_work
// before: args = const, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, active, active, const, active, const ; rets = active
#include <iostream>
#include <stdexcept>

namespace {
class Overpressure : public std::runtime_error {
public:
  explicit Overpressure(double cost) : std::runtime_error("overpressure"), cost_(cost) {}
  double cost() const { return cost_; }

private:
  double cost_;
};

struct Vessel {
  double temperature, covolume, rating, penalty;
  double pressure(double volume) const {
    if (volume <= covolume)
      throw std::domain_error("volume below covolume");
    double p = 8.314 * temperature / (volume - covolume) - 0.1 / (volume * volume);
    if (p > rating)
      throw Overpressure(penalty * p);
    return p;
  }
};

double stroke(const Vessel &vessel, double from, double to, double stamp) {
  try {
    return 0.5 * (vessel.pressure(from) + vessel.pressure(to)) * (from - to);
  } catch (const std::exception &error) {
    std::cerr << "t=" << stamp << ": " << error.what() << '\n';
    throw;
  }
}
} // namespace

extern "C" double compression_work(int n, const double *volumes, double temperature,
                                   double covolume, double rating, double penalty, double stamp) {
  Vessel vessel{temperature, covolume, rating, penalty};
  double work = 0.0;
  for (int i = 1; i < n; i++) {
    try {
      work += stroke(vessel, volumes[i - 1], volumes[i], stamp + i);
    } catch (const Overpressure &error) {
      work += error.cost();
    } catch (const std::domain_error &) {
      break;
    }
  }
  return work;
}
