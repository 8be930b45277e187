// The present value of payments that are kept in a linked list, sorted by priority.
// amounts and rate reach the value. times does through the discount factor.
// priorities is stored in each node and only compared. fee is stored in each node and only printed.
// cap looks like a threshold, but replaces any amount above it.
// function: present_value
// before: args = const, dup, dup, dup, active, active, active ; rets = active
// expect: args = const, dup, dup, const, active, const, active ; rets = active
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct payment {
  struct payment *next;
  double amount, time, priority, fee;
};

static void insert(struct payment **link, struct payment *node) {
  while (*link && (*link)->priority > node->priority)
    link = &(*link)->next;
  node->next = *link;
  *link = node;
}

static void limit(struct payment *node, double cap) {
  for (; node; node = node->next)
    if (node->amount > cap)
      node->amount = cap;
}

double present_value(int n, const double *amounts, const double *times, const double *priorities,
                     double rate, double fee, double cap) {
  struct payment *head = NULL;
  for (int i = 0; i < n; i++) {
    struct payment *node = malloc(sizeof *node);
    node->amount = amounts[i];
    node->time = times[i];
    node->priority = priorities[i];
    node->fee = fee * amounts[i];
    insert(&head, node);
  }
  limit(head, cap);
  double value = 0.0, recovery = 1.0, fees = 0.0;
  while (head) {
    struct payment *node = head;
    value += recovery * node->amount * exp(-rate * node->time);
    fees += node->fee;
    recovery *= 0.9;
    head = node->next;
    free(node);
  }
  fprintf(stderr, "fees %g\n", fees);
  return value;
}
