// Dynamic time warping, with two tables that are arrays of separately allocated rows.
// first and second reach the distance. gap does only through the border cells, and penalty through
// steps off the diagonal. effort is summed along the same path in the second table, which is only
// printed. band is only compared with the distance from the diagonal.
// function: warp_distance
// before: args = const, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, dup, const, active, active, const ; rets = active
#include <stdio.h>
#include <stdlib.h>

static double **table_new(int size) {
  double **rows = malloc(size * sizeof *rows);
  for (int i = 0; i < size; i++)
    rows[i] = calloc(size, sizeof **rows);
  return rows;
}

static void table_free(double **rows, int size) {
  while (size--)
    free(rows[size]);
  free(rows);
}

double warp_distance(int n, const double *first, const double *second, const double *effort,
                     double gap, double penalty, double band) {
  double **cost = table_new(n + 1), **work = table_new(n + 1);
  for (int i = 1; i <= n; i++)
    cost[i][0] = cost[0][i] = i * gap;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) {
      int row = i - 1, column = j - 1;
      double best = cost[row][column];
      if (cost[i - 1][j] + penalty < best)
        best = cost[i - 1][j] + penalty, column = j;
      if (cost[i][j - 1] + penalty < best)
        best = cost[i][j - 1] + penalty, row = i, column = j - 1;
      double miss = first[i - 1] - second[j - 1];
      cost[i][j] = abs(i - j) > 1 + band ? 1e6 : best + 10 * miss * miss;
      work[i][j] = work[row][column] + effort[i - 1];
    }
  double distance = cost[n][n];
  printf("effort along the path %g\n", work[n][n]);
  table_free(cost, n + 1);
  table_free(work, n + 1);
  return distance;
}
