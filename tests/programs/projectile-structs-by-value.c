// A spinning ball in flight, with nested structs that are passed and returned by value.
// launch, mass and dt reach the range. spin does too, through the cross product of the Magnus force.
// temperature and cooling live in the same Ball, but only reach its thermal part, which is printed.
// ground is only compared.
// function: flight_range
// before: args = dup, active, active, active, active, active, active ; rets = active
// expect: args = dup, active, active, const, const, const, active ; rets = active
#include <math.h>
#include <stdio.h>

typedef struct { double x, y, z; } Vec;
typedef struct { Vec position, velocity, spin; } Motion;
typedef struct { double temperature, cooling; } Thermal;
typedef struct { double mass; Motion motion; Thermal thermal; } Ball;

static Vec add_scaled(Vec a, double s, Vec b) {
  return (Vec){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

static Vec cross(Vec a, Vec b) {
  return (Vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static Thermal cool(Thermal t, double speed, double dt) {
  t.temperature -= dt * t.cooling * speed * (t.temperature - 20.0);
  return t;
}

static Ball step(Ball b, double dt) {
  Motion m = b.motion;
  Vec acceleration = add_scaled((Vec){0, 0, -9.81}, 0.05 / b.mass, cross(m.spin, m.velocity));
  b.motion.velocity = add_scaled(m.velocity, dt, acceleration);
  b.motion.position = add_scaled(m.position, dt, b.motion.velocity);
  b.thermal = cool(b.thermal, fabs(m.velocity.x), dt);
  return b;
}

double flight_range(const double *launch, double mass, double spin, double temperature,
                    double cooling, double ground, double dt) {
  Ball ball = {mass, {{0, 0, 10}, {launch[0], launch[1], launch[2]}, {0, spin, 0}},
               {temperature, cooling}};
  for (int i = 0; i < 1000 && ball.motion.position.z > ground; i++)
    ball = step(ball, dt);
  printf("lands at %g degrees\n", ball.thermal.temperature);
  return hypot(ball.motion.position.x, ball.motion.position.y);
}
