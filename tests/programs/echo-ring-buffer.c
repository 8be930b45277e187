// A feedback echo with a fractional delay, in a ring buffer that is a struct with a fixed array.
// input and feedback reach output, which is written. delay gives an index, but its fraction also
// interpolates. tap is only rounded to an index. trim scales what goes into a second ring, which is
// only printed. duck is a scalar just after the samples of the first ring, and is only compared.
// function: echo
// before: args = const, dup, dup, active, active, active, active, active ; rets =
// expect: args = const, dup, dup, active, active, const, const, const ; rets =
#include <math.h>
#include <stdio.h>

enum { SIZE = 16 };
typedef struct {
  unsigned head;
  double sample[SIZE];
  double duck;
} Ring;

static void push(Ring *r, double x) {
  r->sample[r->head++ % SIZE] = fabs(x) < r->duck ? 0.5 * x : x;
}

static double ago(const Ring *r, unsigned steps) { return r->sample[(r->head - 1 - steps) % SIZE]; }

static double between(const Ring *r, double steps) {
  unsigned whole = (unsigned)steps;
  double fraction = steps - whole;
  return (1 - fraction) * ago(r, whole) + fraction * ago(r, whole + 1);
}

void echo(int n, const double *input, double *output, double feedback, double delay, double tap,
          double trim, double duck) {
  Ring line = {.duck = duck}, meter = {0};
  for (int i = 0; i < n; i++) {
    double wet = input[i] + feedback * between(&line, delay);
    push(&line, wet);
    push(&meter, trim * wet * wet);
    output[i] = wet + 0.3 * ago(&line, (unsigned)lround(tap));
  }
  double level = 0.0;
  for (unsigned k = 0; k < 4; k++)
    level += ago(&meter, k);
  printf("level %g\n", level / 4);
}
