// Particles on a line with soft repulsion, in a std::vector of structs that grows by push_back.
// positions, masses and stiffness reach the final spread. kick does too: it is only given to a copy
// of the first particle, appended last. brightness is a field that fades and is only printed.
// cutoff is only compared.
// function: spread
// before: args = const, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, dup, const, active, active, const ; rets = active
#include <cmath>
#include <cstdio>
#include <vector>

namespace {
struct Particle {
  double position, velocity, mass, brightness;
};

void advance(std::vector<Particle> &particles, double stiffness, double cutoff) {
  const double dt = 0.05;
  for (Particle &p : particles)
    for (const Particle &q : particles) {
      double gap = p.position - q.position;
      if (std::fabs(gap) < cutoff)
        p.velocity += dt * stiffness * gap * std::exp(-gap * gap) / p.mass;
    }
  for (Particle &p : particles) {
    p.position += dt * p.velocity;
    p.brightness *= std::exp(-dt * p.velocity * p.velocity);
  }
}
} // namespace

extern "C" double spread(int n, const double *positions, const double *masses,
                         const double *brightness, double stiffness, double kick, double cutoff) {
  std::vector<Particle> particles;
  for (int i = 0; i < n; i++)
    particles.push_back({positions[i], 0.0, masses[i], brightness[i]});
  if (particles.empty())
    return 0.0;
  Particle probe = particles.front();
  probe.velocity = kick;
  particles.push_back(probe);
  for (int step = 0; step < 10; step++)
    advance(particles, stiffness, cutoff);
  double sum = 0.0;
  for (const Particle &p : particles) {
    std::printf("brightness %g\n", p.brightness);
    sum += p.position * p.position;
  }
  return sum;
}
