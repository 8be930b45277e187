// A polynomial with a fallback, built by recursion as a tree of unique_ptr nodes with virtual eval.
// coefficients and x reach the value. fallback does through one child of the guard node.
// bound is a member of the guard and is only compared. unit is a member of the probe node, which
// passes its child's value on and only prints the scaled one.
// function: evaluate
// before: args = const, dup, active, active, active, active ; rets = active
// expect: args = const, dup, active, active, const, const ; rets = active
#include <cstdio>
#include <memory>

namespace {
struct Node {
  virtual ~Node() = default;
  virtual double eval(double x) const = 0;
};
using Tree = std::unique_ptr<Node>;

struct Number : Node {
  double value;
  explicit Number(double value) : value(value) {}
  double eval(double) const override { return value; }
};
struct Horner : Node {
  Tree low, high;
  Horner(Tree low, Tree high) : low(std::move(low)), high(std::move(high)) {}
  double eval(double x) const override { return low->eval(x) + x * high->eval(x); }
};
struct Guard : Node {
  Tree inside, outside;
  double bound;
  Guard(Tree a, Tree b, double bound) : inside(std::move(a)), outside(std::move(b)), bound(bound) {}
  double eval(double x) const override { return (x < bound ? inside : outside)->eval(x); }
};
struct Probe : Node {
  Tree child;
  double unit;
  Probe(Tree child, double unit) : child(std::move(child)), unit(unit) {}
  double eval(double x) const override {
    double y = child->eval(x);
    std::printf("probe %g\n", y / unit);
    return y;
  }
};

Tree polynomial(int n, const double *c) {
  Tree head = std::make_unique<Number>(c[0]);
  if (n <= 1)
    return head;
  return std::make_unique<Horner>(std::move(head), polynomial(n - 1, c + 1));
}
} // namespace

extern "C" double evaluate(int n, const double *coefficients, double x, double fallback,
                           double bound, double unit) {
  Tree probed = std::make_unique<Probe>(polynomial(n, coefficients), unit);
  Tree root = std::make_unique<Guard>(std::move(probed), std::make_unique<Number>(fallback), bound);
  return root->eval(x);
}
