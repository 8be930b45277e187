// A regression tree, built recursively in a pool of nodes and then searched recursively.
// leaves and shrink reach the result. low and high only set the splits, which share a node with the
// values but are only compared, as is query. counts is only printed, yet it stays dup: its address
// is stored in the nodes, which need a shadow, so demoting it would create mixed-activity.
// function: predict
// before: args = const, dup, dup, active, active, active, active ; rets = active
// expect: args = const, dup, dup, const, const, const, active ; rets = active
#include <stdio.h>
#include <stdlib.h>

struct node {
  double split, value;
  const double *count;
  struct node *left, *right;
};

struct pool {
  struct node *nodes;
  int used;
};

static struct node *build(struct pool *pool, int depth, int at, const double *leaves,
                          const double *counts, double low, double high) {
  struct node *node = &pool->nodes[pool->used++];
  node->split = (low + high) / 2;
  node->count = &counts[at];
  if (depth == 0) {
    node->left = node->right = NULL;
    node->value = leaves[at];
  } else {
    node->left = build(pool, depth - 1, 2 * at, leaves, counts, low, node->split);
    node->right = build(pool, depth - 1, 2 * at + 1, leaves, counts, node->split, high);
    node->value = (node->left->value + node->right->value) / 2;
  }
  return node;
}

static double descend(const struct node *node, double query, double shrink) {
  if (!node->left) {
    printf("a leaf of %g samples\n", *node->count);
    return node->value;
  }
  double below = descend(query < node->split ? node->left : node->right, query, shrink);
  return node->value + shrink * (below - node->value);
}

double predict(int depth, const double *leaves, const double *counts, double low, double high,
               double query, double shrink) {
  struct pool pool = {malloc(sizeof(struct node) << (depth + 1)), 0};
  double estimate = descend(build(&pool, depth, 0, leaves, counts, low, high), query, shrink);
  free(pool.nodes);
  return estimate;
}
