// A vibrating string by leapfrog steps on std::valarray, with shifts, slices and masks.
// shape and speed reach the final energy. bridge does through a slice assignment, and fret through
// a masked one, though it is also the mask's threshold. pickup only weights a printed signal.
// loud is only compared, to make the mask of the cells that are damped.
// function: string_energy
// before: args = const, dup, dup, active, active, active, active ; rets = active
// expect: args = const, dup, const, active, active, active, const ; rets = active
#include <cstdio>
#include <valarray>

namespace {
using Field = std::valarray<double>;

Field curvature(const Field &u) { return u.shift(1) - 2.0 * u + u.shift(-1); }

void damp(Field &velocity, double loud) {
  std::valarray<bool> fast = std::abs(velocity) > 0.2 * loud;
  Field taken = velocity[fast];
  velocity[fast] = Field(0.9 * taken);
}
} // namespace

extern "C" double string_energy(int n, const double *shape, const double *pickup, double speed,
                                double bridge, double fret, double loud) {
  if (n < 2)
    return 0.0;
  Field u(shape, n), velocity(0.0, n);
  const Field coil(pickup, n);
  velocity[std::slice(0, 2, n - 1)] = bridge;
  for (int step = 0; step < 8; step++) {
    velocity += 0.1 * speed * speed * curvature(u);
    damp(velocity, loud);
    u += 0.1 * velocity;
    std::valarray<bool> touching = u > fret;
    u[touching] = fret;
    std::printf("signal %g\n", (coil * velocity).sum());
  }
  return (velocity * velocity).sum() + (u * u).sum();
}
