/*
 * Programs that were written to make `tune` change a gradient. Each starts at a line with `////`.
 * `P_` stands for a prefix of its own, and what follows `// library` can be another file.
 * DATA declares n and the arrays x, w, y, dx, dw and dy. ALL prints all but dw.
 */

//// A const input is the larger of two operands.
static void P_f(const double *x, const double *w, double *y, int n) {
  EACH { y[i] = w[i]; if (x[i] > w[i]) y[i] = x[i]; y[i] *= y[i]; }
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), C(w), D(y), n); ALL; }

//// The same, with a shadow that no one reads.
static void P_f(const double *x, const double *w, double *y, int n) {
  EACH { y[i] = w[i]; if (x[i] > w[i]) y[i] = x[i]; y[i] *= y[i]; }
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// A switch picks among three arrays.
static void P_f(const double *x, const double *w, double *y, int n) {
  EACH {
    switch (i % 3) { case 0: y[i] = x[i]; break; case 1: y[i] = w[i]; break; default: y[i] = y[0]; }
    y[i] *= x[i];
  }
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// Two pointers are swapped each step.
static void P_f(double *x, double *w, double *y, int n) {
  for (int step = 0; step < n - 1; step++) {
    EACH w[i] = x[i] * x[(i + 1) % n];
    double *t = x; x = w; w = t;
  }
  EACH y[i] = x[i];
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// A copy loop of floats becomes a memcpy.
static void P_f(const double *x, double *w, double *y, int n) {
  EACH w[i] = x[i];
  EACH EACHJ y[i] += w[j] * w[i];
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// A copy loop goes through a union.
typedef union { double real; long bits; } P_Word;
static void P_f(const P_Word *x, P_Word *w, double *y, int n) {
  EACH w[i] = x[i];
  EACH y[i] = w[i].real * w[i].real;
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// A copy loop shifts an array onto itself.
static void P_f(double *x, const double *w, double *y, int n) {
  for (int i = 1; i < n; i++) x[i - 1] = x[i];
  EACH y[i] = x[i] * w[i] * x[0];
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), C(w), D(y), n); ALL; }

//// A struct with an array and an int is copied in a loop.
typedef struct { int tag; float v[3]; } P_Row;
static void P_f(const P_Row *a, P_Row *b, double *y, int n) {
  EACH b[i] = a[i];
  EACH y[i] = b[i].v[1] * b[i].v[2] * b[i].tag;
}
static void P_run(void) {
  DATA; P_Row a[4], b[4], da[4] = {0}, db[4] = {0};
  EACH a[i] = (P_Row){i, {1, 2 + i, 3}};
  __enzyme_autodiff(P_f, D(a), D(b), D(y), n); EACH SHOW(da[i].v[1] + da[i].v[2]); ALL;
}

//// A fill loop becomes a memset.
static void P_f(const double *x, double *w, double *y, int n) {
  EACH { w[i] = 0; y[i] = 0; }
  EACH EACHJ { w[j] += x[i]; y[i] += w[j] * x[j]; }
}
static void P_run(void) { DATA; EACH dw[i] = 5; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; SHOW(dw[1]); }

//// The input is the output, in reverse mode.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[n - 1 - i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(y), D(y), n); ALL; }

//// The output overlaps the input by all but one element.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(y), enzyme_dup, y + 1, dy + 1, n - 1); ALL; }

//// The primals are apart and the shadows are one.
static void P_f(const double *x, double *y, int n) { EACH EACHJ y[i] += x[j] * x[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, enzyme_dup, x, dy, D(y), n); ALL; }

//// A gradient step is made in place.
static void P_f(const double *x, double *y, int n) { EACH EACHJ y[i] += x[j] * sin(x[i]); }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, enzyme_dup, x, x, D(y), n); ALL; }

//// The shadow is a const argument's primal.
static void P_f(const double *x, const double *w, double *y, int n) {
  EACH EACHJ y[i] += x[j] * w[i];
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, enzyme_dup, x, w, C(w), D(y), n); ALL; }

//// The shadow is a global that the function reads.
static double P_table[4] = {1, 2, 3, 4};
static void P_f(const double *x, double *y, int n) { EACH EACHJ y[i] += x[j] * P_table[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, enzyme_dup, x, P_table, D(y), n); EACH SHOW(P_table[i]); }

//// The output is a global that the function also reads by name.
static double P_state[4] = {1, 2, 3, 4};
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * P_state[n - 1 - i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), enzyme_dup, P_state, dy, n); ALL; SHOW(P_state[3]); }

//// A gradient is read only through a pointer in a global.
static double *P_kept;
static APART void P_show(void) { SHOW(P_kept[2]); }
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) { DATA; P_kept = dw; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); P_show(); }

//// A gradient is read only through an integer.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; volatile unsigned long address = (unsigned long)dw ^ 0x55;
  __enzyme_autodiff(P_f, D(x), D(w), D(y), n); SHOW(((double *)(address ^ 0x55))[1]);
}

//// A gradient is read only through an address that went through a pipe.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; int ends[2]; double *sent = dw, *back;
  pipe(ends); write(ends[1], &sent, 8); read(ends[0], &back, 8);
  __enzyme_autodiff(P_f, D(x), D(w), D(y), n); SHOW(back[1]);
}

//// A gradient is read only through an address that went through a file.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; FILE *file = tmpfile(); double *sent = dw, *back;
  fwrite(&sent, 8, 1, file); rewind(file); fread(&back, 8, 1, file);
  __enzyme_autodiff(P_f, D(x), D(w), D(y), n); SHOW(back[1]);
}

//// An output is the input, by an address that was printed as a number.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[n - 1 - i]; }
static void P_run(void) {
  DATA; char text[32]; snprintf(text, 32, "%lu", (unsigned long)x);
  __enzyme_autodiff(P_f, D(x), enzyme_dup, (double *)strtoul(text, 0, 10), dy, n); ALL;
}

//// A gradient is read only by the comparison that qsort calls.
static double *P_keys;
static int P_by_key(const void *a, const void *b) { return P_keys[*(int *)a] < P_keys[*(int *)b] ? 1 : -1; }
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; int order[4] = {2, 0, 3, 1}; P_keys = dw;
  __enzyme_autodiff(P_f, D(x), D(w), D(y), n); qsort(order, 4, 4, P_by_key); EACH SHOW(order[i]);
}

//// A gradient is read only by memcmp.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); SHOW(!memcmp(dw, zeros(4), 32)); }

//// A gradient is read after realloc has moved it.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; double *g = calloc(4, 8);
  __enzyme_autodiff(P_f, D(x), enzyme_dup, w, g, D(y), n); g = realloc(g, 1 << 20); SHOW(g[2]);
}

//// A gradient is read after a longjmp.
static jmp_buf P_back;
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; static double g[4];
  if (setjmp(P_back)) { SHOW(g[1]); return; }
  __enzyme_autodiff(P_f, D(x), enzyme_dup, w, g, D(y), n); longjmp(P_back, 1);
}

//// A gradient is read by a signal handler.
static double P_g[4];
static void P_handle(int number) { SHOW(P_g[1]); }
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; signal(SIGUSR1, P_handle); __enzyme_autodiff(P_f, D(x), enzyme_dup, w, P_g, D(y), n); raise(SIGUSR1);
}

//// A gradient is read by another thread.
static void *P_read(void *g) { SHOW(((double *)g)[1]); return 0; }
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; pthread_t thread; __enzyme_autodiff(P_f, D(x), D(w), D(y), n);
  pthread_create(&thread, 0, P_read, dw); pthread_join(thread, 0);
}

//// A gradient is read through a stream that was opened on it before.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; double back[4]; FILE *file = fmemopen(dw, 32, "r");
  __enzyme_autodiff(P_f, D(x), D(w), D(y), n); fread(back, 8, 4, file); SHOW(back[1]);
}

//// A gradient is read through a variadic function.
static APART void P_show(int count, ...) {
  va_list list; va_start(list, count); SHOW(va_arg(list, double *)[1]); va_end(list);
}
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); P_show(1, dw); }

//// Two mappings show the same page.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[n - 1 - i]; }
static void P_run(void) {
  DATA; char name[] = "pageXXXXXX"; int file = mkstemp(name);
  unlink(name), write(file, x, 32);
  double *a = mmap(0, 4096, 3, MAP_SHARED, file, 0), *b = mmap(0, 4096, 3, MAP_SHARED, file, 0);
  EACH a[i] = x[i];
  __enzyme_autodiff(P_f, enzyme_dup, a, dx, enzyme_dup, b, dy, n); ALL; SHOW(b[3]);
}

//// An arena is reset, so two of its blocks are one.
static char *P_base, *P_next;
static APART void *P_take(int bytes) { return (P_next += bytes) - bytes; }
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[n - 1 - i]; }
static void P_run(void) {
  DATA; P_next = P_base = calloc(1, 99); double *a = P_take(32); P_next = P_base; double *b = P_take(32);
  EACH a[i] = x[i];
  __enzyme_autodiff(P_f, enzyme_dup, a, dx, enzyme_dup, b, dy, n); ALL; SHOW(b[3]);
}

//// The buffers are apart in the first call and one in the second.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[n - 1 - i]; }
static void P_run(void) {
  DATA; double *out = y;
  for (int step = 0; step < n / 2; step++) { EACH dy[i] = 1; __enzyme_autodiff(P_f, D(x), enzyme_dup, out, dy, n); out = x; }
  ALL;
}

//// A helper is called with buffers that are apart, and then in place.
static APART void P_square(const double *a, double *b, int n) { EACH b[i] = a[i] * a[n - 1 - i]; }
static void P_f(const double *x, double *y, int n) { P_square(x, y, n); P_square(y, y, n); }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); ALL; }

//// A helper's input is overwritten after it returns.
static APART void P_mix(const double *a, double *b, int n) { EACH EACHJ b[i] += a[j] * a[i]; }
static void P_f(const double *x, double *y, int n) {
  double t[4];
  for (int step = 0; step < n; step++) { EACH t[i] = x[i] + step; P_mix(t, y, n); }
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); ALL; }

//// A helper's input is freed before the reverse pass.
static APART void P_mix(const double *a, double *b, int n) { EACH EACHJ b[i] += a[j] * a[i]; }
static void P_f(const double *x, double *y, int n) {
  double *t = malloc(8 * n); EACH t[i] = sin(x[i]);
  P_mix(t, y, n); free(t);
  t = malloc(8 * n); EACH t[i] = 7; P_mix(t, y, n); free(t);
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); ALL; }

//// A recursive helper swaps its buffers.
static APART void P_go(double *a, double *b, int n, int depth) {
  EACH b[i] = a[i] * a[n - 1 - i];
  if (depth) P_go(b, a, n, depth - 1);
}
static void P_f(double *x, double *y, int n) { P_go(x, y, n, n / 2); }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); ALL; }

//// A struct holds two pointers to one array.
static void P_f(Pair *p, int n) { EACH p->second[i] = p->first[i] * p->first[n - 1 - i]; }
static void P_run(void) { DATA; Pair p = {y, y}, dp = {dy, dy}; __enzyme_autodiff(P_f, enzyme_dup, &p, &dp, n); ALL; }

//// A struct points into itself.
typedef struct { double own[4], *alias; } P_Small;
static void P_f(P_Small *s, int n) { EACH s->alias[i] = s->own[i] * s->own[n - 1 - i]; }
static void P_run(void) {
  DATA; P_Small s = {{1, 2, 3, 4}}, ds = {{1, 1, 1, 1}}; s.alias = s.own, ds.alias = ds.own;
  __enzyme_autodiff(P_f, enzyme_dup, &s, &ds, n); EACH SHOW(ds.own[i] + 10 * s.own[i]);
}

//// An output that no one reads is read back by a helper.
static APART double P_last(const double *a, int n) { return a[n - 1]; }
static void P_f(const double *x, double *w, double *y, int n) {
  EACH w[i] = x[i] * x[i];
  EACH y[i] = P_last(w, n) * x[i];
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); EACH SHOW(dx[i]); }

//// An output that no one reads is the next call's input.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); EACH dw[i] = 1; __enzyme_autodiff(P_f, D(y), D(w), n); EACH SHOW(dy[i]); }

//// An output that no one reads holds a count that steers a loop.
typedef struct { double value; int count; } P_Sum;
static void P_f(const double *x, P_Sum *s, double *y, int n) {
  s->count = n - 1, s->value = x[0];
  for (int i = 0; i < ((volatile P_Sum *)s)->count; i++) y[i] = x[i] * x[i];
}
static void P_run(void) { DATA; P_Sum s = {0}, ds = {1}; __enzyme_autodiff(P_f, D(x), enzyme_dup, &s, &ds, D(y), n); ALL; }

//// A gradient that no one reads is the seed of an earlier stage.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(w), D(y), n); __enzyme_autodiff(P_f, D(x), D(w), n); ALL; }

//// A tangent that no one reads is the next call's tangent.
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[i]; }
static void P_run(void) { DATA; EACH dx[i] = 1; __enzyme_fwddiff(P_f, D(x), D(w), n); __enzyme_fwddiff(P_f, D(w), D(y), n); ALL; }

//// Only the second lane of a batch is read.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * w[i]; }
static void P_run(void) {
  DATA; double ex[4] = {0}, ew[4] = {0}, ey[4] = {4, 3, 2, 1};
  __enzyme_autodiff(P_f, enzyme_width, 2, D(x), ex, D(w), ew, D(y), ey, n); ALL; SHOW(ew[1]);
}

//// The lanes of a batch share a shadow.
static void P_f(const double *x, double *y, int n) { EACH EACHJ y[i] += x[i] * x[j]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, enzyme_width, 2, D(x), dy, D(y), dw, n); ALL; }

//// With runtime activity, a shadow that is its primal means const.
static void P_f(const double *x, const double *w, double *y, int n) {
  EACH { const double *p = i & 1 ? x : w; y[i] += p[i] * w[i] * x[0]; }
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, enzyme_runtime_activity, D(x), enzyme_dup, w, w, D(y), n); ALL; }

//// An infinite derivative meets a gradient that no one reads.
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = x[i] * sqrt(w[i]); }
static void P_run(void) { DATA; w[1] = 0; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// An unread array is reached through a function pointer.
static double P_first(const double *a, int i) { return a[i] * a[0]; }
static void P_f(const double *x, const double *w, double *y, int n) {
  double (*volatile get)(const double *, int) = P_first;
  EACH y[i] = x[i] * get(w, i);
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// A helper in another file returns one of two pointers.
const double *P_pick(const double *, const double *, int);
static void P_f(const double *x, const double *w, double *y, int n) { EACH y[i] = *P_pick(x, w, i) * x[i]; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }
// library
const double *P_pick(const double *a, const double *b, int i) { return i & 1 ? a : b; }

//// A caller in another file passes one array twice.
void P_gradient(double *, double *, double *, double *, int);
static void P_run(void) { DATA; P_gradient(y, dy, y, dy, n); P_gradient(x, x, y, dy, n); ALL; }
// library
static void P_f(const double *x, double *y, int n) { EACH y[i] = x[i] * x[n - 1 - i]; }
void P_gradient(double *x, double *dx, double *y, double *dy, int n) { __enzyme_autodiff(P_f, D(x), D(y), n); }

//// A gradient in another file is differentiated in reverse mode, and its input then overwritten.
void P_gradient(const double *, double *, int);
static void P_f(double *x, double *y, int n) { P_gradient(x, y, n); EACH x[i] = 0; }
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); ALL; }
// library
static void P_g(const double *x, double *y, int n) { EACH y[i] = x[i] * x[i] * x[0]; }
void P_gradient(const double *x, double *g, int n) {
  double y[4], dy[4] = {1, 1, 1, 1};
  __enzyme_autodiff(P_g, enzyme_dup, x, g, enzyme_dup, y, dy, n);
}

//// A local buffer is filled from an unread array, and only compared, beside an argument.
static void P_f(const double *x, const double *w, double *y, int n) {
  double t[4];
  EACH t[i] = w[i] + 1;
  EACH { const double *p = x[i] > 1 ? t : x; y[i] = p[i] * x[i]; }
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(w), D(y), n); ALL; }

//// A helper that is inlined steps between two buffers.
static void P_step(const double *a, double *b, int n) { EACH b[i] = a[i] * a[(i + 1) % n]; }
static void P_f(double *x, double *y, int n) {
  for (int step = 0; step < n - 1; step++) P_step(step & 1 ? y : x, step & 1 ? x : y, n);
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); ALL; }

//// Two buffers are swapped within a struct.
static void P_f(Pair *p, int n) {
  for (int step = 0; step < n - 1; step++) {
    EACH p->second[i] = p->first[i] * p->first[(i + 1) % n];
    double *t = p->first; p->first = p->second; p->second = t;
  }
}
static void P_run(void) {
  DATA; Pair p = {x, y}, dp = {dx, dy}; __enzyme_autodiff(P_f, enzyme_dup, &p, &dp, n); ALL;
}

//// An argument takes turns with a local buffer.
static void P_f(double *x, double *y, int n) {
  double t[4], *a = x, *b = t;
  for (int step = 0; step < n - 1; step++) {
    EACH b[i] = a[i] * a[(i + 1) % n] + y[i];
    double *c = a; a = b; b = c;
  }
  EACH y[i] = a[i];
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(x), D(y), n); ALL; }

//// A helper reads one half of a block and writes the other, by turns.
static void P_step(const double *a, double *b, int n) { EACH b[i] = a[i] * a[(i + 1) % n]; }
static void P_f(double *x, int n) {
  for (int step = 0; step < n; step++) P_step(x + step % 2 * 2, x + 2 - step % 2 * 2, n / 2);
}
static void P_run(void) { DATA; __enzyme_autodiff(P_f, D(y), n); ALL; }
