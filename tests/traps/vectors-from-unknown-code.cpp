// Vectors that unknown code has touched are apart, unless they are one vector or have changed places.
#include <cstdio>
#include <utility>
#include <vector>
extern int enzyme_const, enzyme_dup;
void __enzyme_autodiff(...) noexcept;

using Vector = std::vector<double>;
struct Data { Vector x{1, 2, 3}, dx{0, 0, 0}, y{0.5, 0.25, 2}, dy{1, 2, 3}; int n = 3; };

static void kernel(const double *x, double *y, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) y[i] += 0.1 * x[i] * x[j];
}
static Data &fresh() { return *new Data; }
static void swapped(Data &d) { std::swap(d.x, d.y); }
static void shown(Data &d) {
  for (int i = 0; i < d.n; i++) std::printf("%.12g %.12g %.12g\n", d.y[i], d.dx[i], d.dy[i]);
}
[[gnu::weak]] Data &read() { return fresh(); }
[[gnu::weak]] void shuffle(Data &d) { swapped(d); }

int main() {
  Data &a = read();
  __enzyme_autodiff(kernel, a.x.data(), a.dx.data(), a.y.data(), a.dy.data(), a.n);
  shown(a);
  Data &b = read();
  double *x = b.x.data();
  shuffle(b);
  __enzyme_autodiff(kernel, x, b.dx.data(), b.y.data(), b.dy.data(), b.n);
  shown(b);
  Data &c = read();
  __enzyme_autodiff(kernel, c.y.data(), c.dx.data(), c.y.data(), c.dy.data(), c.n);
  shown(c);
}
