// A Barnes-Hut potential on a line, with a tree that is built by recursion in a bump arena.
// positions and masses reach it. softening does as a field that only leaves use. opening is only
// compared with each node's width. lights is summed up the tree in a field of its own, and only
// the root's total is printed.
// function: potential
// before: args = const, dup, dup, dup, active, active ; rets = active
// expect: args = const, dup, dup, const, active, const ; rets = active
// missed: 3. An arena hands out addresses at unknown offsets, so fields are mixed.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { char *base; size_t used; } Arena;
typedef struct Cell {
  struct Cell *child[2];
  double centre, mass, light, width, softening;
} Cell;

static void *take(Arena *arena, size_t bytes) {
  void *block = arena->base + arena->used;
  arena->used += bytes;
  return block;
}

static Cell *build(Arena *arena, int n, const double *x, const double *m, const double *l,
                   double softening) {
  Cell *c = take(arena, sizeof *c);
  if (n == 1) {
    *c = (Cell){{NULL, NULL}, x[0], m[0], l[0], 0.0, softening};
    return c;
  }
  int h = n / 2;
  Cell *a = build(arena, h, x, m, l, softening);
  Cell *b = build(arena, n - h, x + h, m + h, l + h, softening);
  double mass = a->mass + b->mass, centre = (a->mass * a->centre + b->mass * b->centre) / mass;
  *c = (Cell){{a, b}, centre, mass, a->light + b->light, fabs(x[n - 1] - x[0]), 0.0};
  return c;
}

static double field(const Cell *c, double at, double opening) {
  double r = fabs(c->centre - at);
  if (c->child[0] && c->width >= opening * r)
    return field(c->child[0], at, opening) + field(c->child[1], at, opening);
  return -c->mass / hypot(r, c->softening);
}

double potential(int n, const double *positions, const double *masses, const double *lights,
                 double softening, double opening) {
  if (n < 1)
    return 0.0;
  Arena arena = {malloc(2 * n * sizeof(Cell)), 0};
  Cell *root = build(&arena, n, positions, masses, lights, softening);
  double value = field(root, 0.0, opening);
  printf("luminosity %g\n", root->light);
  free(arena.base);
  return value;
}
