// A proximal gradient step, written with CRTP expression templates over owning vectors.
// x is written, and gradient and rate reach it. shrink looks like a threshold, but is subtracted.
// frozen and level meet in a node that only compares them. metric is copied into a vector that goes
// through the same kind of product as the step, but only into a printed norm.
// function: proximal_step
// before: args = const, dup, dup, dup, dup, active, active, active ; rets =
// expect: args = const, dup, dup, const, const, active, active, const ; rets =
#include <algorithm>
#include <cstdio>
#include <vector>

namespace {
template <class E> struct Expr {
  double operator[](int i) const { return static_cast<const E &>(*this).at(i); }
};
struct Vec : Expr<Vec> {
  std::vector<double> data;
  Vec(const double *from, int n) : data(from, from + n) {}
  double at(int i) const { return data[i]; }
};
struct Fill : Expr<Fill> {
  double value;
  explicit Fill(double value) : value(value) {}
  double at(int) const { return value; }
};
template <class A, class B, class Op> struct Zip : Expr<Zip<A, B, Op>> {
  const Expr<A> &a;
  const Expr<B> &b;
  Zip(const Expr<A> &a, const Expr<B> &b) : a(a), b(b) {}
  double at(int i) const { return Op::apply(a[i], b[i]); }
};
struct Minus { static double apply(double a, double b) { return a - b; } };
struct Times { static double apply(double a, double b) { return a * b; } };
struct Below { static double apply(double a, double b) { return a < b ? 1.0 : 0.0; } };
struct Soft { static double apply(double a, double b) { return a - std::clamp(a, -b, b); } };

template <class Op, class A, class B> Zip<A, B, Op> zip(const Expr<A> &a, const Expr<B> &b) {
  return {a, b};
}
template <class E> void assign(double *to, int n, const Expr<E> &e) {
  for (int i = 0; i < n; i++)
    to[i] = e[i];
}
} // namespace

extern "C" void proximal_step(int n, double *x, const double *gradient, const double *frozen,
                              const double *metric, double rate, double shrink, double level) {
  Vec now(x, n), g(gradient, n), ice(frozen, n), w(metric, n);
  assign(g.data.data(), n, zip<Times>(g, zip<Below>(ice, Fill(level))));
  assign(x, n, zip<Soft>(zip<Minus>(now, zip<Times>(Fill(rate), g)), Fill(shrink)));
  assign(w.data.data(), n, zip<Times>(w, zip<Times>(g, g)));
  double norm = 0.0;
  for (double term : w.data)
    norm += term;
  std::printf("squared gradient norm %g\n", norm);
}
