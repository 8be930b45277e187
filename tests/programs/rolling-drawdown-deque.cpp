// Squared drawdown from a rolling peak, which a monotonic std::deque of samples tracks.
// prices reaches it. opening does as a sample pushed to the front before the loop. stamps is a
// field of each sample that is only compared with horizon, to expire it. turnover goes through
// a second deque into a moving sum that is only printed. slack is compared, but also subtracted.
// function: drawdown
// before: args = const, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, const, const, active, const, active ; rets = active
#include <cstdio>
#include <deque>

namespace {
struct Sample {
  double stamp, price;
};

class RollingPeak {
  std::deque<Sample> window;
  double horizon;

public:
  RollingPeak(double horizon, double opening) : horizon(horizon) {
    window.push_front({0.0, opening});
  }
  double add(Sample s) {
    while (!window.empty() && window.back().price <= s.price)
      window.pop_back();
    window.push_back(s);
    while (window.size() > 1 && s.stamp - window.front().stamp > horizon)
      window.pop_front();
    return window.front().price;
  }
};
} // namespace

extern "C" double drawdown(int n, const double *prices, const double *stamps,
                           const double *turnover, double opening, double horizon, double slack) {
  RollingPeak peak(horizon, opening);
  std::deque<double> recent;
  double pain = 0.0, traded = 0.0;
  for (int i = 0; i < n; i++) {
    double drop = peak.add({stamps[i], prices[i]}) - prices[i];
    if (drop > slack)
      pain += (drop - slack) * (drop - slack);
    recent.push_back(turnover[i] * prices[i]);
    traded += recent.back();
    if (recent.size() > 3) {
      traded -= recent.front();
      recent.pop_front();
    }
    std::printf("traded %g\n", traded);
  }
  return pain;
}
