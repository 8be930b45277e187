// Translucent splats, kept as an array of structs, sorted by whole-struct copies and then blended.
// colours, opacities and background reach the result. depths and camera travel in the same structs
// but only decide the order; cutoff is only compared. coverage is never read, but a constant is
// written to it, which zeroes its shadow, so it stays dup.
// function: blend
// before: args = const, dup, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, const, dup, dup, const, active, const ; rets = active
#include <math.h>
#include <stdlib.h>

struct splat {
  double colour;
  double distance;
  double opacity;
  int source;
};

static void sort_by_distance(struct splat *splats, int n) {
  for (int i = 1; i < n; i++) {
    struct splat moving = splats[i];
    int j = i;
    for (; j > 0 && splats[j - 1].distance > moving.distance; j--)
      splats[j] = splats[j - 1];
    splats[j] = moving;
  }
}

double blend(int n, const double *colours, const double *depths, const double *opacities,
             double *coverage, double camera, double background, double cutoff) {
  struct splat *splats = calloc(n, sizeof *splats);
  for (int i = 0; i < n; i++)
    splats[i] = (struct splat){colours[i], fabs(depths[i] - camera), opacities[i], i};
  sort_by_distance(splats, n);

  double pixel = 0.0, light = 1.0;
  for (const struct splat *s = splats; s < splats + n && light > cutoff; s++) {
    pixel += light * s->opacity * s->colour;
    light *= 1.0 - s->opacity;
    coverage[s->source] = 1.0;
  }
  free(splats);
  return pixel + light * background;
}
