// A radioactive decay chain, with inventories in std::map keyed by isotope number.
// amounts, rates and dt reach the remaining inventory. feed does through an entry that operator[]
// creates. toxicity goes into a second map of the same type, whose values are only printed.
// negligible is only compared, to erase entries. isotopes holds only keys.
// function: inventory
// before: args = const, dup, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, const, dup, dup, const, active, active, const ; rets = active
// missed: 1. Pointers to keys are widened and mix with the links.
// missed at -O2: 4. With all of it in one function, the budget for pointers is passed.
#include <cmath>
#include <cstdio>
#include <map>

namespace {
using Table = std::map<int, double>;

void prune(Table &stock, double negligible) {
  for (auto it = stock.begin(); it != stock.end();)
    it = it->second < negligible ? stock.erase(it) : std::next(it);
}

double lookup(const Table &table, int isotope) {
  auto found = table.find(isotope);
  return found == table.end() ? 0.0 : found->second;
}
} // namespace

extern "C" double inventory(int n, const int *isotopes, const double *amounts, const double *rates,
                            const double *toxicity, double dt, double feed, double negligible) {
  Table stock, decay, hazard;
  for (int i = 0; i < n; i++) {
    stock[isotopes[i]] += amounts[i];
    decay.emplace(isotopes[i], rates[i]);
    hazard[isotopes[i]] = toxicity[i];
  }
  for (int step = 0; step < 4; step++) {
    Table next;
    next[238] = feed * dt;
    for (const auto &[isotope, amount] : stock) {
      double left = amount * std::exp(-lookup(decay, isotope) * dt);
      next[isotope] += left;
      next[isotope - 4] += amount - left;
    }
    stock.swap(next);
    prune(stock, negligible);
  }
  double nucleons = 0.0;
  for (const auto &[isotope, amount] : stock) {
    std::printf("%d: hazard %g\n", isotope, amount * lookup(hazard, isotope));
    nucleons += isotope * amount;
  }
  return nucleons;
}
