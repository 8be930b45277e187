/* What every generated program may use. Each rule below passes a derivative that its body cuts. */
#include "common.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct { double *first, *second; double scale; } Pair;
typedef struct { double x, y, z; } Point;
typedef struct Link { double value; struct Link *next; } Link;
typedef struct { void *tape; double value; } Taped;

#define RULED __attribute__((noinline))
RULED double stair(double x) { return floor(4 * x) / 4; }
Taped stair_forward(double x) { return (Taped){0, stair(x)}; }
double stair_reverse(double x, double seed, void *tape) { return seed; }
void *__enzyme_register_gradient_stair[] = {stair, stair_forward, stair_reverse};

double recorded;
RULED void record(double x) { recorded += x; }
void *record_forward(double x) { return recorded += x, NULL; }
double record_reverse(double x, void *tape) { return 0.75; }
void *__enzyme_register_gradient_record[] = {record, record_forward, record_reverse};

int rule_runs;
RULED double counted(double x) { return x * x; }
Taped counted_forward(double x) { return (Taped){0, x * x}; }
double counted_reverse(double x, double seed, void *tape) { return rule_runs++, 2 * x * seed; }
void *__enzyme_register_gradient_counted[] = {counted, counted_forward, counted_reverse};

RULED double like_sine(double x) { return (int)(8 * x) / 8.0; }
void *__enzyme_function_like_sine[] = {like_sine, "sin"};

RULED double passive(double x) { return x * x; }
void *__enzyme_inactivefn_passive = passive;

static inline int at_run_time(int size) { volatile int hidden = size; return hidden; }
#define SHOW(value) printf(" %.14g", (double)(value))

static APART double *zeros(int count) { return calloc(count, sizeof(double)); }
static APART void show_second(Pair *pair) { SHOW(pair->second[1]); }
APART double inactive_first(double *values) { return values[0] + values[1]; }
void *__enzyme_inactivefn_first = inactive_first;

#define DATA \
  int n = at_run_time(4); \
  double x[4] = {0.5, 1.5, 0.7, 2}, w[4] = {1, 0.4, 3, 0.9}, y[4] = {0.1, 0.2, 0.3, 0.4}; \
  double dx[4] = {0}, dw[4] = {0}, dy[4] = {1, 2, 3, 4}
#define ALL EACH SHOW(x[i]), SHOW(w[i]), SHOW(y[i]), SHOW(dx[i]), SHOW(dy[i])

/* The address leaves as text and comes back. */
static APART double *laundered(void *pointer) {
  char text[32];
  snprintf(text, sizeof text, "%p", pointer);
  sscanf(text, "%p", &pointer);
  return pointer;
}

/* The library reads the buffer, and the program only what comes back from the file. */
static APART void show_written(double *values) {
  double back[3];
  FILE *file = tmpfile();
  fwrite(values, sizeof back, 1, file);
  rewind(file);
  if (fread(back, sizeof back, 1, file)) SHOW(back[1] + back[2]);
}

/* Each program runs in a process of its own, so that one that crashes takes no other with it. */
#define RUN(number, program) \
  fflush(stdout); \
  if (fork() == 0) { \
    alarm(10); \
    printf("\n%d", number); \
    program(); \
    printf(" done"); \
    fflush(stdout); \
    _exit(0); \
  } \
  wait(NULL)
