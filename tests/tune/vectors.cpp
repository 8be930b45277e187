// flags: -O2
// options: whole_program
// Unknown code fills these vectors, so all that is known of their buffers is that they are vectors'.
#include <utility>
#include <vector>
extern int enzyme_const, enzyme_dup;
void __enzyme_autodiff(...) noexcept;

using Vector = std::vector<double>;
struct Data { Vector x, dx, y, dy; int n; };
Data &read();
void write(const Vector &), shuffle(Data &);
double *raw();

static void kernel(const double *x, double *y, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) y[i] += x[i] * x[j];
}

[[gnu::noinline]] static void members(Data &d) {
  __enzyme_autodiff(kernel, d.x.data(), d.dx.data(), d.y.data(), d.dy.data(), d.n);
}

[[gnu::noinline]] static void with_a_new_one(Data &d) {
  Vector dx(d.n);
  __enzyme_autodiff(kernel, d.x.data(), dx.data(), d.y.data(), d.dy.data(), d.n);
  write(dx);
}

// None of the following may get a mark.

[[gnu::noinline]] static void one_twice(Data &d) {
  __enzyme_autodiff(kernel, d.x.data(), d.dx.data(), d.x.data() + 1, d.dy.data(), d.n);
}

[[gnu::noinline]] static void moved_in_between(Data &d) {
  double *x = d.x.data();
  shuffle(d);
  __enzyme_autodiff(kernel, x, d.dx.data(), d.y.data(), d.dy.data(), d.n);
}

[[gnu::noinline]] static void perhaps_the_same(Data &a, Data &b) {
  __enzyme_autodiff(kernel, a.x.data(), a.dx.data(), b.x.data(), a.dy.data(), a.n);
}

[[gnu::noinline]] static void with_a_pointer(Data &d) {
  double *y = raw();
  __enzyme_autodiff(kernel, d.x.data(), d.dx.data(), y, d.dy.data(), d.n);
}

[[gnu::noinline]] static void new_one_given_away(Data &d) {
  Vector dx(d.n);
  double *shadow = dx.data();
  d.dx = std::move(dx);
  shuffle(d);
  __enzyme_autodiff(kernel, d.x.data(), shadow, d.y.data(), d.dy.data(), d.n);
}

[[gnu::noinline]] static void moved_in_a_loop(Data &d) {
  double *x = d.x.data();
  for (int step = 0; step < d.n; step++) {
    __enzyme_autodiff(kernel, x, d.dx.data(), d.y.data(), d.dy.data(), d.n);
    shuffle(d);
  }
}

int main() {
  members(read());
  with_a_new_one(read());
  one_twice(read());
  moved_in_between(read());
  perhaps_the_same(read(), read());
  with_a_pointer(read());
  new_one_given_away(read());
  moved_in_a_loop(read());
}
