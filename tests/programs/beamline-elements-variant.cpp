// A ray traced through optical elements, each a std::variant, with std::visit and get_if.
// ray is written, and gap and focal reach it. shift does as the second field of a lens that is
// edited in place after the line is built. radius is the second field of a stop, where a lens has
// its shift, and is only compared. gain is the third field of a monitor, and is only printed.
// function: trace
// before: args = dup, active, active, active, active, active ; rets =
// expect: args = dup, active, active, active, const, const ; rets =
// missed: 4. The tag of a variant is not followed.
#include <cmath>
#include <cstdio>
#include <variant>
#include <vector>

namespace {
struct Drift { double length; };
struct Lens { double focal, shift; };
struct Stop { double centre, radius; };
struct Monitor { double centre, dark, gain; };
using Element = std::variant<Drift, Lens, Stop, Monitor>;

struct Tracer {
  double height, angle;
  bool lost = false;
  void operator()(const Drift &d) { height += d.length * angle; }
  void operator()(const Lens &l) { angle -= (height - l.shift) / l.focal; }
  void operator()(const Stop &s) { lost = std::fabs(height - s.centre) > s.radius; }
  void operator()(const Monitor &m) {
    std::printf("signal %g\n", m.dark + m.gain * (height - m.centre));
  }
};
} // namespace

extern "C" void trace(double *ray, double gap, double focal, double shift, double radius,
                      double gain) {
  std::vector<Element> line;
  for (int cell = 0; cell < 3; cell++) {
    line.emplace_back(Lens{focal, 0.0});
    line.emplace_back(Drift{gap});
    line.emplace_back(Monitor{0.0, 0.01, gain});
    line.emplace_back(Stop{0.0, radius});
  }
  if (Lens *first = std::get_if<Lens>(&line.front()))
    first->shift = shift;
  Tracer tracer{ray[0], ray[1]};
  for (const Element &element : line)
    if (!tracer.lost)
      std::visit(tracer, element);
  ray[0] = tracer.height;
  ray[1] = tracer.angle;
}
