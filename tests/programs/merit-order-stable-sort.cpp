// The fuel burnt by power plants that are dispatched in merit order, after std::stable_sort.
// capacities and heat reach it. demand looks like a loop bound, but sets the last plant's share.
// bids is a field that the comparator reads, and that is otherwise only printed. carbon is captured
// by the comparator and goes no further. reserve does reach it, as a plant that is appended last.
// function: fuel_burnt
// before: args = const, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, dup, const, active, const, active ; rets = active
// missed at -O2: 3. The fields of the sorted records are mixed.
#include <algorithm>
#include <cstdio>
#include <vector>

namespace {
struct Plant {
  int id;
  double bid, capacity, heat;
};

double dispatch(const std::vector<Plant> &order, double demand) {
  double fuel = 0.0;
  for (auto plant = order.begin(); plant != order.end() && demand > 0; ++plant) {
    double share = std::min(demand, plant->capacity);
    std::printf("plant %d runs at bid %g\n", plant->id, plant->bid);
    fuel += share * plant->heat;
    demand -= plant->capacity;
  }
  return fuel;
}
} // namespace

extern "C" double fuel_burnt(int n, const double *capacities, const double *heat,
                             const double *bids, double demand, double carbon, double reserve) {
  std::vector<Plant> plants;
  for (int i = 0; i < n; i++)
    plants.push_back({i, bids[i], capacities[i], heat[i]});
  plants.push_back({n, 0.5, reserve, 1.0});
  std::stable_sort(plants.begin(), plants.end(), [carbon](const Plant &a, const Plant &b) {
    return a.bid + carbon * a.heat < b.bid + carbon * b.heat;
  });
  return dispatch(plants, demand);
}
