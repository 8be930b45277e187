// Logistic growth with adaptive steps, whose history grows by realloc, and the area under it.
// start, growth and capacity reach the area. horizon ends the loop, but also shortens the last step.
// tolerance is only compared: steps are halved or doubled. units scales the error estimates, which
// are kept in a second series of the same type and only printed.
// function: harvest
// before: args = active, active, active, active, active, active ; rets = active
// expect: args = active, active, active, active, const, const ; rets = active
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  double *data;
  size_t size, room;
} Series;

static void append(Series *s, double value) {
  if (s->size == s->room) {
    s->room = s->room ? 2 * s->room : 4;
    s->data = realloc(s->data, s->room * sizeof *s->data);
    if (!s->data)
      abort();
  }
  s->data[s->size++] = value;
}

static double slope(double y, double growth, double capacity) {
  return growth * y * (1 - y / capacity);
}

double harvest(double start, double growth, double capacity, double horizon, double tolerance,
               double units) {
  Series slices = {0}, errors = {0};
  double t = 0.0, y = start, h = 0.125;
  for (int attempt = 0; attempt < 1000 && t < horizon; attempt++) {
    double dt = t + h > horizon ? horizon - t : h;
    double k1 = slope(y, growth, capacity), k2 = slope(y + dt * k1, growth, capacity);
    double error = fabs(0.5 * dt * (k2 - k1));
    if (error > tolerance) {
      h *= 0.5;
      continue;
    }
    append(&slices, y * dt);
    append(&errors, error * units);
    y += 0.5 * dt * (k1 + k2);
    t += dt;
    if (error < 0.1 * tolerance)
      h *= 2;
  }
  double area = 0.0;
  for (size_t i = 0; i < slices.size; i++) {
    area += slices.data[i];
    printf("step %zu: error %g\n", i, errors.data[i]);
  }
  free(slices.data);
  free(errors.data);
  return area;
}
