// Three-step Adams-Bashforth for logistic growth, with memcpy, memmove and memset of struct parts.
// start and growth reach the final state. warm does as a slope that memmove shifts into use.
// stale fills the carry, which a memset of the struct's tail clears before it is first read.
// clock sits before the part that is saved and restored, and is only printed. ceiling is only
// compared, to roll a step back.
// function: population
// before: args = const, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, active, active, const, const, const ; rets = active
#include <stddef.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  double clock;
  double y[2], slope[3][2];
  double carry[2];
  long rejected;
} Stepper;

static void step(Stepper *s, double growth, double dt) {
  memmove(s->slope[1], s->slope[0], 2 * sizeof s->slope[0]);
  for (int k = 0; k < 2; k++)
    s->slope[0][k] = growth * s->y[k] * (1 - 0.3 * s->y[k] - 0.2 * s->y[1 - k]);
  for (int k = 0; k < 2; k++) {
    double move = dt * (23 * s->slope[0][k] - 16 * s->slope[1][k] + 5 * s->slope[2][k]) / 12;
    s->y[k] += 0.5 * move + s->carry[k];
    s->carry[k] = 0.5 * move;
  }
  s->clock += dt;
}

double population(int steps, const double *start, double growth, double warm, double stale,
                  double clock, double ceiling) {
  Stepper s = {.clock = clock, .carry = {stale, stale}}, saved;
  const size_t from = offsetof(Stepper, y), to = offsetof(Stepper, carry);
  memcpy(s.y, start, sizeof s.y);
  s.slope[0][1] = warm;
  memset((char *)&s + to, 0, sizeof s - to);
  for (int i = 0; i < steps; i++) {
    memcpy((char *)&saved + from, (char *)&s + from, to - from);
    step(&s, growth, 0.1);
    if (s.y[0] > ceiling) {
      memcpy((char *)&s + from, (char *)&saved + from, to - from);
      s.rejected++;
    }
  }
  printf("at time %g, %ld steps rejected\n", s.clock, s.rejected);
  return s.y[0] + s.y[1];
}
