// Explicit heat conduction along a rod, in a workspace whose two buffers swap after each step.
// initial and diffusivity reach the mean square temperature. So does wall: it is stored only in the
// ghost cell of the spare buffer, which the swap brings into use. toughness goes into a third buffer
// of the workspace, the damage, which is only printed. melting is only compared.
// function: rod_energy
// before: args = const, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, const, active, active, const ; rets = active
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int cells;
  double *now, *next, *damage;
} Workspace;

static Workspace *workspace_new(int cells) {
  Workspace *w = malloc(sizeof *w);
  w->cells = cells;
  w->now = calloc(cells + 2, sizeof(double));
  w->next = calloc(cells + 2, sizeof(double));
  w->damage = calloc(cells, sizeof(double));
  return w;
}

static void advance(Workspace *w, double diffusivity) {
  for (int i = 1; i <= w->cells; i++)
    w->next[i] = w->now[i] + 0.1 * diffusivity * (w->now[i - 1] - 2 * w->now[i] + w->now[i + 1]);
  double *old = w->now;
  w->now = w->next;
  w->next = old;
}

double rod_energy(int n, const double *initial, const double *toughness, double diffusivity,
                  double wall, double melting) {
  Workspace *w = workspace_new(n);
  memcpy(w->now + 1, initial, n * sizeof(double));
  w->next[0] = wall;
  for (int step = 0; step < 20; step++) {
    advance(w, diffusivity);
    for (int i = 0; i < n; i++)
      if (w->now[i + 1] > melting)
        w->damage[i] += w->now[i + 1] / toughness[i];
  }
  double energy = 0.0;
  for (int i = 0; i < n; i++) {
    energy += w->now[i + 1] * w->now[i + 1];
    printf("cell %d: damage %g\n", i, w->damage[i]);
  }
  free(w->now);
  free(w->next);
  free(w->damage);
  free(w);
  return energy / n;
}
