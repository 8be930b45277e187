// A reservoir that reports an overflow by throwing, past a destructor that runs while unwinding.
// inflow and evaporation reach the level. capacity looks as if it were only compared, but it leaves
// through the exception's excess, and fine is used only in the handler. leak is used only by the
// destructor. dates rides in the exception too, in a field that is only printed; alarm is compared.
// function: cost
// before: args = const, dup, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, const, active, active, active, active, const ; rets = active
#include <cstdio>

namespace {
struct Overflow {
  double date, excess;
};

struct Leak {
  double &level;
  double amount;
  ~Leak() { level -= amount; }
};

__attribute__((noinline)) void check(double level, double capacity, double date) {
  if (level > capacity)
    throw Overflow{date, level - capacity};
}

void advance(double &level, double inflow, double capacity, double leak, double date) {
  Leak guard{level, leak};
  level += inflow;
  check(level, capacity, date);
}
} // namespace

extern "C" double cost(int days, const double *inflow, const double *dates, double evaporation,
                       double capacity, double leak, double fine, double alarm) {
  double level = 0.0, fines = 0.0;
  for (int day = 0; day < days; day++) {
    try {
      advance(level, inflow[day], capacity, leak, dates[day]);
      level *= 1.0 - evaporation;
    } catch (const Overflow &overflow) {
      if (overflow.excess > alarm)
        std::printf("flood on %g\n", overflow.date);
      fines += fine * overflow.excess;
    }
  }
  return fines - level;
}
