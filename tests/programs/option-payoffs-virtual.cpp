// A Monte Carlo price of options with virtual payoffs, each owned by a std::unique_ptr.
// shocks, spot and strike reach the price. rebate does only on paths that a barrier knocks out.
// barrier is a member of a derived class and is only compared. So is trigger, the strike of a digital
// option. notional is a member of the base class that only the virtual report prints.
// function: price
// before: args = const, dup, active, active, active, active, active, active ; rets = active
// expect: args = const, dup, active, active, const, active, const, const ; rets = active
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

namespace {
struct Payoff {
  explicit Payoff(double notional) : notional(notional) {}
  virtual ~Payoff() = default;
  virtual double at(double spot) const = 0;
  virtual void report(double mean) const { std::printf("exposure %g\n", notional * mean); }
  double notional;
};

struct Call : Payoff {
  Call(double notional, double strike) : Payoff(notional), strike(strike) {}
  double at(double spot) const override { return std::max(spot - strike, 0.0); }
  double strike;
};

struct KnockOut : Call {
  KnockOut(double notional, double strike, double barrier, double rebate)
      : Call(notional, strike), barrier(barrier), rebate(rebate) {}
  double at(double spot) const override { return spot > barrier ? rebate : Call::at(spot); }
  double barrier, rebate;
};

struct Digital : Payoff {
  Digital(double notional, double trigger) : Payoff(notional), trigger(trigger) {}
  double at(double spot) const override { return spot > trigger ? 1.0 : 0.0; }
  double trigger;
};

double simulate(const Payoff &payoff, int paths, const double *shocks, double spot) {
  double sum = 0.0;
  for (int i = 0; i < paths; i++)
    sum += payoff.at(spot * std::exp(0.2 * shocks[i] - 0.02));
  payoff.report(sum / paths);
  return sum / paths;
}
} // namespace

extern "C" double price(int paths, const double *shocks, double spot, double strike, double barrier,
                        double rebate, double trigger, double notional) {
  std::unique_ptr<Payoff> call = std::make_unique<KnockOut>(notional, strike, barrier, rebate);
  std::unique_ptr<Payoff> digital = std::make_unique<Digital>(notional, trigger);
  return simulate(*call, paths, shocks, spot) + simulate(*digital, paths, shocks, spot);
}
