// A trimmed, weighted loss, written with <algorithm> and <numeric>.
// predictions, labels and weights reach the loss. ceiling does when std::clamp returns a reference to
// it. scores only orders the indices in a sort. outlier is only compared, in remove_if. baseline goes
// through the same residual code as predictions, into a median that is only printed.
// function: trimmed_loss
// before: args = const, dup, dup, dup, dup, dup, active, active ; rets = active
// expect: args = const, dup, dup, dup, const, const, active, const ; rets = active
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {
std::vector<double> residuals(int n, const double *model, const double *labels) {
  std::vector<double> result(n);
  std::transform(model, model + n, labels, result.begin(),
                 [](double a, double b) { return std::fabs(a - b); });
  return result;
}

double median(std::vector<double> values) {
  auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}
} // namespace

extern "C" double trimmed_loss(int n, const double *predictions, const double *labels,
                               const double *weights, const double *scores, const double *baseline,
                               double ceiling, double outlier) {
  if (n < 2)
    return 0.0;
  std::vector<double> errors = residuals(n, predictions, labels);
  std::printf("baseline median %g\n", median(residuals(n, baseline, labels)));
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [scores](int a, int b) { return scores[a] > scores[b]; });
  order.pop_back();
  auto wild = [&](int i) { return errors[i] > outlier; };
  order.erase(std::remove_if(order.begin(), order.end(), wild), order.end());
  for (double &error : errors)
    error = std::clamp(error, 0.0, ceiling);
  return std::accumulate(order.begin(), order.end(), 0.0,
                         [&](double sum, int i) { return sum + weights[i] * errors[i]; });
}
