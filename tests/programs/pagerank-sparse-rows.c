// PageRank on a banded graph that is pruned into compressed sparse rows. rank is written.
// weights and damping reach it. leak does only through rows that pruning leaves empty.
// trust and least are only compared, to choose the entries that are kept. So is tolerance.
// The result counts the sweeps, so it is not varied.
// function: pagerank
// before: args = const, dup, dup, dup, active, active, active, active ; rets = active
// expect: args = const, dup, const, dup, active, active, const, const ; rets = const
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int rows, *start, *column; double *value; } Csr;

static Csr prune(int n, const double *weights, const double *trust, double least) {
  Csr a = {n, calloc(n + 1, sizeof(int)), malloc(2 * n * sizeof(int)),
           malloc(2 * n * sizeof(double))};
  int used = 0;
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 2; k++)
      if (trust[2 * i + k] > least) {
        a.column[used] = (i + k + 1) % n;
        a.value[used++] = weights[2 * i + k];
      }
    a.start[i + 1] = used;
  }
  return a;
}

static void apply(const Csr *a, const double *x, double *y, double leak) {
  for (int i = 0; i < a->rows; i++) {
    y[i] = a->start[i] == a->start[i + 1] ? leak : 0.0;
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      y[i] += 0.25 * a->value[k] * x[a->column[k]];
  }
}

double pagerank(int n, const double *weights, const double *trust, double *rank, double damping,
                double leak, double least, double tolerance) {
  Csr a = prune(n, weights, trust, least);
  double *inflow = malloc(n * sizeof *inflow), change;
  int sweeps = 0;
  memset(rank, 0, n * sizeof *rank);
  do {
    apply(&a, rank, inflow, leak);
    change = 0.0;
    for (int i = 0; i < n; i++) {
      double next = (1 - damping) / n + damping * inflow[i];
      change += fabs(next - rank[i]);
      rank[i] = next;
    }
  } while (++sweeps < 50 && change > 1e-6 * tolerance);
  free(a.start), free(a.column), free(a.value), free(inflow);
  return sweeps;
}
