// Runoff through a river network whose reaches share their climate by std::shared_ptr.
// areas, rainfall and seepage reach the discharge. snowmelt does too: it is added through another
// owner of the climate after the network is built. temperature is a field of the climate that is only
// compared. widths goes to a field of each reach that only gives a printed depth.
// function: discharge
// before: args = const, dup, dup, active, active, active, active ; rets = active
// expect: args = const, dup, const, active, active, active, const ; rets = active
#include <cstdio>
#include <memory>
#include <utility>

namespace {
struct Climate {
  double rainfall = 0.0, temperature = 0.0;
};

struct Reach {
  std::shared_ptr<const Climate> climate;
  std::shared_ptr<Reach> upstream;
  double area = 0.0, width = 0.0;

  double flow(double seepage) const {
    double local = climate->temperature > 0.0 ? climate->rainfall * area : 0.0;
    double total = local + (upstream ? (1 - seepage) * upstream->flow(seepage) : 0.0);
    std::printf("depth %g\n", total / width);
    return total;
  }
};
} // namespace

extern "C" double discharge(int n, const double *areas, const double *widths, double rainfall,
                            double seepage, double snowmelt, double temperature) {
  auto climate = std::make_shared<Climate>();
  climate->rainfall = rainfall;
  climate->temperature = temperature;
  std::shared_ptr<Reach> mouth;
  for (int i = 0; i < n; i++) {
    auto reach = std::make_shared<Reach>();
    reach->climate = climate;
    reach->area = areas[i];
    reach->width = widths[i];
    reach->upstream = std::move(mouth);
    mouth = reach;
  }
  std::shared_ptr<Climate> spring = climate;
  spring->rainfall += snowmelt;
  return mouth ? mouth->flow(seepage) : 0.0;
}
